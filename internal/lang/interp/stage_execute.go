package interp

import (
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file is stage 3 of a command: running its executor in a transaction.

// commit widens types and executes st in one read-write transaction. It returns the transaction's
// history entry, and a note for each type that it widened.
func (r *runner) commit(st *statement, wider widening) (*journal.Entry, []message.Note, error) {
	r.confirmation = nil
	author := journal.Author{
		Cause: journal.ByUser,
		Name:  summarize(syntax.Substitute(st.Text(), r.literals)),
	}
	var notes []message.Note
	entry, err := r.world.Edit(r.ctx, author, func(tx *journal.Tx) error {
		return r.withTx(tx, func() (err error) {
			notes, err = wider.apply(tx)
			if err != nil {
				return err
			}
			// The statement is checked again, as another process may have changed the schema.
			if err := r.runInOpenTx(st); err != nil {
				return err
			}
			return r.world.ApplyRules(tx)
		})
	})
	return entry, notes, err
}

// execute runs a checked command's executor in the open transaction.
func (r *runner) execute(cmd checkedCommand) error {
	if err := cmd.compiler.Start(); err != nil {
		return err
	}
	meter := r.tx().Meter
	mark := meter.Mark()
	defer meter.Release(mark)
	err := cmd.executor(r)
	if err == nil && r.continuation != nil {
		err = r.hold(meter.BorrowedSince(mark))
	}
	return err
}

// checkpoint saves the state that a transaction does not cover: variables, breakpoints and
// watches. The returned function restores that state after a failed command.
func (r *runner) checkpoint() (restore func()) {
	restoreVariables := r.env.Scope.Checkpoint()
	spawned := r.session.spawned
	breaks := r.interp.breaks
	watches := r.interp.watches
	return func() {
		restoreVariables()
		r.session.spawned = spawned
		r.interp.breaks = breaks
		r.interp.watches = watches
	}
}
