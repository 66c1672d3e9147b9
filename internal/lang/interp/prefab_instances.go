package interp

import (
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// instanceComponent holds the name of the prefab that an entity was spawned from. It is an ordinary
// run-time component, so saves, undo, rewind and queries need no special case for the link.
const instanceComponent = "instanceOf"

// defineInstanceComponent defines [instanceComponent], unless the world has it already.
func defineInstanceComponent(tx *journal.Tx) error {
	t := tx.Table(instanceComponent)
	switch {
	case t == nil:
		def := &schema.Component{Name: instanceComponent, Type: &schema.Type{Kind: schema.KindString}}
		return tx.Define(column.NewLayout(def))
	case t.Resource || t.Type.Kind != schema.KindString:
		return fmt.Errorf("prefabs need the name %s for a component of their own; rename yours first", instanceComponent)
	}
	return nil
}

// instancesByPrefab returns the living instances of each prefab, in id order.
func (r *runner) instancesByPrefab() (map[string][]schema.Entity, error) {
	instances := map[string][]schema.Entity{}
	t := r.tx().Table(instanceComponent)
	if t == nil {
		return instances, nil
	}
	err := r.env.EachWith([]*journal.Table{t}, func(e schema.Entity) error {
		name, _ := r.tx().Get(t, e, column.Whole).(string)
		instances[name] = append(instances[name], e)
		return nil
	})
	return instances, err
}

// updateInstances carries the differences between two versions of the prefabs into their instances.
func (r *runner) updateInstances(before, after map[string]prefabValues) error {
	instances, err := r.instancesByPrefab()
	if err != nil {
		return err
	}
	for _, name := range r.tx().Meta.Definitions.Names(journal.Prefab) {
		old, updated := before[name], after[name]
		for _, t := range slices.Concat(updated.tables, without(old.tables, updated.tables)) {
			if err := r.updateComponent(instances[name], t, old, updated); err != nil {
				return err
			}
		}
	}
	return nil
}

// updateComponent adds, removes or changes one component of a prefab's instances. It leaves alone
// whatever an instance has changed.
func (r *runner) updateComponent(instances []schema.Entity, t *journal.Table, old, updated prefabValues) error {
	oldValue, wasListed := old.values[t]
	newValue, isListed := updated.values[t]
	if wasListed && isListed && schema.Equal(oldValue, newValue) {
		return nil
	}
	tx := r.tx()
	for _, e := range instances {
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		has := tx.Has(t, e)
		switch {
		case !has && !wasListed:
			tx.Set(t, e, column.Whole, newValue)
		case has && wasListed && isListed:
			updateFields(tx, t, e, oldValue, newValue)
		case has && wasListed && schema.Equal(tx.Get(t, e, column.Whole), oldValue):
			tx.Remove(t, e)
		}
	}
	return nil
}

// updateFields gives the new value to each field of e's component that still holds its old value.
// It writes one field at a time, which keeps the hidden fields of a game's own type.
func updateFields(tx *journal.Tx, t *journal.Table, e schema.Entity, oldValue, newValue any) {
	update := func(field int, typ *schema.Type, oldValue, newValue any) {
		if !schema.Equal(oldValue, newValue) {
			tx.Set(t, e, field, replaceUnchanged(typ, tx.Get(t, e, field), oldValue, newValue))
		}
	}
	if t.Type.Kind != schema.KindStruct {
		update(column.Whole, t.Type, oldValue, newValue)
		return
	}
	for i, f := range t.Type.Fields {
		update(i, f.Type, oldValue.(*schema.Object).Values[i], newValue.(*schema.Object).Values[i])
	}
}

// replaceUnchanged returns current, with each field that equals its old value set to the new one.
func replaceUnchanged(t *schema.Type, current, oldValue, newValue any) any {
	if schema.Equal(current, oldValue) {
		return newValue
	}
	if t.Kind != schema.KindStruct {
		return current
	}
	out := current.(*schema.Object)
	for i, f := range t.Fields {
		oldField, newField := oldValue.(*schema.Object).Values[i], newValue.(*schema.Object).Values[i]
		out = out.With(f.Name, replaceUnchanged(f.Type, out.Values[i], oldField, newField))
	}
	return out
}

// releaseInstances turns the instances of dropped prefabs into ordinary entities. The last prefab
// takes [instanceComponent] with it, unless something else still uses that component.
func (r *runner) releaseInstances(dropped []*journal.Definition) error {
	tx := r.tx()
	t := tx.Table(instanceComponent)
	isPrefab := func(def *journal.Definition) bool { return def.Kind == journal.Prefab }
	if t == nil || !slices.ContainsFunc(dropped, isPrefab) {
		return nil
	}
	instances, err := r.instancesByPrefab()
	if err != nil {
		return err
	}
	for _, def := range dropped {
		if isPrefab(def) {
			for _, e := range instances[def.Name] {
				tx.Remove(t, e)
			}
			delete(instances, def.Name)
		}
	}
	if len(instances) > 0 || checkNoPrefabUses(tx, t) != nil || checkRedefinable(t) != nil {
		return nil
	}
	_, err = r.changeSchema(t, func() error { return tx.Drop(t) })
	return err
}

func parsePrefabs(*parser) checker {
	return fixedChecker(func(r *runner) error {
		instances, err := r.instancesByPrefab()
		if err != nil {
			return err
		}
		rows := message.Rows{Columns: []string{"prefab", "like", "instances", "components"}}
		for _, name := range r.tx().Meta.Definitions.Names(journal.Prefab) {
			def := r.tx().Meta.Definitions.Get(journal.Prefab, name)
			prefab, err := resolvePrefab(r.tx(), def)
			if err != nil {
				r.warn("%v", err)
			}
			var parent any
			if def.Parent != "" {
				parent = def.Parent
			}
			components := stringValues(sortedTableNames(prefab.tables, nil))
			rows.Rows = append(rows.Rows, []any{name, parent, int64(len(instances[name])), components})
		}
		rows.Total = len(rows.Rows)
		r.emit(rows)
		return nil
	})
}
