package external

import (
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// An entity can get its name from a user or from the game, and the user's name takes precedence.
// The game may give many entities the same name. The first entity that is seen with a name becomes
// its holder, for as long as that entity lives and the game does not rename it.

// maxNameHolders limits how many names are remembered, for a game that keeps making new ones.
const maxNameHolders = 1 << 20

// gameName returns the name that the game gives e. It returns "" if a user has named e.
func (b *Backend) gameName(e schema.Entity) string {
	cache := b.ensureCache()
	n, slot := column.Locate(e)
	if cache.rowsOf(n) == nil || b.local.Name(e) != "" {
		return ""
	}

	names, cached := cache.names[n]
	if !cached {
		names, cached = b.readSingleName(cache, e)
	}
	if !cached {
		b.yieldIfDue()
		var err error
		names, err = b.game.Names(b.ctx, cache.rowsOf(n))
		must(err)
		cache.names[n] = names
	}
	return strings.ToValidUTF8(names[slot], "\uFFFD")
}

// Name implements [backend.Names].
func (b *Backend) Name(e schema.Entity) string {
	name := b.gameName(e)
	if last := b.heldNames[e]; name == "" && b.nameHolders[last] == e && !b.isAlive(e) {
		name = last // A dead entity keeps its last name.
	}
	if userName := b.local.Name(e); userName != "" {
		return userName
	}
	if name == "" || b.local.Named(name) != 0 {
		return ""
	}
	if holder := b.nameHolders[name]; holder != e && b.gameName(holder) == name {
		return ""
	}
	b.assignName(name, e)
	return name
}

// assignName makes e the holder of one of the game's names.
func (b *Backend) assignName(name string, e schema.Entity) {
	if len(b.nameHolders) > maxNameHolders {
		clear(b.nameHolders)
		clear(b.heldNames)
	}
	delete(b.heldNames, b.nameHolders[name])
	b.nameHolders[name] = e
	b.heldNames[e] = name
}

// Named implements [backend.Names].
func (b *Backend) Named(name string) schema.Entity {
	if e := b.local.Named(name); e != 0 || name == "" {
		return e
	}
	holder := b.nameHolders[name]
	if b.gameName(holder) == name {
		return holder
	}
	for e := range b.livingEntities {
		if b.gameName(e) == name {
			b.assignName(name, e)
			return e
		}
	}
	if b.isAlive(holder) {
		return 0 // The holder is alive, so it has been renamed.
	}
	return holder
}

// livingEntities yields the entities that this transaction spawned, and then those that were listed.
func (b *Backend) livingEntities(yield func(schema.Entity) bool) {
	for _, e := range b.spawned {
		if !yield(e) {
			return
		}
	}
	for n, rows := range b.ensureCache().rows {
		if rows == nil {
			continue
		}
		for slot := range rows.Mask.Slots() {
			if !yield(column.EntityAt(uint64(n), slot)) {
				return
			}
		}
	}
}

// SetName implements [backend.Names].
func (b *Backend) SetName(e schema.Entity, name string) {
	if name == "" && !b.isAlive(e) {
		delete(b.heldNames, e)
	}
	b.local.SetName(e, "")
	if name != "" && b.Name(e) != name {
		b.local.SetName(e, name)
	}
}

// AllNames implements [backend.Names].
func (b *Backend) AllNames() []string {
	all := map[string]bool{}
	for e := range b.livingEntities {
		all[b.gameName(e)] = true
	}
	for _, name := range b.local.AllNames() {
		all[name] = true
	}
	delete(all, "")
	return slices.Sorted(maps.Keys(all))
}
