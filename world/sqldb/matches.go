package sqldb

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// matches is the result of a search. Reading goes on with those entities, which
// may be few and far apart, so it is spared loading the whole of their pages.
type matches struct {
	pages map[uint64]*pageMatches
	// The values that came with each match: how many, where those of a table lie, and their total.
	width int
	at    map[*table]span
	total int
}

// span is the place of a table's first field in a row, and of its key, or -1 if every match has the table.
type span struct {
	portion
	first, key int
}

type pageMatches struct {
	rows column.Mask
	// The matches whose values were kept, and those values, row after row.
	entities []schema.Entity
	values   []any
	parts    map[partKey]*column.Page
}

// partKey tells a page of the values that came with the matches, which may lack fields, from one read afterwards.
type partKey struct {
	table   *table
	fetched bool
}

func (m *matches) add(e schema.Entity, row []any) {
	n, slot := column.Locate(e)
	p := m.pages[n]
	if p == nil {
		const room = 16 // spares the commonest regrowing
		p = &pageMatches{entities: make([]schema.Entity, 0, room), values: make([]any, 0, room*min(len(row), room))}
		m.pages[n] = p
	}
	p.rows.Add(slot)
	m.total += 1 + len(row)
	if m.total <= maxFetched {
		p.entities, p.values = append(p.entities, e), append(p.values, row...)
	}
}

// Part implements [backend.Sparse].
func (t *table) Part(n uint64, rows column.Mask, field int) *column.Page {
	return t.part(t.s.matches, n, rows, field)
}

func (t *table) part(m *matches, n uint64, rows column.Mask, field int) *column.Page {
	if m == nil || m.pages[n] == nil || t.s.state != reading {
		return t.Page(n)
	}
	found := m.pages[n]
	rows.AndNot(&found.rows)
	if !rows.Empty() {
		return t.Page(n)
	}
	at, fetched := m.at[t]
	key := partKey{t, fetched && at.has(field)}
	p, known := found.parts[key]
	if known {
		return p
	}
	switch count := found.rows.Count(); {
	case t.pages[n].Value() != nil || t.absent[n] || count > len(found.entities):
		return t.Page(n)
	case t == t.s.entities:
		p = column.NewPage(t.layout, n)
		p.Expand()
		p.Present = found.rows
	case key.fetched:
		for i, e := range found.entities {
			if row := found.values[i*m.width:]; at.key < 0 || row[at.key] != nil {
				t.s.must(at.take(&p, e, row[at.first:][:len(at.columns)]))
			}
		}
	case count > batchSizes[0]:
		return t.Page(n)
	default:
		p = t.loadRows(found.entities)
	}
	if p != nil {
		p.Pack()
	}
	if found.parts == nil {
		found.parts = map[partKey]*column.Page{}
	}
	found.parts[key] = p
	return p
}

// loadRows reads a few entities of one page.
func (t *table) loadRows(entities []schema.Entity) *column.Page {
	size := 1
	for size < len(entities) {
		size *= 2
	}
	keys := slices.Repeat([]any{int64(entities[0])}, size)
	for i, e := range entities {
		keys[i] = int64(e)
	}
	return t.read("entity IN ("+repeat("?", size)+")", keys...)
}
