package journal

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Op is a kind of [Change].
type Op string

// The kinds of change.
const (
	OpSpawn   Op = "spawn"   // New has the components
	OpDespawn Op = "despawn" // Old has the components
	OpAdd     Op = "add"
	OpRemove  Op = "remove"
	OpSet     Op = "set"
	OpName    Op = "name"
)

// Change is one difference, as a user reads it.
type Change struct {
	Op       Op
	Entity   schema.Entity // nil for a resource
	Path     string
	Old, New any
}

// Tally counts the entities in which one component changed. The tally with an empty Component
// counts spawns and despawns.
type Tally struct {
	Component               string
	Added, Removed, Changed int
}

// Tallies returns the counts for each component that changed.
func (net Net) Tallies() (tallies []Tally) {
	for i := range net.Patches {
		p := &net.Patches[i]
		if name := p.Old.Layout.Name; len(tallies) == 0 || tallies[len(tallies)-1].Component != name {
			tallies = append(tallies, Tally{Component: name})
		}
		rows := p.Rows.Count()
		added := rows - p.Old.Present.Count()
		removed := rows - p.New.Present.Count()

		tally := &tallies[len(tallies)-1]
		tally.Added += added
		tally.Removed += removed
		tally.Changed += rows - added - removed
	}
	return tallies
}

// Touched counts the entities that changed.
func (net Net) Touched() int {
	e := Entry{Records: []Record{net.Patches}}
	for _, n := range net.NameChanges {
		e.Records = append(e.Records, n)
	}
	return e.Touched()
}

// Changes yields the changes in order of entity, component and field. Name changes come last, and
// are left out for entities that were spawned.
func (net Net) Changes(yield func(Change) bool) {
	byPage := slices.Clone(net.Patches)
	slices.SortStableFunc(byPage, func(a, b Patch) int { return cmp.Compare(a.Old.N, b.Old.N) })
	spawned := map[schema.Entity]bool{}
	for len(byPage) > 0 {
		// byPage[:end] holds the patches of all components for page n.
		var rows column.Mask
		n := byPage[0].Old.N
		end := 0
		for ; end < len(byPage) && byPage[end].Old.N == n; end++ {
			rows.Or(&byPage[end].Rows)
		}
		for slot := range rows.Slots() {
			for _, c := range entityChanges(byPage[:end], slot) {
				if c.Op == OpSpawn && len(net.NameChanges) > 0 {
					spawned[c.Entity] = true
				}
				if !yield(c) {
					return
				}
			}
		}
		byPage = byPage[end:]
	}
	for _, n := range net.NameChanges {
		if spawned[n.Entity] {
			continue
		}
		if !yield(Change{Op: OpName, Entity: n.Entity, Old: nameValue(n.Old), New: nameValue(n.New)}) {
			return
		}
	}
}

func nameValue(name string) any {
	if name == "" {
		return nil
	}
	return name
}

// entityChanges returns the changes to the entity in slot, given all the patches to its page.
func entityChanges(patches Patches, slot int) (changes []Change) {
	e := column.EntityAt(patches[0].Old.N, slot)
	var components *schema.Object // set if the entity was spawned or despawned
	for i := range patches {
		p := &patches[i]
		if !p.Rows.Has(slot) {
			continue
		}
		l := p.Old.Layout
		before := p.Old.Get(slot, column.Whole)
		after := p.New.Get(slot, column.Whole)
		switch {
		case l == backend.Alive && p.New.Has(slot):
			components = &schema.Object{}
			changes = append(changes, Change{Op: OpSpawn, Entity: e, New: components})
		case l == backend.Alive:
			components = &schema.Object{}
			changes = append(changes, Change{Op: OpDespawn, Entity: e, Old: components})
		case components != nil && p.New.Has(slot):
			components.Keys = append(components.Keys, l.Name)
			components.Values = append(components.Values, after)
		case components != nil:
			components.Keys = append(components.Keys, l.Name)
			components.Values = append(components.Values, before)
		case !p.Old.Has(slot):
			changes = append(changes, Change{Op: OpAdd, Entity: e, Path: value.Root(l.Name), New: after})
		case !p.New.Has(slot):
			changes = append(changes, Change{Op: OpRemove, Entity: e, Path: value.Root(l.Name), Old: before})
		default:
			value.Diff(value.Root(l.Name), before, after, func(path string, a, b any) {
				changes = append(changes, Change{Op: OpSet, Entity: e, Path: path, Old: a, New: b})
			})
		}
	}
	return changes
}
