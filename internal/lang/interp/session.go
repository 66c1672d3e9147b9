package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var errClosed = errors.New("the connection is closed")

// interpreter is what all the clients of one world share. The world's lock guards it.
type interpreter struct {
	commands commandTable
	world    *core.World
	external bool
	// sampledBackend is the backend's name if the game is in another process, and otherwise "".
	sampledBackend string
	refusals       map[string]string
	budget         time.Duration // for script systems and breakpoints
	nextHolder     core.Holder
	respawns       journal.RespawnMap

	// What clients have handed over.
	scope     *query.Scope
	inherited undoList

	breaks               []*breakpoint
	watches              []*watch
	records              []*observer
	lastBreak, lastWatch int
	// lastTickEnd is the last entry of the last tick that the tick command finished.
	lastTickEnd *journal.Entry

	mu       sync.Mutex // guards the rest, which parallel systems share
	scripts  map[*journal.Script]*scriptSystem
	outputTo *runner // the request that is moving time, which sees what systems print
}

// Session implements [Conn]. The world's lock guards it.
type Session struct {
	world   *core.World
	interp  *interpreter
	options protocol.Options
	holder  core.Holder
	closed  bool

	vars        *query.Scope
	spawned     query.Var
	undo        undoList
	reloads     map[string]*scriptSetup // by file
	randomReads int                     // how many reading commands have drawn random numbers
}

// Open starts a session on w. It gives up if ctx ends, or if the world's lock stays taken for too long.
func Open(ctx context.Context, w *core.World, options protocol.Options) (*Session, error) {
	ctx, cancel := withLockTimeout(ctx, options.Budget)
	defer cancel()
	if err := w.TryLockState(ctx); err != nil {
		return nil, err
	}
	defer w.Unlock()

	in := interpreterOf(w)
	s := &Session{
		world:   w,
		interp:  in,
		options: options,
		holder:  in.nextHolder,
		vars:    query.NewScope(in.scope),
		reloads: map[string]*scriptSetup{},
	}
	in.nextHolder++
	w.Attach(s.holder, !options.ReadOnly)
	return s, nil
}

// EnableScripts lets w run script systems with no session open. A budget above zero limits each run.
func EnableScripts(w *core.World, budget time.Duration) {
	w.LockState()
	defer w.Unlock()
	interpreterOf(w).budget = max(budget, 0)
}

// interpreterOf returns the interpreter of w. The caller has the lock.
func interpreterOf(c *core.World) *interpreter {
	in, ok := c.Debugger().(*interpreter)
	if !ok {
		in = &interpreter{
			commands: allCommands, world: c, nextHolder: core.FirstClient, external: c.State().External,
			respawns: journal.RespawnMap{}, scope: query.NewScope(nil), scripts: map[*journal.Script]*scriptSystem{},
		}
		state := c.State()
		in.refusals = state.Refuses
		if state.Sampled {
			in.sampledBackend = state.Backend
		}
		c.SetDebugger(in)
	}
	return in
}

// locked calls fn with the world's lock held, and no limit on its time.
func (s *Session) locked(ctx context.Context, fn func() error) error {
	if s.options.Budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = withLockTimeout(ctx, s.options.Budget)
		defer cancel()
	}
	return s.world.Do(ctx, func() error {
		if s.closed {
			return errClosed
		}
		return fn()
	})
}

// view calls fn in a transaction that only reads.
func (s *Session) view(ctx context.Context, fn func(*journal.Tx) error) error {
	return s.locked(ctx, func() error { return s.world.View(ctx, fn) })
}

func (s *Session) Exec(ctx context.Context, req protocol.Request) (results []protocol.Result, err error) {
	defer func() { // by now the transaction is rolled back and the lock is free
		if r := recover(); r != nil {
			err = fmt.Errorf("a bug in ecsctl stopped this command: %v\n%s", r, debug.Stack())
		}
	}()
	parsing := &parseState{commands: s.interp.commands, open: sentSources(req)}
	script, err := parsing.request(req)
	if err != nil {
		return nil, ClientError(err)
	}
	if req.Background {
		req.ReadOnly, ctx = true, core.Background(ctx)
	}
	r := newRunner(ctx, s.interp)
	r.session, r.request, r.results = s, req, parsing.warnings
	if err = r.bind(req.Args); err == nil {
		err = r.runAll(script)
	}
	return r.results, ClientError(err)
}

func (s *Session) Status(ctx context.Context) (status protocol.Status, err error) {
	err = s.view(core.Background(ctx), func(tx *journal.Tx) error {
		state := s.world.State()
		s.undo.dropRewound()
		s.interp.inherited.dropRewound()
		status = protocol.Status{
			Edits: s.undo.log.revision + s.interp.inherited.log.revision,
			Tick:  tx.Meta.Tick, MidTick: tx.Meta.Done != "", Paused: state.Paused, ReadOnly: s.options.ReadOnly,
			Entities: tx.Len(tx.Entities()), Next: state.Next, Version: state.Version, Foreign: state.External, Sampled: state.Sampled,
			HistoryFrom: min(s.world.History().EarliestTick(tx.Meta.Clock), tx.Meta.Tick), Stop: describeStop(tx, state),
		}
		return nil
	})
	return status, err
}

func describeStop(tx *journal.Tx, state core.State) *protocol.Stop {
	if state.Stop == nil {
		return nil
	}
	return &protocol.Stop{Serial: state.Stops, Break: state.Stop.Break, System: state.Stop.System, Entity: refOrZero(tx, state.Stop.Entity), Message: state.Stop.Message}
}

func (s *Session) Close() error {
	s.world.LockState()
	defer s.world.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	keep := s.options.HandOver && !s.options.ReadOnly
	if keep {
		for name, v := range s.vars.Visible() {
			s.interp.scope.Let(name, v)
		}
		s.interp.inherited.adopt(&s.undo)
	}
	s.interp.breaks = slices.DeleteFunc(s.interp.breaks, func(b *breakpoint) bool { return b.release(s, keep) })
	s.interp.watches = slices.DeleteFunc(s.interp.watches, func(w *watch) bool { return w.release(s, keep) })
	s.interp.records = slices.DeleteFunc(s.interp.records, func(p *observer) bool { return p.release(s, keep) })
	s.world.Detach(s.holder, keep)
	return nil
}

// Encode implements [protocol.Encoder]. It holds the world's lock while it writes.
func (s *Session) Encode(ctx context.Context, out io.Writer) error {
	return s.locked(ctx, func() error { return worldfile.Save(ctx, s.world, out) })
}
