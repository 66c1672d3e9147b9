package journal

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// dataCopier holds the state of one call of [Tx.ReplaceData].
type dataCopier struct {
	to, from *Tx
	// entities lists the living entities of from, and targets maps each to its entity in to.
	entities []schema.Entity
	targets  map[schema.Entity]schema.Entity
}

// ReplaceData makes the world's entities, names and resources equal to those of another world. It
// defines the components that the world lacks, and fails if a value does not fit one that it has.
// An entity keeps its id where the world allows that. The clock and the systems stay as they are.
func (tx *Tx) ReplaceData(from *Tx) error {
	for _, t := range from.Tables() {
		switch own := tx.Table(t.Name); {
		case own == nil:
			if err := tx.Define(t.Layout); err != nil {
				return err
			}
		case own.Resource != t.Resource:
			return fmt.Errorf("%s is a component on one side and a resource on the other", names.Quote(t.Name))
		}
	}

	c := &dataCopier{to: tx, from: from, entities: from.livingEntities(), targets: map[schema.Entity]schema.Entity{}}
	c.matchEntities()
	for _, t := range tx.Tables() {
		if err := c.copyTable(t); err != nil {
			return err
		}
	}
	return c.copyNames()
}

func (tx *Tx) livingEntities() (all []schema.Entity) {
	for n, ok := tx.Seek(tx.Entities(), 0); ok; n, ok = tx.Seek(tx.Entities(), n+1) {
		for slot := range tx.Page(tx.Entities(), n).Rows().Slots() {
			all = append(all, column.EntityAt(n, slot))
		}
	}
	return all
}

// sameID returns the handle that has e's id in the world, if the world can spell that id.
func (c *dataCopier) sameID(e schema.Entity) (schema.Entity, bool) {
	same, ok := c.to.IDs().Parse(c.from.IDs().Format(e))
	return same, ok && same != 0 && same < backend.Unissued
}

// matchEntities fills in targets, and despawns the world's other entities.
func (c *dataCopier) matchEntities() {
	tx := c.to
	existing := tx.livingEntities()
	kept := map[schema.Entity]bool{}
	for _, e := range c.entities {
		if same, ok := c.sameID(e); ok && !kept[same] && (!tx.External() || tx.Alive(same)) {
			c.targets[e] = same
			kept[same] = true
		}
	}
	for _, e := range existing {
		if !kept[e] {
			tx.Despawn(e)
		}
	}

	if !tx.External() {
		if next, ok := c.sameID(c.from.Meta.NextID); ok {
			tx.Meta.NextID = max(tx.Meta.NextID, next)
		}
		for _, e := range c.entities {
			if same, ok := c.targets[e]; ok {
				tx.Meta.NextID = max(tx.Meta.NextID, same+1)
				tx.Revive(same)
			}
		}
	}
	for _, e := range c.entities {
		if !tx.Alive(c.targets[e]) {
			c.targets[e] = tx.Spawn()
		}
	}
}

// mapReference returns what a reference becomes in the world. Only a world that gives out its own
// ids can refer to an entity that was already dead.
func (c *dataCopier) mapReference(leaf any) any {
	e, isEntity := leaf.(schema.Entity)
	if !isEntity {
		return leaf
	}
	if target, ok := c.targets[e]; ok {
		return target
	}
	if same, ok := c.sameID(e); ok && !c.to.External() && same < c.to.Meta.NextID && !c.to.Alive(same) {
		return same
	}
	return nil
}

// copyTable gives t the values that the other world has for it. A resource that it lacks is left alone.
func (c *dataCopier) copyTable(t *Table) error {
	source := c.from.Table(t.Name)
	entities := c.entities
	switch {
	case t.Resource && source == nil:
		return nil
	case t.Resource:
		entities = []schema.Entity{0}
	}
	sameType := source != nil && source.Type.String() == t.Type.String()
	mayRefer := value.MayRefer(t.Type)

	for i, e := range entities {
		if i%column.PageSize == 0 {
			c.to.reserve(0)
		}
		target := c.targets[e]
		if source == nil || !c.from.Has(source, e) {
			c.to.Remove(t, target)
			continue
		}
		v := c.from.Get(source, e, column.Whole)
		var loss error
		if !sameType {
			v, loss = schema.Field{Type: t.Type, Default: t.Default}.Migrate(source.Type, v)
		}
		if mayRefer {
			v = value.Map(v, c.mapReference)
		}
		if loss == nil && !t.CanStore(v) {
			loss = errors.New("an enum has a value that the type does not list")
		}
		if loss != nil {
			where := names.Quote(t.Name)
			if e != 0 {
				where = c.from.Label(e) + " " + where
			}
			return fmt.Errorf("the world's %s cannot hold the file's data: %w", names.Quote(t.Name), schema.At(where, loss))
		}
		if !c.to.Has(t, target) || !schema.Equal(c.to.Get(t, target, column.Whole), v) {
			c.to.Set(t, target, column.Whole, v)
		}
	}
	return nil
}

func (c *dataCopier) copyNames() error {
	if !c.to.External() {
		saved := map[string]schema.Entity{}
		for _, name := range c.from.AllNames() {
			if e, ok := c.mapReference(c.from.Named(name)).(schema.Entity); ok {
				saved[name] = e
			}
		}
		c.to.restoreNames(saved)
		return nil
	}

	// A game's own names follow from its data once that is committed, so only free names are given here.
	for _, e := range c.entities {
		if name := c.from.Name(e); name != "" && !c.to.Alive(c.to.Named(name)) {
			if err := c.to.SetName(c.targets[e], name); err != nil {
				return err
			}
		}
	}
	return nil
}
