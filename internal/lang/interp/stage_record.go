package interp

import "github.com/ecsctl/ecsctl/internal/store/journal"

// This file is stage 4 of a command: recording an edit for undo and for "export edits".
// The world's own history is written by its transactions, and not here.

// pendingEdit holds what must be known before an edit runs, in order to record it afterwards.
type pendingEdit struct {
	// logged is the edit's record for the edit log, or nil if the request is not logged.
	logged    *recordedEdit
	skipsUndo bool
}

// logsEdits reports whether the request's edits go into the client's edit log.
func (r *runner) logsEdits() bool {
	return !r.request.Unlisted && !r.request.Reload && !r.readOnly()
}

// beginEdit captures the variables and entity names that st uses, before st can change them.
func (r *runner) beginEdit(st *statement) *pendingEdit {
	edit := &pendingEdit{}
	if r.logsEdits() {
		edit.logged = r.describeEdit(st)
	}
	return edit
}

// beginLoop starts a record for st if it is an outermost loop that can be replayed whole.
// The edit log can then show the loop in place of the many edits that it makes.
func (r *runner) beginLoop(st *statement) {
	if st.loops && !st.controlsTime && r.loop == nil && r.logsEdits() {
		r.loop = r.describeEdit(st)
	}
}

// recordEdit adds a committed edit to the edit log and the undo list. It reports whether the
// edit was too large for the undo list to keep.
func (r *runner) recordEdit(edit *pendingEdit, entry *journal.Entry) (tooLarge bool) {
	undo := &r.session.undo
	if edit.logged != nil {
		edit.logged.complete(entry)
		undo.log.add(edit.logged)
	}
	if edit.skipsUndo {
		return false
	}
	return !undo.push(entry, edit.logged, r.interp.swaps)
}
