package journal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// undoState holds the state of one call to [Tx.Undo].
type undoState struct {
	*Tx
	// conflicts describes the places that were changed again after the entry.
	conflicts []string
	// earlier holds the entities that earlier calls respawned.
	earlier RespawnMap
	// respawned holds the entities that this call has respawned.
	respawned RespawnMap
	// external is set while the current patch is to a game's own component. Such a component
	// cannot be made to refer to a dead entity.
	external bool
}

// Undo restores the fields that e changed, and no others, so later changes elsewhere are kept. e
// must have been recorded with [RecordBoth].
//
// Undo returns the places that had been changed again since e, and the entities that it brought
// back under new ids. earlier holds the entities that previous calls brought back that way.
func (tx *Tx) Undo(e *Entry, earlier RespawnMap) (conflicts []string, respawned RespawnMap, err error) {
	u := undoState{Tx: tx, earlier: earlier, respawned: RespawnMap{}}
	var nameChanges []NameChange
	for _, r := range slices.Backward(e.Records) {
		switch r := r.(type) {
		case Patches:
			err = u.undoPatches(r)
		case NameChange:
			nameChanges = append(nameChanges, r)
		case *Redefinition:
			err = u.undoRedefinition(r)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	for _, n := range nameChanges {
		u.undoNameChange(n)
	}
	return u.conflicts, u.respawned, u.undoSystems(e.Before, e.After)
}

// table returns the table with the layout l, or an error if the component has been redefined.
func (u *undoState) table(l *column.Layout) (*Table, error) {
	if t := u.store.tableOf(l); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("%s has been redefined since", names.Quote(l.Name))
}

// addConflict reports a place in e that was changed after the entry.
func (u *undoState) addConflict(e schema.Entity, path string) {
	if e != 0 {
		path = u.Label(e) + " " + path
	}
	u.conflicts = append(u.conflicts, path)
}

func (u *undoState) undoPatches(all Patches) error {
	for i := range all {
		for _, p := range u.remapPatch(&all[i]) {
			if err := u.undoPatch(p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *undoState) undoPatch(p *Patch) error {
	t, err := u.table(p.Old.Layout)
	if err != nil {
		return err
	}
	u.external = t.External
	if t.Layout == backend.Alive {
		u.undoSpawnsAndDespawns(p)
	} else {
		u.undoValues(t, p)
	}
	return nil
}

// undoSpawnsAndDespawns reverses a patch to [backend.Alive]. In a world that cannot revive an
// entity, a new entity is spawned in its place.
func (u *undoState) undoSpawnsAndDespawns(p *Patch) {
	for slot := range p.Rows.Slots() {
		e := column.EntityAt(p.Old.N, slot)
		switch {
		case !p.Old.Has(slot):
			u.Despawn(e)
		case !u.Can(capability.KeepIDs):
			u.respawned[e] = u.Spawn()
			if name := u.Name(e); name != "" {
				_ = u.SetName(u.respawned[e], name) // Taking a dead entity's name cannot fail.
			}
		default:
			u.Revive(e)
		}
	}
}

// undoValues reverses a patch to the component t.
func (u *undoState) undoValues(t *Table, p *Patch) {
	n := p.Old.N
	rows := u.undoScalars(t, p)
	if rows.Empty() {
		return
	}
	changedSince := p.New.Diff(u.Page(t, n))
	var restoreWhole column.Mask
	for slot := range rows.Slots() {
		e := column.EntityAt(n, slot)
		modified := p.Old.Has(slot) && p.New.Has(slot) // as opposed to added or removed
		// A Go value may have hidden fields, which restoring the whole row would overwrite.
		mustMerge := modified && t.Go != nil

		switch {
		case u.respawned[e] != 0 && p.Old.Has(slot):
			page, to := u.Add(t, u.respawned[e])
			page.CopyRow(to, p.Old, slot)
		case !t.Resource && !u.Alive(e):
			if p.Old.Has(slot) {
				u.addConflict(e, "is dead")
			}
		case !changedSince.Has(slot) && !mustMerge:
			restoreWhole.Add(slot)
		case modified && u.Has(t, e):
			was := p.Old.Get(slot, column.Whole)
			became := p.New.Get(slot, column.Whole)
			now := u.Get(t, e, column.Whole)
			u.Set(t, e, column.Whole, u.merge(e, value.Root(t.Name), was, became, now))
		case modified:
			u.addConflict(e, "has lost "+names.Quote(t.Name))
		case t.External && schema.Equal(p.New.Get(slot, column.Whole), u.Get(t, e, column.Whole)):
			// The row differs only in opaque parts, which the game filled in from its default.
			restoreWhole.Add(slot)
		default:
			u.addConflict(e, value.Root(t.Name))
			restoreWhole.Add(slot)
		}
	}
	u.Edit(t, n).Restore(p.Old, restoreWhole)
}

// merge is a three-way merge. was and became are a value before and after the entry, and now is its
// current state. merge returns now with the parts that the entry changed set back to what they
// were.
func (u *undoState) merge(e schema.Entity, path string, was, became, now any) any {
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
			values := parts(a.Values, b.Values, c.Values, func(i int) any { return a.Keys[i] })
			return &schema.Object{Keys: a.Keys, Values: values}
		}
	case []any:
		b, _ := became.([]any)
		c, _ := now.([]any)
		if len(a) > 0 && len(a) == len(b) && len(a) == len(c) {
			return parts(a, b, c, func(i int) any { return int64(i) })
		}
	}
	if !schema.Equal(became, now) {
		u.addConflict(e, path)
	}
	if !u.external {
		return was
	}
	return u.withoutDeadReferences(e, path, was, now)
}

// withoutDeadReferences returns was without its references to dead entities, except those that
// now still has. It reports each reference that it removes as a conflict.
func (u *undoState) withoutDeadReferences(e schema.Entity, path string, was, now any) any {
	held := map[schema.Entity]bool{}
	value.Entities(now, func(e schema.Entity, _ func() string) { held[e] = true })
	return withoutEntities(was, func(target schema.Entity) bool {
		lost := !held[target] && !u.Alive(target)
		if lost {
			u.addConflict(e, path+" cannot refer to the dead "+u.Label(target)+" again")
		}
		return lost
	})
}

// withoutEntities returns v with each reference for which lost is true replaced by nil. A map entry
// whose key is such a reference is left out.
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
				out.Keys = append(out.Keys, key)
				out.Values = append(out.Values, withoutEntities(v.Values[i], lost))
			}
		}
		return out
	}
	return v
}

