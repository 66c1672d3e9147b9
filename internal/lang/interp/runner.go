package interp

import (
	"context"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// runner executes the commands of one request or one script system, and collects their results.
// This file has its state and its access to the lock and to transactions.
type runner struct {
	world  *core.World
	interp *interpreter
	// session is the client that sent the request. It is nil in a system and in an observer.
	session *Session
	request message.Request
	ctx     context.Context

	// env is the environment of expressions. It has a transaction while a command runs, and
	// throughout an atomic block or a system.
	env query.Env
	// args is the scope that holds the request's arguments.
	args *query.Scope
	// literals holds each argument as source text, for the title that history gives an edit.
	literals map[string]string
	// compiled lets a loop or a system compile its body once.
	compiled compileCache
	// footprint, if set, records the fields that the compiled statements read.
	footprint *query.Footprint

	// moment is the point in history that commands look at inside at. It is nil for the present.
	moment *journal.Moment
	// past is where that moment is in history, while a transaction on the past is open.
	past *historyPoint

	// continuation is what the running command wants done after its transaction. See afterTx.
	continuation func() error
	// jump is the break, continue or return that is under way, if any.
	jump jump
	// loop is the edit log's record of the outermost running loop, if it has one.
	loop *recordedEdit

	// reloadedBefore is set while a watched script runs for the second or a later time.
	reloadedBefore bool
	// onceSetup is what the once blocks of a watched script set up in its first run.
	onceSetup scriptSetup

	results     []message.Result
	resultBytes int
	// heldBytes is the size of the values that the enclosing blocks keep. See hold.
	heldBytes int
	// confirmation words the note for the running edit, once that edit has committed.
	confirmation func(*journal.Entry) string
	// summaryDepth counts the enclosing calls of withSummary.
	summaryDepth int
	// unconfirmed counts the edits that withSummary has yet to report.
	unconfirmed int
	// ineffective counts those of them that changed no data.
	ineffective int
}

func newRunner(ctx context.Context, in *interpreter) *runner {
	return &runner{world: in.world, interp: in, ctx: ctx, compiled: newCompileCache()}
}

// readOnly reports whether the connection or the request forbids changes.
func (r *runner) readOnly() bool {
	return r.session != nil && (r.session.options.ReadOnly || r.request.ReadOnly)
}

// can reports whether the world has a capability.
func (r *runner) can(c capability.Capability) bool { return r.world.Capabilities().Can(c) }

// lacks returns why the world lacks a capability, or "" if it has it.
func (r *runner) lacks(c capability.Capability) string { return r.world.Capabilities().Reason(c) }

// tx returns the open transaction, or nil.
func (r *runner) tx() *journal.Tx { return r.env.Tx }

// locked calls fn with the world's lock held. Meanwhile r.ctx carries the client's budget.
func (r *runner) locked(fn func() error) error {
	return r.session.locked(r.ctx, func() error {
		limits := r.limits()
		if r.request.Background && !r.can(capability.DirectReads) {
			limits.Time *= backgroundBudgetFactor
		}
		outer := r.ctx
		ctx, cancel := budget.Start(outer, limits)
		defer cancel()
		r.ctx = ctx
		defer func() { r.ctx = outer }()
		return fn()
	})
}

// withTx calls fn with tx as the open transaction.
func (r *runner) withTx(tx *journal.Tx, fn func() error) error {
	r.env.Tx = tx
	r.env.Ctx = r.ctx
	tx.Meter = budget.From(r.ctx)
	r.env.MaxBytes = r.byteLimit()
	defer func() { r.env.Tx = nil }()
	if r.session == nil {
		return fn()
	}
	r.env.Spawned = r.session.spawned
	if !r.readOnly() {
		defer func() { r.session.spawned = r.env.Spawned }()
	}
	return fn()
}

// view calls fn in a read-only transaction. The caller holds the lock.
func (r *runner) view(fn func() error) error {
	return r.viewWorld(func(tx *journal.Tx) error {
		r.lendDefinitions(tx)
		// A read must not advance the world's random numbers, yet it should get new ones each
		// time. So it draws from a stream of its own.
		tx.Stream = "look " + strconv.Itoa(r.session.randomReads)
		err := r.withTx(tx, fn)
		if tx.UsedRand() {
			r.session.randomReads++
		}
		return err
	})
}

// lockAndView takes the lock and calls fn in a read-only transaction.
func (r *runner) lockAndView(fn func() error) error {
	return r.locked(func() error { return r.view(fn) })
}

// afterTx schedules fn to run when the command's own transaction has ended and the lock is free.
// Inside an atomic block or a system, fn runs in the enclosing transaction.
// The result is always nil, so that an executor can end with "return r.afterTx(...)".
func (r *runner) afterTx(fn func() error) error {
	r.continuation = fn
	return nil
}

// afterTxLocked is like afterTx, but fn runs with the lock held.
func (r *runner) afterTxLocked(fn func() error) error {
	return r.afterTx(func() error { return r.locked(fn) })
}
