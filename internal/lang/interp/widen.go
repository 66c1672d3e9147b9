package interp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// widening has the inferred types that a command needs wider, by component. A
// command that fails for want of one runs again, in a transaction that starts by widening it.
type widening map[string]*schema.Type

// runWidening runs a command in a transaction of its own, as often as widening helps.
func (r *runner) runWidening(st *statement) error {
	var wider widening
	results, spent := len(r.results), r.resultBytes
	for {
		err := r.runAlone(st, wider)
		misfit, ok := errors.AsType[*query.TypeMismatchError](err)
		if !ok || st.effect == effectControl || r.readOnly() {
			return err
		}
		if wider == nil {
			wider = widening{}
		}
		if found := false; r.view(func() error { found = wider.add(r.env.Tx, misfit); return nil }) != nil || !found {
			return err
		}
		r.results, r.resultBytes = r.results[:results], spent
	}
}

// add reports whether the misfit was in an inferred type that can widen to take it.
func (w widening) add(tx *journal.Tx, m *query.TypeMismatchError) bool {
	for _, t := range tx.Tables() {
		whole := t.Type
		if w[t.Name] != nil {
			whole = w[t.Name]
		}
		if !t.Inferred {
			continue
		}
		to := substitute(whole, m.Type, widen(m.Type, m.Value))
		if to != whole && to.Kind != schema.KindOptional && (to.Kind == whole.Kind || whole.Kind != schema.KindStruct) {
			w[t.Name] = to
			return true
		}
	}
	return false
}

// substitute returns t with the part from replaced, or t itself if nothing changes.
func substitute(t, from, to *schema.Type) *schema.Type {
	if t == from {
		return to
	}
	return mapParts(t, func(part *schema.Type, _ string) *schema.Type { return substitute(part, from, to) })
}

// mapParts returns t with what fn makes of its fields or its element, or t itself if nothing changes.
func mapParts(t *schema.Type, fn func(part *schema.Type, field string) *schema.Type) *schema.Type {
	out := *t
	changed := false
	if t.Elem != nil {
		out.Elem = fn(t.Elem, "")
		changed = out.Elem != t.Elem
	}
	out.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		out.Fields[i].Type = fn(f.Type, f.Name)
		changed = changed || out.Fields[i].Type != f.Type
	}
	switch {
	case !changed:
		return t
	case t.Kind == schema.KindOptional && out.Elem.Nilable():
		return out.Elem
	}
	return &out
}

// widen returns the narrowest type that holds v and all of t. It adds no field, since that may be a slip.
func widen(t *schema.Type, v any) *schema.Type {
	if _, err := t.Coerce(v); err == nil {
		return t
	}
	all := func(items []any) *schema.Type {
		return mapParts(t, func(elem *schema.Type, _ string) *schema.Type {
			for _, item := range items {
				elem = widen(elem, item)
			}
			return elem
		})
	}
	if t.Kind == schema.KindOptional {
		return all([]any{v})
	}
	switch v := v.(type) {
	case nil:
		return &schema.Type{Kind: schema.KindOptional, Elem: t}
	case float64:
		if t.Kind == schema.KindInt {
			return &schema.Type{Kind: schema.KindFloat, Bits: 64}
		}
	case []any:
		if t.Kind == schema.KindList {
			return all(v)
		}
	case *schema.Object:
		if t.Kind == schema.KindMap {
			return all(v.Values)
		}
		if t.Kind == schema.KindStruct {
			return mapParts(t, func(part *schema.Type, field string) *schema.Type {
				for i, key := range v.Keys {
					if name, ok := key.(string); ok && strings.EqualFold(name, field) {
						part = widen(part, v.Values[i])
					}
				}
				return part
			})
		}
	}
	return &schema.Type{Kind: schema.KindAny}
}

// apply widens the types, and returns a note on each part that changed.
func (w widening) apply(tx *journal.Tx) (notes []protocol.Note, err error) {
	for _, name := range slices.Sorted(maps.Keys(w)) {
		t, to := tx.Table(name), schema.Field{Type: w[name]}
		def := *t.Component
		def.Type = to.Type
		l := column.NewLayout(&def)
		l.Inferred = true
		notes = widened(notes, value.Root(name), t.Type, to.Type)
		err := tx.Replace(t, l, nil, func(_ schema.Entity, old any) (any, error) { return to.Migrate(t.Type, old) })
		if err != nil {
			return nil, fmt.Errorf("the inferred type cannot widen without loss: %w", schema.At(names.Quote(name), err))
		}
	}
	return notes, nil
}

// widened notes each part that differs. One that becomes any gets a warning, as the value may be a slip.
func widened(notes []protocol.Note, path string, from, to *schema.Type) []protocol.Note {
	if a, b := from.Required(), to.Required(); a.Kind == schema.KindStruct && b.Kind == a.Kind && from.Kind == to.Kind {
		for i, f := range a.Fields {
			notes = widened(notes, path+names.Member(f.Name), f.Type, b.Fields[i].Type)
		}
	} else if from != to {
		notes = append(notes, protocol.Note{Text: fmt.Sprintf("widened %s from %s to %s", path, from, to), Warning: innermost(to).Kind == schema.KindAny})
	}
	return notes
}

func innermost(t *schema.Type) *schema.Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// needsFloat refuses, for widening, a system that may put a fraction in an
// inferred integer. The schema cannot change once the system runs.
func needsFloat(a *query.Assignment) error {
	t, given := a.Path.Type, a.Value.Type
	if t == nil || t.Required().Kind != schema.KindInt || (a.Operator != "/" && (given == nil || given.Required().Kind != schema.KindFloat)) {
		return nil
	}
	return a.Value.Wrap(query.Unfit(fmt.Errorf("%s holds whole numbers", a.Path.Text()), t, 0.5))
}