func (u *undoState) undoNameChange(n NameChange) {
	e := u.earlier.resolve(n.Entity)
	renamedSince := u.Name(e) != n.New && u.respawned[e] == 0
	if renamedSince {
		u.addConflict(e, "name")
		return
	}
	if err := u.SetName(u.respawned.resolve(e), n.Old); err != nil {
		u.addConflict(e, "name")
	}
}

// undoRedefinition restores a dropped component for the entities that are still alive, drops a
// component that was defined, or migrates a component back to its old definition.
func (u *undoState) undoRedefinition(r *Redefinition) error {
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
		was, became := lookupValue(r.Old, e), lookupValue(r.New, e)
		if was != nil && schema.Equal(became, now) {
			return was, nil
		}
		return u.migrateBack(r, renamed, e, was, became, now), nil
	})
}

// migrateBack converts a value that has been written since the migration r to the old definition.
func (u *undoState) migrateBack(r *Redefinition, renamed map[string]string, e schema.Entity, was, became, now any) any {
	migrate := func(path string, to schema.Field, from *schema.Type, v any) any {
		out, loss := to.Migrate(from, v)
		if loss != nil {
			u.addConflict(e, path)
		}
		return out
	}

	// The conversion runs in the opposite direction to r.
	from, to := r.To.Type, r.From.Type
	if from.Kind != schema.KindStruct || to.Kind != schema.KindStruct {
		return migrate(value.Root(r.From.Name), schema.Field{Type: to, Default: r.From.Default}, from, now)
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
			out = out.With(f.Name, migrate(value.Root(r.From.Name)+names.Member(f.Name), f, from.Fields[i].Type, v))
		}
	}
	return out
}

// lookupValue returns e's value in a sorted list of pages, or nil.
func lookupValue(pages []*column.Page, e schema.Entity) any {
	n, slot := column.Locate(e)
	i, ok := slices.BinarySearchFunc(pages, n, func(p *column.Page, n uint64) int { return cmp.Compare(p.N, n) })
	if !ok {
		return nil
	}
	return pages[i].Get(slot, column.Whole)
}

// undoSystems restores the systems, functions, procedures and prefabs that differ between before and after.
func (u *undoState) undoSystems(before, after Meta) error {
	u.Meta.Definitions = u.Meta.Definitions.undo(before.Definitions, after.Definitions)
	for _, sys := range after.Systems {
		if before.Index(sys.Name) < 0 {
			u.Meta.Drop(sys.Name)
		}
	}
	for i, sys := range before.Systems {
		if slices.Contains(after.Systems, sys) {
			continue
		}

		// Put the system after its old predecessor, or first if it was first.
		var next string
		previous := before.previousName(i)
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
