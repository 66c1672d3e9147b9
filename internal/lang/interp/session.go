package interp

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

var errClosed = errors.New("the connection is closed")

// Session holds the state of one client's connection to a world. Package repl wraps it as a Conn.
// The world's lock guards it, so its methods may be called concurrently.
type Session struct {
	world   *core.World
	interp  *interpreter
	options message.Options
	holder  core.Holder
	closed  bool

	vars *query.Scope
	// spawned is the value of the built-in name "spawned".
	spawned query.Var
	undo    undoList
	// reloads holds what each watched script last set up, by file name.
	reloads map[string]*scriptSetup
	// randomReads counts the read-only transactions that have drawn random numbers.
	randomReads int
	// sheets maps the name of each file that was read to its *sheet.Sheet.
	sheets sync.Map
	// sheetBytes is the size of all that has been stored in sheets since it was last cleared.
	sheetBytes atomic.Int64
	// noticesAtOpen and noticesTaken count the notices that had been posted when the session
	// opened, and when it last took them. interpreter.mu guards noticesTaken.
	noticesAtOpen int
	noticesTaken  int
}

// Open starts a session on w. It gives up if ctx ends, or if the world's lock stays taken for too long.
func Open(ctx context.Context, w *core.World, options message.Options) (*Session, error) {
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
	s.noticesAtOpen = in.notices.total
	s.noticesTaken = in.notices.total
	in.nextHolder++
	w.Attach(s.holder, !options.ReadOnly)
	return s, nil
}

// Exec parses a request and runs its commands in order. It stops at the first error, and returns
// that error with the results so far. The caller converts the error with [ClientError].
func (s *Session) Exec(ctx context.Context, req message.Request) (results []message.Result, err error) {
	defer recoverBug(&err)

	script, parsing, err := s.parse(ctx, req)
	if err != nil {
		return nil, err
	}

	s.rememberSheets(parsing.sheets)

	if req.Background {
		req.ReadOnly = true
		ctx = core.Background(ctx)
	}
	r := newRunner(ctx, s.interp)
	r.session = s
	r.request = req
	r.results = parsing.warnings
	if err := r.bindArgs(req.Args); err != nil {
		return r.results, err
	}
	err = r.runAll(script)
	if !req.ReadOnly { // A read-only request is a program's own read, whose warnings no user sees.
		for _, text := range s.takeNotices() {
			r.warn("%s", text)
		}
	}
	return r.results, err
}

// Status returns the world's tick, pause state and size.
func (s *Session) Status(ctx context.Context) (message.Status, error) {
	var status message.Status
	err := s.view(core.Background(ctx), func(tx *journal.Tx) error {
		state := s.world.State()
		capabilities := s.world.Capabilities()
		s.undo.dropRewound()
		s.interp.inherited.dropRewound()
		status = message.Status{
			Tick:         tx.Meta.Tick,
			MidTick:      tx.Meta.LastSystem != "",
			Paused:       state.Paused,
			ReadOnly:     s.options.ReadOnly,
			Entities:     tx.Len(tx.Entities()),
			Foreign:      !capabilities.Can(capability.DirectReads),
			Sampled:      !capabilities.Can(capability.ExactHistory),
			Capabilities: *capabilities,
			Next:         state.Next,
			Version:      state.Version,
			Edits:        s.undo.log.revision + s.interp.inherited.log.revision,
			Rewinds:      tx.Epoch(),
			HistoryFrom:  min(s.world.History().EarliestRevertibleTick(tx), tx.Meta.Tick),
			Stop:         describeStop(tx, state),
			Notice:       s.latestNotice(),
			Output:       s.interp.latestOutput(),
		}
		return nil
	})
	return status, err
}

// Encode implements [message.Encoder]. It holds the world's lock while it writes.
func (s *Session) Encode(ctx context.Context, out io.Writer) error {
	return s.locked(ctx, func() error { return worldfile.Save(ctx, s.world, out) })
}

// Close ends the session. With the option HandOver, the world keeps the session's variables,
// undo list, breakpoints, watches and pause. Otherwise they are dropped.
func (s *Session) Close() error {
	s.world.LockState()
	defer s.world.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true

	in := s.interp
	handOver := s.options.HandOver && !s.options.ReadOnly
	if handOver {
		for name, v := range s.vars.Visible() {
			in.scope.Let(name, v)
		}
		in.inherited.adopt(&s.undo)
	}
	in.breaks = slices.DeleteFunc(in.breaks, func(b *breakpoint) bool { return b.release(s, handOver) })
	in.watches = slices.DeleteFunc(in.watches, func(w *watch) bool { return w.release(s, handOver) })
	in.records = slices.DeleteFunc(in.records, func(o *observer) bool { return o.release(s, handOver) })
	s.world.Detach(s.holder, handOver)
	return nil
}

// Abandon closes the session of a client that has vanished, and hands nothing over.
func (s *Session) Abandon() error {
	s.world.LockState()
	s.options.HandOver = false
	s.world.Unlock()
	return s.Close()
}

// locked calls fn with the world's lock held. The client's budget does not apply to fn.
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

// view takes the lock and calls fn in a read-only transaction.
func (s *Session) view(ctx context.Context, fn func(*journal.Tx) error) error {
	return s.locked(ctx, func() error { return s.world.View(ctx, fn) })
}
