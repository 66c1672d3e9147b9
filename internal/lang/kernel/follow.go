package kernel

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// This file has the kernels that read other pages than the current one, by following references.

// maxDirectory bounds the page numbers that a directory caches.
const maxDirectory = 1 << 16

// directory caches the pages of one component during a scan, by page number.
type directory struct {
	entries []directoryEntry
	other   directoryEntry // the last page whose number was too large for entries
}

// directoryEntry holds what a lookup needs of one page, so that it seldom has to read the page's
// header.
type directoryEntry struct {
	present *column.Mask   // nil if the page has not been looked up
	dense   unsafe.Pointer // the values of the part, if the page is dense
	page    *column.Page
}

// load looks up the page with the given number. part may be nil.
func (d *directory) load(number uint64, pages func(uint64) *column.Page, part *column.Part) *directoryEntry {
	entry := &d.other
	if number < maxDirectory {
		if missing := int(number) + 1 - len(d.entries); missing > 0 {
			d.entries = append(d.entries, make([]directoryEntry, missing)...)
		}
		entry = &d.entries[number]
	}
	page := pages(number)
	*entry = directoryEntry{present: page.Rows(), page: page}
	if page != nil && page.Dense() && part != nil && part.Kind != reflect.Invalid {
		entry.dense = page.Strided(part).Base
	}
	return entry
}

// cached returns the entry of a page that has been looked up, or nil.
func (d *directory) cached(number uint64) *directoryEntry {
	if number < uint64(len(d.entries)) && d.entries[number].present != nil {
		return &d.entries[number]
	}
	return nil
}

func (d *directory) reset() {
	clear(d.entries)
	*d = directory{entries: d.entries[:0]}
}

func entityAt(v *Vector, slot uint16) schema.Entity {
	return schema.Entity(*column.At[int64](v.Strided, slot) ^ math.MinInt64)
}

// evalEntities evaluates the first argument of n, and returns it with its rows that are not nil. It
// declines values that are not entities.
func (m *Machine) evalEntities(n *node, rows *column.Mask) (v *Vector, known *column.Mask) {
	v = m.eval(n.args[0], rows)
	if v == nil || (v.Kind != Entity && v.Kind != Nil) {
		return nil, nil
	}
	known = m.copyMask(rows)
	known.And(&v.Known)
	return v, known
}

// rowsWith returns those of the rows whose entity in v has a value in the given pages.
func (m *Machine) rowsWith(d *directory, pages func(uint64) *column.Page, part *column.Part, v *Vector, rows *column.Mask) *column.Mask {
	found := m.copyMask(&allNil.Known)
	for _, slot := range m.List(rows) {
		number, at := column.Locate(entityAt(v, slot))
		entry := d.cached(number)
		if entry == nil {
			entry = d.load(number, pages, part)
		}
		found[slot>>6&15] |= (entry.present[at>>6&15] >> (at & 63) & 1) << (slot & 63)
	}
	return found
}

// follow reads a part of a component of other entities.
func follow(m *Machine, n *node, rows *column.Mask) *Vector {
	v, known := m.evalEntities(n, rows)
	pages := n.World.Pages(n.Component)
	if v == nil || pages == nil {
		return nil
	}
	part := n.part
	d := &m.cacheOf(n).directory
	known = m.rowsWith(d, pages, part, v, known)
	if known.Empty() {
		return allNil
	}
	if part.Kind == reflect.Invalid { // the part is not stored as a plain Go scalar
		return m.collect(known, func(slot int) (any, error) {
			number, at := column.Locate(entityAt(v, uint16(slot)))
			return pages(number).GetPart(at, part), nil
		})
	}

	// The values are seldom in the CPU cache. Finding all the addresses first lets the processor
	// load many of the values at once.
	slots := m.List(known)
	addresses := m.addresses[:len(slots)]
	for i, slot := range slots {
		number, at := column.Locate(entityAt(v, slot))
		if entry := d.cached(number); entry != nil && entry.dense != nil {
			addresses[i] = unsafe.Add(entry.dense, uintptr(at)*part.Stride())
		} else {
			addresses[i] = pages(number).Address(at, part)
		}
	}
	return m.decode(part, m.loadAll(part, addresses, slots), slots, known)
}

// loadAll copies the value at each address into the corresponding slot of a new column.
func (m *Machine) loadAll(part *column.Part, addresses []unsafe.Pointer, slots []uint16) column.Strided {
	if part.Kind == reflect.String {
		return loadEach[string](m.newVector(String, &allRows), addresses, slots)
	}
	out := m.newVector(Int, &allRows)
	switch part.Size() {
	case 1:
		return loadEach[uint8](out, addresses, slots)
	case 2:
		return loadEach[uint16](out, addresses, slots)
	case 4:
		return loadEach[uint32](out, addresses, slots)
	}
	return loadEach[uint64](out, addresses, slots)
}

func loadEach[T any](out *Vector, addresses []unsafe.Pointer, slots []uint16) column.Strided {
	into := out.Strided
	for i, slot := range slots {
		*column.At[T](into, slot) = *(*T)(addresses[i])
	}
	return into
}

// followHas tests whether other entities have a component. The result is nil for a dead entity.
func followHas(m *Machine, n *node, rows *column.Mask) *Vector {
	v, known := m.evalEntities(n, rows)
	pages := n.World.Pages(n.Component)
	if v == nil || pages == nil {
		return nil
	}
	cache := m.cacheOf(n)
	out := m.newVector(Bool, m.rowsWith(&cache.living, n.World.Living, nil, v, known))
	out.True = *m.rowsWith(&cache.directory, pages, nil, v, &out.Known)
	return out
}

// alive tests whether entities exist. The result is false for nil.
func alive(m *Machine, n *node, rows *column.Mask) *Vector {
	v, known := m.evalEntities(n, rows)
	if v == nil {
		return nil
	}
	out := m.newVector(Bool, rows)
	out.True = *m.rowsWith(&m.cacheOf(n).living, n.World.Living, nil, v, known)
	return out
}

// entityName gives the names of entities, and nil for those that have none.
func entityName(m *Machine, n *node, rows *column.Mask) *Vector {
	named := m.copyMask(rows)
	if n.args[0].isSelf() {
		named.And(n.World.NamedRows(m.pageNumber))
	}
	v, named := m.evalEntities(n, named)
	if v == nil {
		return nil
	}
	out := m.newVector(String, named)
	for _, slot := range m.List(named) {
		name := n.World.Name(entityAt(v, slot))
		*column.At[string](out.Strided, slot) = name
		out.Known[slot>>6] &^= bit(name == "") << (slot & 63)
	}
	return out
}

// entityID gives the numbers in the ids of entities, in a world whose ids are its handles.
func entityID(m *Machine, n *node, rows *column.Mask) *Vector {
	if n.args[0].isSelf() {
		return m.countFrom(Int, int64(column.EntityAt(m.pageNumber, 0)), rows)
	}
	v, known := m.evalEntities(n, rows)
	if v == nil {
		return nil
	}
	out := m.newVector(Int, known)
	for _, slot := range m.List(known) {
		// The top bit only marks an entity that was rewound away.
		*column.At[int64](out.Strided, slot) = *column.At[int64](v.Strided, slot) & math.MaxInt64
	}
	return out
}
