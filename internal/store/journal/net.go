package journal

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Net is the combined effect of some entries, with old and new values. It leaves
// out components that have since been redefined.
type Net struct {
	Patches     Patches
	NameChanges []NameChange
}

// Net returns the effect of the entries from index i up to j.
func (h *History) Net(tx *Tx, i, j int) Net { return tx.net(h.entries[i:j], h.entries[j:]) }

// Net returns the effect of e, the entry just committed.
func (tx *Tx) Net(e *Entry) Net {
	if patches, ok := e.captured(); ok {
		return Net{Patches: patches} // a foreign game has moved on since
	}
	return tx.net([]*Entry{e}, nil)
}

// captured returns the patches of an entry that has nothing else, if they have their new values.
func (e *Entry) captured() (Patches, bool) {
	if len(e.Records) != 1 {
		return nil, false
	}
	patches, ok := e.Records[0].(Patches)
	return patches, ok && len(patches) > 0 && patches[0].New != nil
}

// net works back from the present, through later, to the states on both sides of entries.
func (tx *Tx) net(entries, later []*Entry) (net Net) {
	pages := map[pageKey]*column.Page{}
	named := map[schema.Entity]NameChange{}
	for _, e := range entries {
		for p := range e.Patches() {
			key := pageKey{p.Old.Layout, p.Old.N}
			if t := tx.store.current(key.layout); t != nil && pages[key] == nil {
				pages[key] = t.scratchPage(key.n)
			}
		}
		for _, r := range e.Records {
			if n, ok := r.(NameChange); ok {
				if first, seen := named[n.Entity]; seen {
					n.Old = first.Old
				}
				named[n.Entity] = n
			}
		}
	}
	takeBack(pages, later)
	after := make(map[pageKey]*column.Page, len(pages))
	for key, p := range pages {
		after[key] = p.Copy(&p.Present)
	}
	takeBack(pages, entries)
	for key, before := range pages {
		if rows := before.Diff(after[key]); !rows.Empty() {
			net.Patches = append(net.Patches, Patch{rows, before.Copy(&rows), after[key].Subset(&rows)})
		}
		before.Pack() // for its vectors to be used again
	}
	net.Patches.sorted()
	for _, e := range slices.Sorted(maps.Keys(named)) {
		if n := named[e]; n.Old != n.New {
			net.NameChanges = append(net.NameChanges, n)
		}
	}
	return net
}

func takeBack(pages map[pageKey]*column.Page, entries []*Entry) {
	for _, e := range slices.Backward(entries) {
		for _, r := range slices.Backward(e.Records) {
			patches, _ := r.(Patches)
			for i := range patches {
				if page := pages[pageKey{patches[i].Old.Layout, patches[i].Old.N}]; page != nil {
					page.Restore(patches[i].Old, patches[i].Rows)
				}
			}
		}
	}
}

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

// Tally counts the entities in which one component changed. With no component,
// it counts spawns and despawns.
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
		t, rows := &tallies[len(tallies)-1], p.Rows.Count()
		added, removed := rows-p.Old.Present.Count(), rows-p.New.Present.Count()
		t.Added, t.Removed, t.Changed = t.Added+added, t.Removed+removed, t.Changed+rows-added-removed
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

// Changes yields the changes by entity, component and field, with names last.
func (net Net) Changes(yield func(Change) bool) {
	byPage := slices.Clone(net.Patches)
	slices.SortStableFunc(byPage, func(a, b Patch) int { return cmp.Compare(a.Old.N, b.Old.N) })
	spawned := map[schema.Entity]bool{}
	for len(byPage) > 0 {
		var rows column.Mask
		n, end := byPage[0].Old.N, 0
		for ; end < len(byPage) && byPage[end].Old.N == n; end++ {
			rows.Or(&byPage[end].Rows)
		}
		for slot := range rows.Slots() {
			for _, c := range changesAt(byPage[:end], slot) {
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
		if !spawned[n.Entity] && !yield(Change{Op: OpName, Entity: n.Entity, Old: nameValue(n.Old), New: nameValue(n.New)}) {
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

// changesAt describes one entity, given the patches of its page.
func changesAt(patches Patches, slot int) (changes []Change) {
	e := column.EntityAt(patches[0].Old.N, slot)
	var whole *schema.Object // the components of an entity that came or went
	for i := range patches {
		p := &patches[i]
		if !p.Rows.Has(slot) {
			continue
		}
		l, before, after := p.Old.Layout, p.Old.Get(slot, column.Whole), p.New.Get(slot, column.Whole)
		switch {
		case l == backend.Alive && p.New.Has(slot):
			whole = &schema.Object{}
			changes = append(changes, Change{Op: OpSpawn, Entity: e, New: whole})
		case l == backend.Alive:
			whole = &schema.Object{}
			changes = append(changes, Change{Op: OpDespawn, Entity: e, Old: whole})
		case whole != nil && p.New.Has(slot):
			whole.Keys, whole.Values = append(whole.Keys, l.Name), append(whole.Values, after)
		case whole != nil:
			whole.Keys, whole.Values = append(whole.Keys, l.Name), append(whole.Values, before)
		case !p.Old.Has(slot):
			changes = append(changes, Change{OpAdd, e, value.Root(l.Name), nil, after})
		case !p.New.Has(slot):
			changes = append(changes, Change{OpRemove, e, value.Root(l.Name), before, nil})
		default:
			value.Diff(value.Root(l.Name), before, after, func(path string, a, b any) {
				changes = append(changes, Change{OpSet, e, path, a, b})
			})
		}
	}
	return changes
}
