package journal

import (
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Image is a copy of a world's data and clock, which does not depend on history.
type Image struct {
	Meta Meta
	// tables is keyed by name. The table of living entities has the empty name.
	tables map[string]imageTable
	names  map[string]schema.Entity
	bytes  int
}

type imageTable struct {
	layout *column.Layout
	pages  map[uint64]*column.Page
}

// TakeImage copies the world that tx sees. It leaves out a game's own components unless withExternal is set.
func (tx *Tx) TakeImage(withExternal bool) *Image {
	image := &Image{Meta: tx.Meta, tables: map[string]imageTable{}, names: map[string]schema.Entity{}}
	for _, t := range append([]*Table{tx.Entities()}, tx.Tables()...) {
		if t.External && !withExternal {
			continue
		}
		pages := map[uint64]*column.Page{}
		for _, p := range tx.copyPages(t) {
			pages[p.N] = p
			image.bytes += p.Bytes()
		}
		image.tables[t.Name] = imageTable{t.Layout, pages}
	}
	if !tx.External() {
		for _, name := range tx.AllNames() {
			image.names[name] = tx.Named(name)
			image.bytes += len(name)
		}
	}
	return image
}

// Bytes estimates the memory that the image keeps alive.
func (image *Image) Bytes() int { return image.bytes }

// Entities counts the living entities in the image.
func (image *Image) Entities() (n int) {
	for _, p := range image.tables[backend.Alive.Name].pages {
		n += p.Present.Count()
	}
	return n
}

// Unrestored says what [Tx.RestoreImage] could not bring back.
type Unrestored struct {
	// Spawned counts the entities that are newer than the image and remain. Despawned counts those
	// of the image that stay dead.
	Spawned, Despawned int
	// Components names those that have been dropped, or redefined so that their old values do not fit.
	Components []string
}

// RestoreImage makes the data, the clock and the random state equal to those of an image. Definitions
// stay as they are. In a game's own storage no entity is spawned or despawned, and a component of the
// game's that the image lacks is left alone.
func (tx *Tx) RestoreImage(image *Image) (left Unrestored) {
	alive := image.tables[backend.Alive.Name]
	if tx.External() {
		left.Spawned, left.Despawned = tx.compareEntities(alive)
	} else {
		tx.restoreTable(tx.Entities(), alive.pages, alive)
		tx.restoreNames(image.names)
	}

	for _, t := range tx.Tables() {
		saved, ok := image.tables[t.Name]
		if !ok && t.External {
			continue
		}
		pages, whole := saved.convertedTo(t.Layout)
		if !whole {
			left.Components = append(left.Components, t.Name)
		}
		tx.restoreTable(t, pages, alive)
	}
	for _, name := range slices.Sorted(maps.Keys(image.tables)) {
		if name != backend.Alive.Name && tx.Table(name) == nil {
			left.Components = append(left.Components, name)
		}
	}
	tx.Meta.rewindTo(image.Meta)
	return left
}

// RedefinitionsSince returns the records that lead from an image's tables to those of a world that
// has just restored it. With them, a history that ends at the image leads up to that world.
func (tx *Tx) RedefinitionsSince(image *Image) (records []Record) {
	for _, name := range slices.Sorted(maps.Keys(image.tables)) {
		saved := image.tables[name]
		t := tx.Table(name)
		if name == backend.Alive.Name || (t != nil && t.Layout == saved.layout) {
			continue
		}
		r := &Redefinition{From: saved.layout}
		for _, n := range slices.Sorted(maps.Keys(saved.pages)) {
			r.Old = append(r.Old, saved.pages[n])
		}
		if t != nil {
			r.To = t.Layout
			r.New = tx.copyPages(t)
		}
		records = append(records, r)
	}
	return records
}

// compareEntities counts the entities that only the world has, and those that only the image has.
func (tx *Tx) compareEntities(alive imageTable) (spawned, despawned int) {
	spawned = tx.Len(tx.Entities())
	for n, p := range alive.pages {
		both := p.Present
		both.And(tx.Page(tx.Entities(), n).Rows())
		spawned -= both.Count()
		despawned += p.Present.Count() - both.Count()
	}
	return spawned, despawned
}

// convertedTo returns the table's pages in a layout, and whether every value fitted. The zero
// imageTable gives what a new component or resource starts with.
func (saved imageTable) convertedTo(l *column.Layout) (pages map[uint64]*column.Page, whole bool) {
	if saved.layout == l {
		return saved.pages, true
	}
	pages = map[uint64]*column.Page{}
	set := func(n uint64, slot int, v any) {
		if pages[n] == nil {
			pages[n] = column.NewPage(l, n)
			pages[n].Expand()
		}
		pages[n].Set(slot, column.Whole, v)
	}
	if saved.layout == nil || saved.layout.Resource != l.Resource {
		if l.Resource {
			set(0, 0, l.Initial())
		}
		return pages, saved.layout == nil
	}

	whole = true
	target := schema.Field{Type: l.Type, Default: l.Default}
	for n, p := range saved.pages {
		for slot := range p.Present.Slots() {
			v, loss := target.Migrate(saved.layout.Type, p.Get(slot, column.Whole))
			whole = whole && loss == nil
			set(n, slot, v)
		}
		if pages[n] != nil {
			pages[n].Pack()
		}
	}
	return pages, whole
}

// restoreTable gives t the rows in pages, and no others. In a game's own storage, it changes only the
// entities that are alive both now and in the image.
func (tx *Tx) restoreTable(t *Table, pages map[uint64]*column.Page, alive imageTable) {
	numbers := slices.Collect(maps.Keys(pages))
	for n, ok := tx.Seek(t, 0); ok; n, ok = tx.Seek(t, n+1) {
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)

	for _, n := range slices.Compact(numbers) {
		saved := pages[n]
		if saved == nil {
			saved = column.NewPage(t.Layout, n)
		}
		rows := saved.Diff(tx.Page(t, n))
		if tx.External() && !t.Resource {
			rows.And(alive.pages[n].Rows())
			rows.And(tx.Page(tx.Entities(), n).Rows())
		}
		if t.External && value.MayRefer(t.Type) {
			rows = tx.restoreDanglingRows(t, saved, rows)
		}
		if !rows.Empty() {
			tx.Edit(t, n).Restore(saved, rows)
		}
	}
}

// restoreDanglingRows restores those of the rows that refer to a dead entity, with nil in its place,
// because a game's own component cannot be made to refer to one. It returns the other rows.
func (tx *Tx) restoreDanglingRows(t *Table, saved *column.Page, rows column.Mask) column.Mask {
	others := rows
	for slot := range rows.Slots() {
		dangles := false
		v := withoutEntities(saved.Get(slot, column.Whole), func(e schema.Entity) bool {
			dangles = dangles || !tx.Alive(e)
			return !tx.Alive(e)
		})
		if dangles {
			tx.Set(t, column.EntityAt(saved.N, slot), column.Whole, v)
			others.Remove(slot)
		}
	}
	return others
}

func (tx *Tx) restoreNames(saved map[string]schema.Entity) {
	for _, name := range tx.AllNames() {
		if e := tx.Named(name); saved[name] != e {
			tx.rename(e, "")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		tx.rename(saved[name], name)
	}
}
