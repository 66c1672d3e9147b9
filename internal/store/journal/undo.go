package journal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// undoer puts back what one entry replaced, in a world that has moved on.
type undoer struct {
	*Tx
	overtaken []string
	// heirs are from earlier undos, and reborn from this one.
	heirs, reborn RespawnMap
	// theirs is set while the table in hand is a game's own, which cannot be made to refer to the dead.
	theirs bool
}

// Undo puts back the fields that e changed, and no others. e must have been
// recorded with [RecordBoth]. It returns the places that had changed again since,
// and the entities that came back with new ids. Those of earlier calls are in heirs.
func (tx *Tx) Undo(e *Entry, heirs RespawnMap) (overtaken []string, reborn RespawnMap, err error) {
	u := undoer{Tx: tx, heirs: heirs, reborn: RespawnMap{}}
	var namings []NameChange
	for _, r := range slices.Backward(e.Records) {
		switch r := r.(type) {
		case Patches:
			err = u.patches(r)
		case NameChange:
			namings = append(namings, r)
		case *Redefinition:
			err = u.redefinition(r)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	for _, n := range namings {
		u.naming(n)
	}
	return u.overtaken, u.reborn, u.systems(e.Before, e.After)
}

func (u *undoer) table(l *column.Layout) (*Table, error) {
	if t := u.store.current(l); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%s has been redefined since", names.Quote(l.Name))
}

func (u *undoer) note(e schema.Entity, path string) {
	if e != 0 {
		path = u.Label(e) + " " + path
	}
	u.overtaken = append(u.overtaken, path)
}

func (u *undoer) patches(all Patches) error {
	for i := range all {
		for _, p := range u.follow(&all[i]) {
			if err := u.patch(p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *undoer) patch(p *Patch) error {
	t, err := u.table(p.Old.Layout)
	if err != nil {
		return err
	}
	n := p.Old.N
	u.theirs = t.External
	if t.Layout == backend.Alive {
		for slot := range p.Rows.Slots() {
			e := column.EntityAt(n, slot)
			switch {
			case !p.Old.Has(slot):
				u.Despawn(e)
			case u.External():
				u.reborn[e] = u.Spawn()
				if name := u.Name(e); name != "" {
					_ = u.SetName(u.reborn[e], name) // a dead entity's name is free
				}
			default:
				u.Revive(e)
			}
		}
		return nil
	}
	var plain column.Mask
	moved := p.New.Diff(u.Page(t, n))
	for slot := range p.Rows.Slots() {
		e := column.EntityAt(n, slot)
		switch {
		case u.reborn[e] != 0 && p.Old.Has(slot):
			page, to := u.Add(t, u.reborn[e])
			page.CopyRow(to, p.Old, slot)
		case !t.Resource && !u.Alive(e):
			if p.Old.Has(slot) {
				u.note(e, "is dead")
			}
		case !moved.Has(slot) && (t.Go == nil || !p.Old.Has(slot) || !p.New.Has(slot)): // a Go value may have hidden fields
			plain.Add(slot)
		case p.Old.Has(slot) && p.New.Has(slot) && u.Has(t, e):
			was, became := p.Old.Get(slot, column.Whole), p.New.Get(slot, column.Whole)
			u.Set(t, e, column.Whole, u.merge(e, value.Root(t.Name), was, became, u.Get(t, e, column.Whole)))
		case p.Old.Has(slot) && p.New.Has(slot):
			u.note(e, "has lost "+names.Quote(t.Name))
		default:
			u.note(e, value.Root(t.Name))
			plain.Add(slot)
		}
	}
	u.Edit(t, n).Restore(p.Old, plain)
	return nil
}

// merge returns now with the parts that went from was to became put back.
func (u *undoer) merge(e schema.Entity, path string, was, became, now any) any {
	if schema.Equal(was, became) {
		return now
	}
	parts := func(a, b, c []any, key func(int) any) []any {
		out := make([]any, len(a))
		for i := range a {
			out[i] = u.merge(e, path+value.Step(key(i)), a[i], b[i], c[i])
		}
		return out
	}
	switch a := was.(type) {
	case *schema.Object:
		b, _ := became.(*schema.Object)
		c, _ := now.(*schema.Object)
		if b != nil && c != nil && schema.Equal(a.Keys, b.Keys) && schema.Equal(a.Keys, c.Keys) {
			return &schema.Object{Keys: a.Keys, Values: parts(a.Values, b.Values, c.Values, func(i int) any { return a.Keys[i] })}
		}
	case []any:
		b, _ := became.([]any)
		c, _ := now.([]any)
		if len(a) > 0 && len(a) == len(b) && len(a) == len(c) {
			return parts(a, b, c, func(i int) any { return int64(i) })
		}
	}
	if !schema.Equal(became, now) {
		u.note(e, path)
	}
	if !u.theirs {
		return was
	}
	held := map[schema.Entity]bool{}
	value.Entities(now, func(e schema.Entity, _ func() string) { held[e] = true })
	return withoutEntities(was, func(target schema.Entity) bool {
		lost := !held[target] && !u.Alive(target)
		if lost {
			u.note(e, path+" cannot refer to the dead "+u.Label(target)+" again")
		}
		return lost
	})
}

// withoutEntities returns v with some references made nil, or left out if they are keys.
func withoutEntities(v any, lost func(schema.Entity) bool) any {
	switch v := v.(type) {
	case schema.Entity:
		if lost(v) {
			return nil
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = withoutEntities(item, lost)
		}
		return items
	case *schema.Object:
		out := &schema.Object{}
		for i, key := range v.Keys {
			if e, ok := key.(schema.Entity); !ok || !lost(e) {
				out.Keys, out.Values = append(out.Keys, key), append(out.Values, withoutEntities(v.Values[i], lost))
			}
		}
		return out
	}
	return v
}

func (u *undoer) naming(n NameChange) {
	e := u.heirs.of(n.Entity)
	if (u.Name(e) != n.New && u.reborn[e] == 0) || u.SetName(u.reborn.of(e), n.Old) != nil {
		u.note(e, "name")
	}
}

func (u *undoer) redefinition(r *Redefinition) error {
	if r.To == nil {
		living := make([]*column.Page, len(r.Old))
		for i, p := range r.Old {
			living[i] = p
			if !r.From.Resource {
				living[i] = p.Subset(u.Page(u.Entities(), p.N).Rows())
			}
		}
		return u.redefine(&Redefinition{To: r.From, New: living})
	}
	t, err := u.table(r.To)
	if err != nil {
		return err
	}
	if r.From == nil {
		return u.Drop(t)
	}
	renamed := map[string]string{}
	for to, from := range r.Renamed {
		renamed[from] = to
	}
	return u.Replace(t, r.From, renamed, func(e schema.Entity, now any) (any, error) {
		was, became := valueIn(r.Old, e), valueIn(r.New, e)
		if was != nil && schema.Equal(became, now) {
			return was, nil
		}
		return u.migrateBack(r, renamed, e, was, became, now), nil
	})
}

// migrateBack carries what the game has written since a migration back to the old definition.
func (u *undoer) migrateBack(r *Redefinition, renamed map[string]string, e schema.Entity, was, became, now any) any {
	one := func(path string, to schema.Field, from *schema.Type, v any) any {
		out, loss := to.Migrate(from, v)
		if loss != nil {
			u.note(e, path)
		}
		return out
	}
	from, to := r.To.Type, r.From.Type
	if from.Kind != schema.KindStruct || to.Kind != schema.KindStruct {
		return one(value.Root(r.From.Name), schema.Field{Type: to, Default: r.From.Default}, from, now)
	}
	out := cmp.Or(was, r.From.Initial()).(*schema.Object)
	for _, f := range to.Fields {
		name := cmp.Or(renamed[f.Name], f.Name)
		i := slices.IndexFunc(from.Fields, func(other schema.Field) bool { return other.Name == name })
		if i < 0 {
			continue
		}
		v := now.(*schema.Object).Values[i]
		if was == nil || !schema.Equal(v, became.(*schema.Object).Values[i]) {
			out = out.With(f.Name, one(value.Root(r.From.Name)+names.Member(f.Name), f, from.Fields[i].Type, v))
		}
	}
	return out
}

// valueIn returns e's value in a sorted list of pages, or nil.
func valueIn(pages []*column.Page, e schema.Entity) any {
	n, slot := column.Locate(e)
	i, ok := slices.BinarySearchFunc(pages, n, func(p *column.Page, n uint64) int { return cmp.Compare(p.N, n) })
	if !ok {
		return nil
	}
	return pages[i].Get(slot, column.Whole)
}

// systems puts back the definitions that differ between two states.
func (u *undoer) systems(before, after Meta) error {
	for _, sys := range after.Systems {
		if before.Index(sys.Name) < 0 {
			u.Meta.Drop(sys.Name)
		}
	}
	for i, sys := range before.Systems {
		if slices.Contains(after.Systems, sys) {
			continue
		}
		var next, previous string
		previous = before.nameBefore(i)
		if u.Meta.Index(previous) < 0 {
			previous = ""
		}
		if i == 0 && len(u.Meta.Systems) > 0 && u.Meta.Systems[0].Name != sys.Name {
			next = u.Meta.Systems[0].Name
		}
		if err := u.Meta.Put(sys, next, previous); err != nil {
			return err
		}
		if after.Index(sys.Name) < 0 {
			u.Meta.Enable(sys.Name, !before.Disabled[sys.Name])
		}
	}
	return nil
}
