package ark

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// checkRepresentable returns an error if the world has an entity name or a component type that a
// save cannot hold.
func (w *writer) checkRepresentable() error {
	for _, name := range w.tx.AllNames() {
		if w.tx.Alive(w.tx.Named(name)) {
			return fmt.Errorf("%s has no names for entities, such as @%s", w.name, names.Quote(name))
		}
	}
	for _, t := range w.tx.Tables() {
		if !t.Resource && w.types[t.Name] == nil {
			return fmt.Errorf("the game has no type %s, and a save cannot add one", names.Quote(t.Name))
		}
		if !t.Resource && t.Inferred && w.types[t.Name].shape == nil && w.tx.Len(t) > 0 {
			const message = "no entity of the save has %s, so its Go type is unknown; to say what it holds, define %[1]s again"
			return fmt.Errorf(message, names.Quote(t.Name))
		}
		if !t.Inferred {
			w.Warn(names.Quote(t.Name) + " was defined again; " + w.name + " ignores any field that its Go type lacks")
		}
	}
	return nil
}

// checkRelationCount returns an error if e has more relations than an entity of Arche can have.
func (w *writer) checkRelationCount(e schema.Entity, components []*journal.Table) error {
	relations := 0
	for _, t := range components {
		if w.types[t.Name].targetField != "" {
			relations++
		}
	}
	if w.dialect == archeDialect && relations > 1 {
		return fmt.Errorf("%s has %d relations, and Arche allows one", w.tx.Label(e), relations)
	}
	return nil
}
