package journal

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file lets a revert pass the redefinitions that only tune a number, and keep them in effect.

// OnlyTunes reports whether r changed nothing but defaults and, for a resource, its value.
func (r *Redefinition) OnlyTunes() bool {
	from, to := r.From, r.To
	if from == nil || to == nil || from.Go != nil || to.Go != nil || IsExternal(from) || len(r.Renamed) > 0 {
		return false
	}
	if from.Name != to.Name || from.Resource != to.Resource || !sameShape(from.Type, to.Type) {
		return false
	}

	// A new value must not refer to an entity, whose id the revert might free for reuse.
	refers := false
	value.Entities(to.Initial(), func(schema.Entity, func() string) { refers = true })
	if to.Resource {
		value.Diff("", lookupValue(r.Old, 0), lookupValue(r.New, 0), func(_ string, _, after any) {
			value.Entities(after, func(schema.Entity, func() string) { refers = true })
		})
		return !refers
	}
	sameRows := func(before, after *column.Page) bool {
		differing := after.Diff(relabel(before, to))
		return differing.Empty()
	}
	return !refers && slices.EqualFunc(r.Old, r.New, sameRows)
}

// sameShape reports whether two types are the same apart from their defaults.
func sameShape(a, b *schema.Type) bool {
	return withoutDefaults(a).String() == withoutDefaults(b).String()
}

func withoutDefaults(t *schema.Type) *schema.Type {
	if t == nil {
		return nil
	}
	bare := *t
	bare.Key = withoutDefaults(t.Key)
	bare.Elem = withoutDefaults(t.Elem)
	bare.Fields = slices.Clone(t.Fields)
	for i := range bare.Fields {
		bare.Fields[i].Default = nil
		bare.Fields[i].Type = withoutDefaults(bare.Fields[i].Type)
	}
	return &bare
}

// relabel returns a page that shares p's values, in a layout of the same shape. It must not be written to.
func relabel(p *column.Page, l *column.Layout) *column.Page {
	if p.Layout == l {
		return p
	}
	shared := *p
	shared.Layout = l
	return &shared
}

// tunings holds the redefinitions that a revert passes and keeps, by component name and oldest first.
type tunings map[string][]*Redefinition

// currentTable returns the table that now holds the data of a layout, or nil if there is none.
func (all tunings) currentTable(s *Store, l *column.Layout) *Table {
	list := all[l.Name]
	if slices.ContainsFunc(list, func(r *Redefinition) bool { return r.From == l }) {
		l = list[len(list)-1].To
	}
	return s.tableOf(l)
}

// reapply gives a resource's tuned fields their new values again, once the revert is done. It returns
// the record that leads from the reverted state to the present one, or nil if they have one layout.
func reapply(tx *Tx, t *Table, list []*Redefinition) *Redefinition {
	first := list[0].From
	if first == t.Layout {
		return nil
	}
	carried := &Redefinition{From: first, To: t.Layout, New: tx.copyPages(t)}
	for _, p := range carried.New {
		carried.Old = append(carried.Old, relabel(p, first))
	}
	if t.Resource {
		for _, r := range list {
			tx.retune(t, r)
		}
		carried.New = tx.copyPages(t)
	}
	return carried
}

// Retune gives resources the values that were tuned in some entries, after an earlier state has been
// restored.
func (tx *Tx) Retune(entries []*Entry) {
	for _, e := range entries {
		for _, record := range e.Records {
			r, ok := record.(*Redefinition)
			if ok && r.OnlyTunes() && r.To.Resource {
				tx.retune(tx.Table(r.To.Name), r)
			}
		}
	}
}

// retune gives the resource t the fields that r has set.
func (tx *Tx) retune(t *Table, r *Redefinition) {
	tuned := withChanges(tx.Get(t, 0, column.Whole), lookupValue(r.Old, 0), lookupValue(r.New, 0), r)
	tx.Set(t, 0, column.Whole, tuned)
}

// withChanges returns a resource's value v with the fields that r has set, from before to after.
func withChanges(v, before, after any, r *Redefinition) any {
	if r.To.Type.Kind != schema.KindStruct {
		return after
	}
	object := v.(*schema.Object)
	for i, f := range r.To.Type.Fields {
		newValue := after.(*schema.Object).Values[i]
		newDefault := !schema.Equal(f.Default, r.From.Type.Fields[i].Default)
		if newDefault || !schema.Equal(before.(*schema.Object).Values[i], newValue) {
			object = object.With(f.Name, newValue)
		}
	}
	return object
}

// Carried returns the redefinitions that [Tx.Revert] has kept, for [History.AppendCarried].
func (tx *Tx) Carried() []Record { return tx.carried }

// AppendCarried records the redefinitions that a revert has kept, as an edit made at the moment that
// it went back to.
func (h *History) AppendCarried(now Meta, carried []Record) {
	if len(carried) > 0 {
		e := &Entry{Author: Author{Cause: ByUser, Name: "kept across a rewind"}, Before: now, After: now, Records: carried}
		e.estimateBytes()
		h.Append(e)
	}
}
