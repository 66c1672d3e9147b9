package interp

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file takes a statement through the stages that follow parsing: check, execute, record and
// report. Read from run to runAlone and runEdit.

// runAll runs statements in order, and stops at the first error or jump.
func (r *runner) runAll(script []*statement) error {
	for _, st := range script {
		if err := r.run(st); err != nil || r.jump != noJump {
			return err
		}
	}
	return nil
}

// runBlock runs statements in a new scope. If setup is not nil, it first adds variables to that scope.
func (r *runner) runBlock(body []*statement, setup func(*query.Scope)) error {
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	outer := r.env.Scope
	defer func() { r.env.Scope = outer }()
	r.env.Scope = query.NewScope(outer)
	if setup != nil {
		setup(r.env.Scope)
	}
	return r.runAll(body)
}

// run runs one statement, and then whatever it scheduled with afterTx. The statement joins the
// open transaction if there is one, and otherwise gets its own.
func (r *runner) run(st *statement) error {
	err := r.checkResultLimits()
	if err != nil {
		return st.Wrap(err)
	}
	outerLoop := r.loop
	outerHeldBytes := r.heldBytes
	r.continuation = nil

	if r.tx() != nil {
		err = journal.Catch(func() error { return r.runInOpenTx(st) })
	} else {
		r.trimCompileCache()
		// runWidening calls runAlone, and calls it again if a wider inferred type would help.
		err = r.locked(func() error { return r.runWidening(st) })
	}
	if next := r.continuation; err == nil && next != nil {
		r.continuation = nil
		err = next()
	}

	if err != nil && r.loop != outerLoop {
		r.loop.markIncomplete()
	}
	r.loop = outerLoop
	r.heldBytes = outerHeldBytes
	return st.Wrap(err)
}

// runInOpenTx checks and executes a statement in the open transaction.
func (r *runner) runInOpenTx(st *statement) error {
	cmd, err := r.check(st)
	if err != nil {
		return err
	}
	return r.execute(cmd)
}

// runAlone runs a statement in a transaction of its own. The caller holds the lock.
//
// The statement is checked in a read-only transaction. A command that does not edit is executed
// there too, and an edit goes on to runEdit. If wider is not nil, the statement is an edit that
// is being retried with those wider types.
func (r *runner) runAlone(st *statement, wider widening) (err error) {
	if st.effect != effectRead {
		restore := r.checkpoint()
		defer func() {
			if err != nil {
				restore()
			}
		}()
	}

	var edit *pendingEdit
	err = r.view(func() error {
		if wider != nil {
			// The statement may not compile until its types are wider, so runEdit checks it.
			edit = r.beginEdit(st)
			return nil
		}
		cmd, err := r.check(st)
		if err != nil {
			return err
		}
		if cmd.compiler.edits {
			edit = r.beginEdit(st)
			edit.skipsUndo = cmd.compiler.skipsUndo
			return nil
		}
		r.beginLoop(st)
		return r.execute(cmd)
	})
	if err != nil || edit == nil {
		return err
	}
	return r.runEdit(st, edit, wider)
}

// runEdit executes an edit, records it and reports it.
func (r *runner) runEdit(st *statement, edit *pendingEdit, wider widening) error {
	entry, notes, err := r.commit(st, wider)
	if err != nil {
		return err
	}
	tooLarge := r.recordEdit(edit, entry)
	r.reportEdit(entry, notes, tooLarge)
	return nil
}
