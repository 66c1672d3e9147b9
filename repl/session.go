package repl

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/world"
)

var errClosed = errors.New("the connection is closed")

// interpreter is what all the clients of one world share. The world's lock guards it.
type interpreter struct {
	world   *world.World
	control *core.World
	foreign bool
	// sampled is the backend's name if the game is in another process, and otherwise "".
	sampled string
	refuses map[string]string
	budget  time.Duration // for script systems and breakpoints
	holders core.Holder
	heirs   journal.RespawnMap

	// What clients have handed over.
	scope     *query.Scope
	inherited undoList

	breaks               []*breakpoint
	watches              []*watch
	records              []*probe
	lastBreak, lastWatch int
	// ticked is the last entry of the last tick that the tick command finished.
	ticked *journal.Entry

	mu       sync.Mutex // guards the rest, which parallel systems share
	scripts  map[*journal.Script]*scriptSystem
	audience *runner // the request that is moving time, which sees what systems print
}

// session implements [Conn]. The world's lock guards it.
type session struct {
	*interpreter
	options Options
	holder  core.Holder
	closed  bool

	vars    *query.Scope
	spawned query.Var
	own     undoList
	loads   map[string]*load // by file
	looks   int              // how many reading commands have drawn random numbers
}

// Open connects to w. It gives up if ctx ends, or the game keeps hold of its
// world for five seconds. History is on until the connection closes, and script
// systems run from now on, as after [EnableScripts].
func Open(ctx context.Context, w *world.World, options Options) (Conn, error) {
	ctx, cancel := patiently(ctx, options.Budget)
	defer cancel()
	c := (*core.World)(w)
	if err := c.TryLockState(ctx); err != nil {
		return nil, err
	}
	defer c.Unlock()
	in := interpreterOf(w)
	s := &session{interpreter: in, options: options, holder: in.holders, vars: query.NewScope(in.scope), loads: map[string]*load{}}
	in.holders++
	c.Attach(s.holder, !options.ReadOnly)
	return s, nil
}

// ScriptOptions configures [EnableScripts].
type ScriptOptions struct {
	// Budget, if set, is the longest that one run of a script system may hold
	// the world. It is then rolled back.
	Budget time.Duration
}

// EnableScripts lets w run the script systems of a loaded file with no client
// attached; until then it passes over them. The options of the last call hold.
func EnableScripts(w *world.World, options ScriptOptions) {
	c := (*core.World)(w)
	c.LockState()
	defer c.Unlock()
	interpreterOf(w).budget = max(options.Budget, 0)
}

// interpreterOf returns the interpreter of w. The caller has the lock.
func interpreterOf(w *world.World) *interpreter {
	c := (*core.World)(w)
	in, ok := c.Debugger().(*interpreter)
	if !ok {
		in = &interpreter{
			world: w, control: c, holders: core.FirstClient, foreign: c.State().External,
			heirs: journal.RespawnMap{}, scope: query.NewScope(nil), scripts: map[*journal.Script]*scriptSystem{},
		}
		state := c.State()
		in.refuses = state.Refuses
		if state.Sampled {
			in.sampled = state.Backend
		}
		c.SetDebugger(in)
	}
	return in
}

// locked calls fn with the world's lock held, and no limit on its time.
func (s *session) locked(ctx context.Context, fn func() error) error {
	if s.options.Budget > 0 {
		var cancel context.CancelFunc
		ctx, cancel = patiently(ctx, s.options.Budget)
		defer cancel()
	}
	return s.control.Do(ctx, func() error {
		if s.closed {
			return errClosed
		}
		return fn()
	})
}

// reading calls fn in a transaction that only reads.
func (s *session) reading(ctx context.Context, fn func(*journal.Tx) error) error {
	return s.locked(ctx, func() error { return s.control.View(ctx, fn) })
}

func (s *session) Exec(ctx context.Context, req Request) (results []Result, err error) {
	defer func() { // by now the transaction is rolled back and the lock is free
		if r := recover(); r != nil {
			err = fmt.Errorf("a bug in ecsctl stopped this command: %v\n%s", r, debug.Stack())
		}
	}()
	parsing := &parseState{open: req.open}
	script, err := parsing.request(req)
	if err != nil {
		return nil, clientError(err)
	}
	if req.Background {
		req.ReadOnly, ctx = true, core.Background(ctx)
	}
	r := newRunner(ctx, s.interpreter)
	r.session, r.request, r.results = s, req, parsing.warnings
	if err = r.bind(req.Args); err == nil {
		err = r.runAll(script)
	}
	return r.results, clientError(err)
}

func (s *session) Status(ctx context.Context) (status Status, err error) {
	err = s.reading(core.Background(ctx), func(tx *journal.Tx) error {
		state := s.control.State()
		s.own.settle()
		s.inherited.settle()
		status = Status{
			Edits: s.own.listed.revision + s.inherited.listed.revision,
			Tick:  tx.Meta.Tick, MidTick: tx.Meta.Done != "", Paused: state.Paused, ReadOnly: s.options.ReadOnly,
			Entities: tx.Len(tx.Entities()), Next: state.Next, Version: state.Version, Foreign: state.External, Sampled: state.Sampled,
			HistoryFrom: min(s.control.History().EarliestTick(tx.Meta.Clock), tx.Meta.Tick), Stop: describeStop(tx, state),
		}
		return nil
	})
	return status, err
}

func describeStop(tx *journal.Tx, state core.State) *Stop {
	if state.Stop == nil {
		return nil
	}
	return &Stop{state.Stops, state.Stop.Break, state.Stop.System, refOrZero(tx, state.Stop.Entity), state.Stop.Message}
}

func (s *session) Close() error {
	s.control.LockState()
	defer s.control.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	keep := s.options.HandOver && !s.options.ReadOnly
	if keep {
		for name, v := range s.vars.Visible() {
			s.scope.Let(name, v)
		}
		s.inherited.adopt(&s.own)
	}
	s.breaks = slices.DeleteFunc(s.breaks, func(b *breakpoint) bool { return b.release(s, keep) })
	s.watches = slices.DeleteFunc(s.watches, func(w *watch) bool { return w.release(s, keep) })
	s.records = slices.DeleteFunc(s.records, func(p *probe) bool { return p.release(s, keep) })
	s.control.Detach(s.holder, keep)
	return nil
}
