package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file keeps the log of a client's edits. editlog_script.go turns it into the script of
// "export edits".

const (
	// maxLoggedEdits limits the edits in one log.
	maxLoggedEdits = 10_000
	// maxLogBytes limits the size of one log.
	maxLogBytes = 64 << 20
	// maxLoggedBytes limits the size of a variable whose value a logged edit keeps.
	maxLoggedBytes = 1 << 20
)

// recordedEdit holds what is needed to repeat an edit in another run of the game.
type recordedEdit struct {
	text string
	// vars holds the values of the variables that the text may read.
	vars map[string]any
	// ids holds the entities that the text gives by id.
	ids map[string]schema.Entity
	// refs holds the id and name that each entity in vars and ids had before the edit.
	refs map[schema.Entity]schema.Ref

	// spawned and named list the entities that the edit created, and the names that it gave.
	spawned []schema.Entity
	named   []string
	undone  bool

	// loop is the record of the loop that made this edit, or nil.
	loop *recordedEdit
	// isFirstOfLoop is set if this edit is the first that its loop made.
	isFirstOfLoop bool
	// parts counts the edits that a loop made. The loop replaces them if all are still in effect.
	parts int
}

// describeEdit starts the record of a command, before the command runs.
func (r *runner) describeEdit(st *statement) *recordedEdit {
	rec := &recordedEdit{
		text: strings.Clone(st.Text()), // The text would otherwise keep its whole request alive.
		vars: map[string]any{},
		ids:  map[string]schema.Entity{},
		refs: map[schema.Entity]schema.Ref{},
		loop: r.loop,
	}
	if st.nameOmitted {
		rec.text = st.name + " " + rec.text // A script cannot leave the name out.
	}
	for _, t := range syntax.Tokens(rec.text) {
		switch t.Kind {
		case syntax.Word:
			rec.captureVariable(&r.env, t.Text())
		case syntax.Entity:
			if e, ok := r.tx().IDs().Parse(t.Text()); ok {
				rec.ids[t.Text()] = e
				rec.refs[e] = r.tx().Ref(e)
			}
		}
	}
	return rec
}

// captureVariable keeps the value of the variable called name, if there is one.
func (rec *recordedEdit) captureVariable(env *query.Env, name string) {
	v, ok := env.Scope.Lookup(name)
	if !ok {
		return
	}
	if column.SizeOf(v.Value) > maxLoggedBytes {
		rec.vars[name] = schema.Opaque{}
		return
	}
	rec.vars[name] = env.Read(v)
	value.Entities(rec.vars[name], func(e schema.Entity, _ func() string) { rec.refs[e] = env.Tx.Ref(e) })
}

// complete adds what the edit did to its record.
func (rec *recordedEdit) complete(entry *journal.Entry) {
	var spawned []schema.Entity
	for patch := range entry.Patches() {
		if patch.Old.Layout != backend.Alive {
			continue
		}
		for slot := range patch.Rows.Slots() {
			if !patch.Old.Has(slot) {
				spawned = append(spawned, column.EntityAt(patch.Old.N, slot))
			}
		}
	}
	// Only the last entities of a very large spawn are kept.
	rec.spawned = slices.Clone(spawned[max(len(spawned)-maxLoggedEdits, 0):])

	for _, record := range entry.Records {
		if change, ok := record.(journal.NameChange); ok && change.New != "" {
			rec.named = append(rec.named, change.New)
		}
	}
	if rec.loop != nil {
		rec.isFirstOfLoop = rec.loop.parts == 0
		rec.loop.parts++
	}
}

// bytes estimates the memory that the record keeps alive. The first edit of a loop also counts the loop's record.
func (rec *recordedEdit) bytes() int {
	const bytesPerID, bytesPerRef = 8, 64
	size := len(rec.text) + bytesPerID*len(rec.spawned) + bytesPerRef*len(rec.refs)
	for _, v := range rec.vars {
		size += column.SizeOf(v)
	}
	for _, name := range rec.named {
		size += len(name)
	}
	if rec.isFirstOfLoop {
		size += rec.loop.bytes()
	}
	return size
}

// markIncomplete notes that a loop failed part way. It counts a part that will never be logged,
// so that the loop never replaces the edits that it did make.
func (rec *recordedEdit) markIncomplete() { rec.parts++ }

// editLog lists a client's edits in order.
type editLog struct {
	edits []*recordedEdit
	bytes int
	// dropped counts the edits that came after the log was full.
	dropped int
	// revision counts the changes to the log.
	revision uint64
}

// add appends as many edits as fit, and counts the rest as dropped.
func (l *editLog) add(edits ...*recordedEdit) {
	for _, rec := range edits {
		l.bytes += rec.bytes()
		if len(l.edits) < maxLoggedEdits && l.bytes <= maxLogBytes {
			l.edits = append(l.edits, rec)
		} else {
			l.dropped++
			*rec = recordedEdit{} // The undo list still refers to the record.
		}
	}
	l.revision += uint64(len(edits))
}

// toggleUndone notes that an edit was undone or redone. It does nothing if rec is nil.
func (l *editLog) toggleUndone(rec *recordedEdit) {
	if rec != nil {
		rec.undone = !rec.undone
		l.revision++
	}
}

// inEffect returns the edits that are not undone. A loop replaces its edits if all of them are in
// effect, and none spawned or named an entity that a later edit might refer to.
func (l *editLog) inEffect() []*recordedEdit {
	edits := slices.DeleteFunc(slices.Clone(l.edits), func(rec *recordedEdit) bool { return rec.undone })
	replaceable := map[*recordedEdit]int{} // by loop
	for _, rec := range edits {
		if rec.spawned == nil && rec.named == nil {
			replaceable[rec.loop]++
		}
	}
	for i, rec := range edits {
		if rec.loop != nil && replaceable[rec.loop] == rec.loop.parts {
			edits[i] = rec.loop
		}
	}
	return slices.Compact(edits)
}
