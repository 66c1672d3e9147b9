package engine

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// selection names some of an engine's tables. Unless it is empty, it includes being alive.
type selection struct {
	names []string
	all   bool
}

var everything = selection{all: true}

func (s selection) isEmpty() bool { return !s.all && len(s.names) == 0 }

func (s selection) has(l *column.Layout) bool {
	return s.all || slices.Contains(s.names, l.Name) || (l == backend.Alive && !s.isEmpty())
}

// recorded returns the tables that need a history while the game runs freely.
func (d *Driver) recorded() selection {
	names, all := d.scheduler.Recorded()
	if name := d.store.nameComponent; name != nil && d.stepper != nil && len(names) > 0 {
		// Breakpoints and watches name entities while the game runs, when nothing can be pulled.
		names = append(slices.Clip(names), name.Name)
	}
	return selection{names: names, all: all || d.world.Capabilities().Can(capability.FullHistory)}
}

// tracking is the set of an engine's tables that every pull and every system run keeps up to date.
// Only they have a history, because history must have no gaps. Any other table is pulled when a
// command reads it.
type tracking struct {
	// tables uses a shadow for its rules about history. It holds no pages, since the mirror has them.
	tables journal.Shadow
	// all is set if new tables are tracked too.
	all bool
	// since holds the tick from which each table has been tracked, by the clock of world.
	since map[*column.Layout]int64
	world *core.World
}

func (t *tracking) has(l *column.Layout) bool { return t.tables[l] != nil }

func (t *tracking) add(l *column.Layout) {
	if journal.IsExternal(l) && !t.has(l) {
		t.tables[l] = map[uint64]*column.Page{}
		t.since[l] = t.world.Clock().TickUnderWay()
	}
}

// noteDefined tracks a new table if all are tracked, or if it replaces one that is.
func (t *tracking) noteDefined(l *column.Layout) {
	sameName := func(other *column.Layout) bool { return other.Name == l.Name }
	if t.all || slices.ContainsFunc(t.tables.Layouts(), sameName) {
		t.add(l)
	}
}

// start tracks the wanted ones among the layouts, which must be up to date.
func (t *tracking) start(wanted selection, layouts []*column.Layout) {
	t.all = t.all || wanted.all
	for _, l := range append(layouts, backend.Alive) {
		if wanted.has(l) {
			t.add(l)
		}
	}
}

// retain stops tracking all but the wanted tables, and removes the others from history.
func (t *tracking) retain(wanted selection, mirror *store) {
	t.all = t.all && wanted.all
	unwanted := func(l *column.Layout) bool { return !wanted.has(l) }
	t.tables.Retain(slices.DeleteFunc(t.tables.Layouts(), unwanted), t.world.History(), mirror.mirroredPage)
}

// covers reports whether the wanted ones among the layouts are all tracked.
func (t *tracking) covers(wanted selection, layouts []*column.Layout) bool {
	return !slices.ContainsFunc(append(layouts, backend.Alive), func(l *column.Layout) bool {
		return journal.IsExternal(l) && wanted.has(l) && !t.has(l)
	})
}

// coverage says how much of a system run the tracked tables show.
func (t *tracking) coverage(layouts []*column.Layout) journal.Coverage {
	switch {
	case len(t.tables) == 0:
		return journal.CoversNone
	case t.covers(everything, layouts):
		return journal.CoversAll
	}
	return journal.CoversSome
}

// subscription returns the subscription to the tracked tables and those in extra.
func (t *tracking) subscription(extra selection) Subscription {
	sub := Subscription{Structure: t.has(backend.Alive), All: t.all || extra.all}
	if sub.All {
		return sub
	}
	names := slices.Clone(extra.names)
	for l := range t.tables {
		names = append(names, l.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name != backend.Alive.Name {
			sub.Components = append(sub.Components, Component{Name: name})
		}
	}
	return sub
}

// RecordedFrom implements [core.PartialRecorder].
func (c *control) RecordedFrom(l *column.Layout) (tick int64, ok bool) {
	return c.history.since[l], c.history.has(l)
}

// mirroredPage returns page n of a table as it was last pulled, or nil.
func (s *store) mirroredPage(l *column.Layout, n uint64) *column.Page {
	if l == backend.Alive {
		return s.entities.rows.Page(n)
	}
	if t := s.tableOf(l); t != nil && t.layout == l {
		return t.rows.Page(n)
	}
	return nil
}
