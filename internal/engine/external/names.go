package external

import (
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// A user's name for an entity comes before the game's. The game may give many
// entities one name: the first that is seen with it holds it, while it lives and keeps it.

// maxHolders bounds the names remembered, in a game that keeps making new ones.
const maxHolders = 1 << 20

// gameName returns the name that the game gives e, unless a user has given it another.
func (b *Backend) gameName(e schema.Entity) string {
	s := b.look()
	n, slot := column.Locate(e)
	if t, ok := b.role(nameRole); ok && e != 0 && b.own.Name(e) == "" {
		name, _ := t.Page(n).Get(slot, column.Whole).(string)
		return name
	}
	if s.rowsOf(n) == nil || b.own.Name(e) != "" || b.source == nil {
		return ""
	}
	names, read := s.names[n]
	if !read {
		b.breathe()
		var err error
		names, err = b.source.Names(b.ctx, s.rowsOf(n))
		must(err)
		s.names[n] = names
	}
	return strings.ToValidUTF8(names[slot], "\uFFFD")
}

// Name implements [backend.Names].
func (b *Backend) Name(e schema.Entity) string {
	name := b.gameName(e)
	if last := b.held[e]; name == "" && b.holders[last] == e && !b.staged(e) {
		name = last // it keeps its name in death
	}
	if own := b.own.Name(e); own != "" || name == "" || b.own.Named(name) != 0 {
		return own
	}
	if holder := b.holders[name]; holder != e && b.gameName(holder) == name {
		return ""
	}
	b.hold(name, e)
	return name
}

func (b *Backend) hold(name string, e schema.Entity) {
	if len(b.holders) > maxHolders {
		clear(b.holders)
		clear(b.held)
	}
	delete(b.held, b.holders[name])
	b.holders[name], b.held[e] = e, name
}

// Named implements [backend.Names].
func (b *Backend) Named(name string) schema.Entity {
	if e := b.own.Named(name); e != 0 || name == "" {
		return e
	}
	holder := b.holders[name]
	if b.gameName(holder) == name {
		return holder
	}
	for e := range b.living {
		if b.gameName(e) == name {
			b.hold(name, e)
			return e
		}
	}
	if b.staged(holder) {
		return 0 // it has another name now
	}
	return holder
}

func (b *Backend) living(yield func(schema.Entity) bool) {
	for _, e := range b.born {
		if !yield(e) {
			return
		}
	}
	for n, rows := range b.look().rows {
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
	if name == "" && !b.staged(e) {
		delete(b.held, e)
	}
	b.own.SetName(e, "")
	if name != "" && b.Name(e) != name {
		b.own.SetName(e, name)
	}
}

// AllNames implements [backend.Names].
func (b *Backend) AllNames() []string {
	all := map[string]bool{}
	for e := range b.living {
		all[b.gameName(e)] = true
	}
	for _, name := range b.own.AllNames() {
		all[name] = true
	}
	delete(all, "")
	return slices.Sorted(maps.Keys(all))
}
