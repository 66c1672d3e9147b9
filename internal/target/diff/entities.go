package diff

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// compareEntities compares each entity of the first world with its counterpart, and then records
// the entities that only the second world has.
func (c *comparison) compareEntities(ctx context.Context) error {
	err := c.scanEntities(ctx, c.before, func(entity schema.Entity) {
		c.compareEntity(entityPair{before: entity, after: counterpart(c.before, c.after, entity)})
	})
	if err != nil {
		return err
	}
	return c.scanEntities(ctx, c.after, func(entity schema.Entity) {
		if counterpart(c.after, c.before, entity) == 0 {
			c.record(repl.OpSpawn, entityPair{after: entity}, "", nil, allComponents(c.after, entity))
		}
	})
}

// scanEntities calls compare for each entity of tx, and counts the calls that record a change.
func (c *comparison) scanEntities(ctx context.Context, tx *journal.Tx, compare func(schema.Entity)) error {
	return tx.Scan(nil, nil, nil, func(batch *backend.Batch) error {
		for slot := range batch.Rows.Slots() {
			recorded := len(c.changes)
			compare(column.EntityAt(batch.N, slot))
			if len(c.changes) > recorded {
				c.changedEntities++
			}
		}
		return context.Cause(ctx)
	})
}

// counterpart finds the entity in the world to that matches an entity of the world from. It returns
// 0 if no such entity is alive. Entities are matched by the text of their ids, because two worlds
// may use different Entity values for the same id.
func counterpart(from, to *journal.Tx, entity schema.Entity) schema.Entity {
	other, ok := to.IDs().Parse(from.IDs().Format(entity))
	if !ok || !to.Alive(other) {
		return 0
	}
	return other
}

// compareEntity compares an entity that the first world has.
func (c *comparison) compareEntity(entity entityPair) {
	if entity.after == 0 {
		c.record(repl.OpDespawn, entity, "", allComponents(c.before, entity.before), nil)
		return
	}
	nameBefore := c.before.Name(entity.before)
	nameAfter := c.after.Name(entity.after)
	if nameBefore != nameAfter {
		c.record(repl.OpName, entity, "", nilIfEmpty(nameBefore), nilIfEmpty(nameAfter))
	}
	c.compareComponents(entity)
}

// compareComponents compares the components of an entity in the two worlds. Resources are stored as
// the components of entity 0, so passing the zero entityPair compares the resources.
func (c *comparison) compareComponents(entity entityPair) {
	for _, name := range c.tableNames {
		before, had := lookUpComponent(c.before, name, entity.before)
		after, has := lookUpComponent(c.after, name, entity.after)
		switch {
		case had && has:
			c.compareComponent(entity, name, before, after)
		case had:
			c.record(repl.OpRemove, entity, value.Root(name), before, nil)
		case has:
			c.record(repl.OpAdd, entity, value.Root(name), nil, after)
		}
	}
}

// compareComponent compares a component that the entity has in both worlds.
func (c *comparison) compareComponent(entity entityPair, name string, before, after any) {
	recorded := len(c.changes)
	c.compareFields(entity, value.Root(name), before, after)
	if len(c.changes) > recorded || schema.Compare(before, after) == 0 {
		return
	}
	// The values differ although no field does, so a key that holds nil was added or removed. That
	// counts as a change unless a difference in the definitions accounts for it.
	if c.before.Table(name).Type.String() == c.after.Table(name).Type.String() {
		c.record(repl.OpSet, entity, value.Root(name), before, after)
	}
}

// compareFields matches fields by name, because the two definitions may differ. An integer equals
// the same number as a float, and a missing field equals nil.
func (c *comparison) compareFields(entity entityPair, path string, before, after any) {
	// value.Diff descends only into objects that have the same keys. It passes other objects to the
	// callback whole, so the callback compares those key by key.
	value.Diff(path, before, after, func(path string, before, after any) {
		beforeObject, _ := before.(*schema.Object)
		afterObject, _ := after.(*schema.Object)
		if beforeObject == nil || afterObject == nil {
			if schema.Compare(before, after) != 0 {
				c.record(repl.OpSet, entity, path, before, after)
			}
			return
		}

		for i, key := range beforeObject.Keys {
			c.compareFields(entity, path+value.Step(key), beforeObject.Values[i], afterObject.Get(key))
		}
		for i, key := range afterObject.Keys {
			if beforeObject.Index(key) < 0 {
				c.compareFields(entity, path+value.Step(key), nil, afterObject.Values[i])
			}
		}
	})
}

// lookUpComponent returns the entity's value of the named component, and whether it has one.
func lookUpComponent(tx *journal.Tx, name string, entity schema.Entity) (any, bool) {
	table := tx.Table(name)
	if table == nil || !tx.Has(table, entity) {
		return nil, false
	}
	return componentValue(tx, table, entity), true
}

// allComponents returns an object with one key for each of the entity's components.
func allComponents(tx *journal.Tx, entity schema.Entity) *schema.Object {
	components := &schema.Object{}
	for _, table := range tx.Components(entity) {
		components = components.With(table.Name, componentValue(tx, table, entity))
	}
	return components
}

// componentValue returns a value whose entity references are bare ids, which mean the same in
// both worlds.
func componentValue(tx *journal.Tx, table *journal.Table, entity schema.Entity) any {
	return codec.Export(tx.IDs(), tx.Get(table, entity, column.Whole)).V
}

func nilIfEmpty(name string) any {
	if name == "" {
		return nil
	}
	return name
}
