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

// This file finds the work that an undo destroys although the undone entry did not make it.

// DefinitionLosses describes what tx has deleted by taking back the definitions in undone: the data
// that was stored in them since, and the systems that were defined again since. Call it after
// [Tx.Undo].
func (tx *Tx) DefinitionLosses(undone *Entry) (losses []string) {
	made := map[*column.Layout]*Redefinition{}
	for _, record := range undone.Records {
		if r, ok := record.(*Redefinition); ok && r.To != nil {
			made[r.To] = r
		}
	}
	for _, record := range tx.records {
		if back, ok := record.(*Redefinition); ok && made[back.From] != nil {
			losses = append(losses, lostData(made[back.From], back)...)
		}
	}
	return slices.Concat(losses, lostSystems(undone, &tx.store.Meta), lostDefinitions(undone, tx.store.Meta.Definitions))
}

// lostData describes the values that were stored after forward, and that its reversal does not keep.
func lostData(forward, back *Redefinition) (losses []string) {
	var paths []string // in the order in which they are found
	entities := map[string]int{}
	for _, page := range back.Old {
		for slot := range page.Present.Slots() {
			given := lookupValue(forward.New, column.EntityAt(page.N, slot))
			for _, path := range lostPaths(back, given, page.Get(slot, column.Whole)) {
				if entities[path] == 0 {
					paths = append(paths, path)
				}
				entities[path]++
			}
		}
	}
	for _, path := range paths {
		if back.From.Resource {
			losses = append(losses, fmt.Sprintf("the value of %s would be lost", path))
		} else {
			losses = append(losses, fmt.Sprintf("%s would lose %s", names.Count(entities[path], "entity"), path))
		}
	}
	return losses
}

// lostPaths returns the parts of one value that back does not keep. It leaves out those that are
// still as given, the value that the undone definition gave the entity, which may be nil.
func lostPaths(back *Redefinition, given, now any) (paths []string) {
	root := value.Root(back.From.Name)
	from := back.From.Type
	switch {
	case given != nil && schema.Equal(given, now):
		return nil
	case back.To == nil:
		return []string{root}
	case from.Kind != schema.KindStruct || back.To.Type.Kind != schema.KindStruct:
		if _, loss := (schema.Field{Type: back.To.Type}).Migrate(from, now); loss != nil {
			return []string{root}
		}
		return nil
	}

	if given == nil {
		given = back.From.Initial()
	}
	for i, field := range from.Fields {
		v := now.(*schema.Object).Values[i]
		if !schema.Equal(v, given.(*schema.Object).Values[i]) && !keepsField(back, field, v) {
			paths = append(paths, root+names.Member(field.Name))
		}
	}
	return paths
}

// keepsField reports whether r carries the value v of one of its old fields over whole.
func keepsField(r *Redefinition, old schema.Field, v any) bool {
	for _, field := range r.To.Type.Fields {
		if cmp.Or(r.Renamed[field.Name], field.Name) == old.Name {
			_, loss := field.Migrate(old.Type, v)
			return loss == nil
		}
	}
	return false
}

// lostSystems describes the script systems that undone defined or dropped, and that have another
// text in now.
func lostSystems(undone *Entry, now *Meta) (losses []string) {
	if slices.Equal(undone.Before.Systems, undone.After.Systems) {
		return nil
	}
	for _, sys := range now.Systems {
		before := undone.Before.sourceOf(sys.Name)
		after := undone.After.sourceOf(sys.Name)
		if sys.Script != nil && before != after && sys.Script.Source != before && sys.Script.Source != after {
			losses = append(losses, fmt.Sprintf("a later definition of system %s would be lost", names.Quote(sys.Name)))
		}
	}
	return losses
}

// sourceOf returns the text of the named script system, or "" if there is none.
func (m *Meta) sourceOf(system string) string {
	if i := m.Index(system); i >= 0 && m.Systems[i].Script != nil {
		return m.Systems[i].Script.Source
	}
	return ""
}

// lostDefinitions describes the functions, procedures and prefabs that undone defined or dropped,
// and that have been defined differently since.
func lostDefinitions(undone *Entry, now *Definitions) (losses []string) {
	if undone.Before.Definitions == undone.After.Definitions {
		return nil
	}
	for _, d := range now.All() {
		before := undone.Before.Definitions.Get(d.Kind, d.Name)
		after := undone.After.Definitions.Get(d.Kind, d.Name)
		if before != after && !d.equal(before) && !d.equal(after) {
			losses = append(losses, fmt.Sprintf("a later definition of %s would be lost", d))
		}
	}
	return losses
}

// equal reports whether other, which may be nil, has the same source and values as d.
func (d *Definition) equal(other *Definition) bool {
	return other != nil && d.Source == other.Source && schema.Equal(d.Vars, other.Vars) && schema.Equal(d.Components, other.Components)
}

// SpawnLosses describes the components that have been added to or changed on the entities that
// undone spawned, since it did. Call it before [Tx.Undo], which despawns those entities. An external
// game's own components are left out, because the game adds and changes them by itself.
func (tx *Tx) SpawnLosses(undone *Entry) (losses []string) {
	spawned := map[uint64]column.Mask{}
	var pageNumbers []uint64
	patches := map[pageKey][]*Patch{}
	for patch := range undone.Patches() {
		n := patch.Old.N
		if patch.Old.Layout != backend.Alive {
			key := pageKey{patch.Old.Layout, n}
			patches[key] = append(patches[key], patch)
			continue
		}
		rows := spawned[n]
		if rows.Empty() {
			pageNumbers = append(pageNumbers, n)
		}
		rows.Or(&patch.New.Present)
		spawned[n] = rows
	}

	for _, t := range tx.Tables() {
		if t.Resource || t.External || undone.migrates(t.Layout) {
			continue
		}
		var first schema.Entity
		count := 0
		for _, n := range pageNumbers {
			rows := spawned[n]
			if rows.Empty() {
				continue
			}
			changed := changedRows(tx.Page(t, n), rows, patches[pageKey{t.Layout, n}])
			for slot := range changed.Slots() {
				first = cmp.Or(first, column.EntityAt(n, slot))
				count++
			}
		}
		if count == 1 {
			losses = append(losses, tx.Label(first)+" "+value.Root(t.Name))
		} else if count > 1 {
			losses = append(losses, value.Root(t.Name)+" of "+names.Count(count, "entity"))
		}
	}
	return losses
}

// changedRows returns those of the rows that are in now, and that the patches did not leave as they
// are now. The patches are to the same page, oldest first.
func changedRows(now *column.Page, rows column.Mask, patches []*Patch) column.Mask {
	if now == nil {
		return column.Mask{}
	}
	changed := now.Present
	for _, patch := range patches {
		differs := patch.New.Diff(now)
		differs.And(&patch.Rows)
		changed.AndNot(&patch.Rows)
		changed.Or(&differs)
	}
	changed.And(&rows)
	changed.And(&now.Present)
	return changed
}

// migrates reports whether e converted existing data to the layout l.
func (e *Entry) migrates(l *column.Layout) bool {
	return slices.ContainsFunc(e.Records, func(record Record) bool {
		r, ok := record.(*Redefinition)
		return ok && r.To == l && r.From != nil
	})
}
