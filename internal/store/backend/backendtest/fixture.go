package backendtest

import (
	"maps"
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

var integer = &schema.Type{Kind: schema.KindInt, Bits: 64}

// fixture applies each edit to a backend and to a simple model, so that the two can be compared.
// Tests refer to entities by number. The number is also the entity's handle, unless the backend is
// external.
type fixture struct {
	*testing.T
	backend backend.Backend
	// external is the same backend if it is external, and otherwise nil.
	external backend.External
	// gameTables names the tables that belong to the game.
	gameTables []string
	// handles maps the number of each living entity to its handle.
	handles map[int]schema.Entity
	alive   *table
	tables  []*table
}

// table is a backend's table together with the values that it should hold.
type table struct {
	backend.Table
	layout *column.Layout
	want   map[schema.Entity]any
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// commit runs fn in a transaction.
func (f *fixture) commit(fn func()) {
	f.Helper()
	if f.external != nil {
		f.external.Invalidate() // Check the game's data, not the backend's cache.
	}
	f.must(f.backend.Begin(f.Context()))
	if f.alive == nil {
		f.alive = &table{f.backend.Entities(), backend.Alive, map[schema.Entity]any{}}
	}
	fn()
	f.must(f.backend.Commit())
}

func (f *fixture) create(l *column.Layout) *table {
	t := &table{layout: l, want: map[schema.Entity]any{}}
	f.commit(func() {
		if slices.Contains(f.gameTables, l.Name) {
			gameLayouts := f.external.Layouts()
			i := slices.IndexFunc(gameLayouts, func(other *column.Layout) bool { return other.Name == l.Name })
			if i < 0 || !gameLayouts[i].External {
				f.Fatalf("the game has no %s of its own", l.Name)
			}
			t.layout = gameLayouts[i]
		}
		t.Table = f.backend.Create(t.layout)
	})
	f.tables = append(f.tables, t)
	return t
}

func (f *fixture) intTable(name string) *table {
	return f.create(column.NewLayout(&schema.Component{Name: name, Type: integer}))
}

// entity returns the entity with the given number, and spawns it if necessary.
func (f *fixture) entity(number int) schema.Entity {
	if f.handles[number] == 0 {
		e := schema.Entity(number)
		if f.external != nil {
			e = f.external.Spawn()
		}
		f.handles[number] = e
		f.alive.put(e, &schema.Object{})
	}
	return f.handles[number]
}

func (f *fixture) set(t *table, number int, v any) { t.put(f.entity(number), v) }

func (f *fixture) despawn(number int) {
	e := f.handles[number]
	delete(f.handles, number)
	for _, t := range f.tables {
		t.remove(e)
	}
	f.alive.remove(e)
}

func (t *table) has(e schema.Entity) bool { return t.want[e] != nil }

func (t *table) put(e schema.Entity, v any) {
	n, slot := column.Locate(e)
	t.Edit(n).Set(slot, column.Whole, v)
	t.want[e] = v
}

func (t *table) remove(e schema.Entity) {
	n, slot := column.Locate(e)
	if t.has(e) {
		t.Edit(n).Present.Remove(slot)
		delete(t.want, e)
	}
}

// verify compares backend and model in a transaction of its own.
func (f *fixture) verify() {
	f.Helper()
	f.commit(func() {
		f.check()
		f.checkScan(nil, nil, nil)
	})
}

// check compares every table with its model, inside the current transaction.
func (f *fixture) check() {
	f.Helper()
	for _, t := range append([]*table{f.alive}, f.tables...) {
		rows := 0
		for page := t.Seek(0); page != nil; page = t.Seek(page.N + 1) {
			if *t.Page(page.N).Rows() != page.Present {
				f.Fatalf("table %q: Page and Seek disagree on page %d", t.layout.Name, page.N)
			}
			for slot := range page.Present.Slots() {
				rows++
				f.checkValue(t, page, column.EntityAt(page.N, slot))
			}
		}
		if rows != len(t.want) || t.Len() != rows {
			f.Fatalf("table %q: Seek finds %d rows and Len is %d, want %d", t.layout.Name, rows, t.Len(), len(t.want))
		}
		if t.Page(1<<20) != nil {
			f.Fatalf("table %q has a page that nothing was put in", t.layout.Name)
		}
	}
}

func (f *fixture) checkValue(t *table, page *column.Page, e schema.Entity) {
	_, slot := column.Locate(e)
	if got := page.Get(slot, column.Whole); !schema.Equal(got, t.want[e]) {
		f.Fatalf("table %q, entity %d: got %s, want %s", t.layout.Name, e, schema.Format(got), schema.Format(t.want[e]))
	}
}

// checkScan compares the result of a scan with what the model predicts.
func (f *fixture) checkScan(all, anyOf, read []*table) {
	f.Helper()
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(f.alive.want)), func(e schema.Entity) bool {
		hasAll := !slices.ContainsFunc(all, func(t *table) bool { return !t.has(e) })
		hasAny := len(anyOf) == 0 || slices.ContainsFunc(anyOf, func(t *table) bool { return t.has(e) })
		return !hasAll || !hasAny
	})
	var got []schema.Entity
	scan := backend.Scan{All: unwrap(all), Any: unwrap(anyOf), Read: unwrap(read)}
	f.must(f.backend.Scan(scan, func(b *backend.Batch) error {
		for slot := range b.Rows.Slots() {
			e := column.EntityAt(b.N, slot)
			got = append(got, e)
			for i, t := range read {
				f.checkValue(t, b.Pages[i], e)
			}
		}
		return nil
	}))
	if !slices.Equal(got, want) {
		f.Fatalf("a scan of all of %d tables and any of %d gave the wrong entities or order: %d, want %d",
			len(all), len(anyOf), len(got), len(want))
	}
}

func unwrap(tables []*table) (out []backend.Table) {
	for _, t := range tables {
		out = append(out, t.Table)
	}
	return out
}
