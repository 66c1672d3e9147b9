package engine

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// applyDelta writes everything in d except its Tick, LastSystem and DT. It writes nothing if d is invalid.
func applyDelta(tx *journal.Tx, d *Delta) error {
	current := make([]*column.Layout, len(tx.Tables()))
	for i, t := range tx.Tables() {
		current[i] = t.Layout
	}
	values, err := validate(current, d)
	if err != nil {
		return err
	}
	tx.Sources = d.Sources
	meta := tx.Meta
	if d.Meta != nil {
		if err := d.Meta(&meta); err != nil {
			return err
		}
	}
	if d.Reset {
		if err := reset(tx); err != nil {
			return err
		}
	}
	if d.Systems != nil {
		setSystems(&tx.Meta, d.Systems)
	}
	if err := applySchema(tx, d); err != nil {
		return err
	}

	for _, e := range d.Despawns {
		tx.Despawn(e)
	}
	for _, e := range d.Spawns {
		tx.Revive(e)
		tx.Meta.NextID = max(tx.Meta.NextID, e+1)
	}
	applyData(txPages{tx}, d, values)
	for _, n := range d.Names {
		_ = tx.SetName(n.Entity, n.Name) // A game may repeat a name. Its first holder keeps it.
	}
	if d.Meta != nil {
		tx.Meta = meta
	}
	return nil
}

// reset empties the world.
func reset(tx *journal.Tx) error {
	for _, t := range tx.Tables() {
		if err := tx.Drop(t); err != nil {
			return err
		}
	}
	for _, name := range tx.AllNames() {
		if err := tx.SetName(tx.Named(name), ""); err != nil {
			return err
		}
	}
	removeUnlisted(txPages{tx}, backend.Alive, &Delta{})
	return nil
}

// setSystems replaces the engine's systems. Each script system stays behind the system that it followed.
func setSystems(m *journal.Meta, systems []*journal.System) {
	previous := m.Systems
	m.Systems = slices.Clone(systems)
	at := 0
	for _, sys := range previous {
		if i := m.Index(sys.Name); i >= 0 {
			at = i + 1
		} else if sys.Script != nil {
			m.Systems = slices.Insert(m.Systems, at, sys)
			at++
		}
	}
}

func applySchema(tx *journal.Tx, d *Delta) error {
	for _, name := range d.Drop {
		if t := tx.Table(name); t != nil {
			if err := tx.Drop(t); err != nil {
				return err
			}
		}
	}
	for _, l := range d.Define {
		if err := define(tx, l, cmp.Or(d.Renamed[l.Name], l.Name)); err != nil {
			return err
		}
	}
	return nil
}

// define adds a component, or converts the one called oldName to a new layout.
func define(tx *journal.Tx, l *column.Layout, oldName string) error {
	old := tx.Table(oldName)
	switch {
	case old == nil:
		return tx.Define(l)
	case old.Layout == l:
		return nil
	case old.Resource != l.Resource:
		if err := tx.Drop(old); err != nil {
			return err
		}
		return tx.Define(l)
	}
	to := schema.Field{Type: l.Type, Default: l.Default}
	return tx.Replace(old, l, nil, func(_ schema.Entity, value any) (any, error) {
		converted, _ := to.Migrate(old.Type, value) // The engine sends the values that do not convert.
		return converted, nil
	})
}
