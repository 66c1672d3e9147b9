package sqldb

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxPrefetchedValues bounds the values that are kept with the matches of one search. The
	// values of later matches are read by page.
	maxPrefetchedValues = 1 << 21
	// noKey is the keyOffset of a table that every match has a row in.
	noKey = -1
)

// matches is the result of a search, with the values that were prefetched for it. The caller
// reads the matching entities next. They may be few and far apart, so the prefetched values save
// loading a whole page for each.
type matches struct {
	pages     map[uint64]*pageMatches
	rowWidth  int                // the number of prefetched values for each match
	spans     map[*table]rowSpan // where each prefetched table's values are in a row
	numValues int                // the number of values seen so far, including entity keys
}

// rowSpan locates one table's columns in a prefetched row.
type rowSpan struct {
	projection
	offset    int // the position of the first column
	keyOffset int // the position of the key, which is NULL if the entity lacks the component; or noKey
}

// pageMatches holds the matches that belong to one page.
type pageMatches struct {
	rows     column.Mask
	entities []schema.Entity // the matches whose values were kept
	values   []any           // their values, one row after another
	partials map[partialKey]*column.Page
}

// partialKey identifies a cached page that holds only the matching rows.
type partialKey struct {
	table *table
	// prefetched is set for a page that was built from prefetched values, which may lack fields.
	// Otherwise the rows were read afterwards, with every field.
	prefetched bool
}

// newMatches returns an empty result for the rows of [search.selectQuery].
func (q *search) newMatches(prefetch []projection) *matches {
	m := &matches{pages: map[uint64]*pageMatches{}, spans: map[*table]rowSpan{}}
	for _, p := range prefetch {
		span := rowSpan{projection: p, keyOffset: noKey}
		if !q.requires(p.table) {
			span.keyOffset = m.rowWidth
			m.rowWidth++
		}
		span.offset = m.rowWidth
		m.rowWidth += len(p.columns)
		m.spans[p.table] = span
	}
	return m
}

// add records a match, and copies its prefetched values if there is room for them.
func (m *matches) add(e schema.Entity, row []any) {
	n, slot := column.Locate(e)
	page := m.pages[n]
	if page == nil {
		const initialRows = 16 // Most pages have no more matches, so their slices never grow.
		page = &pageMatches{
			entities: make([]schema.Entity, 0, initialRows),
			values:   make([]any, 0, initialRows*min(len(row), initialRows)),
		}
		m.pages[n] = page
	}
	page.rows.Add(slot)
	m.numValues += 1 + len(row)
	if m.numValues <= maxPrefetchedValues {
		page.entities = append(page.entities, e)
		page.values = append(page.values, row...)
	}
}

// Part implements [backend.Sparse].
func (t *table) Part(n uint64, rows column.Mask, field int) *column.Page {
	return t.partialPage(t.store.lastSearch, n, rows, field)
}

// partialPage returns a page n that is valid for one field of the given rows. If those rows are
// all among the matches m, it tries to build the page from the matches alone. Otherwise it
// returns the whole page.
func (t *table) partialPage(m *matches, n uint64, rows column.Mask, field int) *column.Page {
	if m == nil || m.pages[n] == nil || t.store.state != reading {
		return t.Page(n)
	}
	matched := m.pages[n]
	rows.AndNot(&matched.rows)
	if !rows.Empty() {
		return t.Page(n)
	}

	span, hasSpan := m.spans[t]
	key := partialKey{table: t, prefetched: hasSpan && span.hasField(field)}
	if page, ok := matched.partials[key]; ok {
		return page
	}
	count := matched.rows.Count()
	wholePageCached := t.pages[n].Value() != nil || t.emptyPages[n]
	valuesDropped := count > len(matched.entities)
	if wholePageCached || valuesDropped {
		return t.Page(n)
	}

	var page *column.Page
	switch {
	case t == t.store.entityTable:
		// Every match is alive, so there is nothing to read.
		page = column.NewPage(t.layout, n)
		page.Expand()
		page.Present = matched.rows
	case key.prefetched:
		page = matched.decode(span, m.rowWidth)
	case count <= maxBatchRows:
		page = t.readEntities(matched.entities)
	default:
		return t.Page(n)
	}
	if page != nil {
		page.Pack()
	}
	if matched.partials == nil {
		matched.partials = map[partialKey]*column.Page{}
	}
	matched.partials[key] = page
	return page
}

// decode builds a page from one table's prefetched values. It returns nil if no match has a row
// in that table.
func (pm *pageMatches) decode(span rowSpan, rowWidth int) *column.Page {
	var page *column.Page
	for i, e := range pm.entities {
		row := pm.values[i*rowWidth:]
		if span.keyOffset != noKey && row[span.keyOffset] == nil {
			continue
		}
		var err error
		page, err = span.decodeRow(page, e, row[span.offset:span.offset+len(span.columns)])
		span.table.store.check(err)
	}
	return page
}

// readEntities reads the rows of a few entities of one page.
func (t *table) readEntities(entities []schema.Entity) *column.Page {
	// The keys are padded to a power of two, so that only a few statements need to be prepared.
	size := 1
	for size < len(entities) {
		size *= 2
	}
	keys := slices.Repeat([]any{int64(entities[0])}, size)
	for i, e := range entities {
		keys[i] = int64(e)
	}
	return t.readRows("entity IN ("+repeatList("?", size)+")", keys...)
}
