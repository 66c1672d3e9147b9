package engine

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// maxNameHolders limits how many names are remembered, for a game that keeps making new ones.
const maxNameHolders = 1 << 20

// componentNames implements [backend.Names] for an engine with a [Description.NameComponent].
//
// The game may give many entities the same name. The first entity that is seen with a name becomes
// its holder, for as long as that entity lives and keeps the name. A name that the component cannot
// hold, such as a dead entity's, is kept in the mirror and takes precedence.
type componentNames struct {
	store *store
	// holders maps each of the game's names to its holder, and held is its inverse.
	holders map[string]schema.Entity
	held    map[schema.Entity]string
}

func newComponentNames(s *store) *componentNames {
	return &componentNames{store: s, holders: map[string]schema.Entity{}, held: map[schema.Entity]string{}}
}

// gameName returns the value of e's name component. It returns "" if the mirror has a name for e.
func (c *componentNames) gameName(e schema.Entity) string {
	t := c.store.tableOf(c.store.nameComponent)
	if t == nil || e == 0 || c.store.data.Name(e) != "" {
		return ""
	}
	n, slot := column.Locate(e)
	name, _ := t.Page(n).Get(slot, column.Whole).(string)
	return name
}

func (c *componentNames) Name(e schema.Entity) string {
	mirrored := c.store.data
	name := c.gameName(e)
	if last := c.held[e]; name == "" && c.holders[last] == e && !c.store.isAlive(e) {
		name = last // A dead entity keeps its last name.
	}
	if own := mirrored.Name(e); own != "" {
		return own
	}
	if name == "" || mirrored.Named(name) != 0 {
		return ""
	}
	if holder := c.holders[name]; holder != e && c.gameName(holder) == name {
		return ""
	}
	c.assign(name, e)
	return name
}

// assign makes e the holder of one of the game's names.
func (c *componentNames) assign(name string, e schema.Entity) {
	if len(c.holders) > maxNameHolders {
		clear(c.holders)
		clear(c.held)
	}
	delete(c.held, c.holders[name])
	c.holders[name] = e
	c.held[e] = name
}

func (c *componentNames) Named(name string) schema.Entity {
	if e := c.store.data.Named(name); e != 0 || name == "" {
		return e
	}
	holder := c.holders[name]
	if c.gameName(holder) == name {
		return holder
	}
	for e := range c.store.livingEntities {
		if c.gameName(e) == name {
			c.assign(name, e)
			return e
		}
	}
	if c.store.isAlive(holder) {
		return 0 // The holder is alive, so it has been renamed.
	}
	return holder
}

func (c *componentNames) SetName(e schema.Entity, name string) {
	if name == "" && !c.store.isAlive(e) {
		delete(c.held, e)
	}
	c.store.data.SetName(e, "")
	if name != "" && c.Name(e) != name {
		c.store.data.SetName(e, name)
	}
}

func (c *componentNames) AllNames() []string {
	all := map[string]bool{}
	for e := range c.store.livingEntities {
		all[c.gameName(e)] = true
	}
	for _, name := range c.store.data.AllNames() {
		all[name] = true
	}
	delete(all, "")
	return slices.Sorted(maps.Keys(all))
}

// NameComponent implements [backend.External].
func (s *store) NameComponent() *column.Layout {
	if s.tableOf(s.nameComponent) == nil {
		return nil
	}
	return s.nameComponent
}

// isAlive reports whether e is alive, counting the edits of the current transaction.
func (s *store) isAlive(e schema.Entity) bool {
	n, slot := column.Locate(e)
	return s.entities.rows.Page(n).Has(slot)
}

// livingEntities yields the entities that are alive, counting the edits of the current transaction.
func (s *store) livingEntities(yield func(schema.Entity) bool) {
	living := s.entities.rows
	for p := living.Seek(0); p != nil; p = living.Seek(p.N + 1) {
		for slot := range p.Present.Slots() {
			if !yield(column.EntityAt(p.N, slot)) {
				return
			}
		}
	}
}
