package sqldb

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"weak"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxPackedRows is the most rows that a loaded page may have and still be packed to save memory.
	maxPackedRows = 192
	// noPage is greater than every page number.
	noPage = math.MaxUint64
	// unknownCount is the rowCount of a table that has not been counted.
	unknownCount = -1
)

// table implements [backend.Table] on one SQL table.
type table struct {
	store   *store
	layout  *column.Layout
	columns []sqlColumn
	entry   *catalogEntry // nil until Commit creates the SQL table
	indexes []string      // the names of the columns that should be indexed after Commit

	// pages holds the loaded pages by number. The pointers are weak, so a page stays for as long as
	// the store's pageCache or a caller holds it, and all holders see the same edits.
	pages       map[uint64]weak.Pointer[column.Page]
	emptyPages  map[uint64]bool   // the pages that are known to have no rows
	nextPage    map[uint64]uint64 // for a page number, the first page at or after it that has rows
	rowCount    int               // the number of committed rows, or unknownCount
	rowEstimate int               // the cached result of estimateLen, or 0

	edits []pageEdit // sorted by page number
}

// pageEdit is a page that may change in the current transaction, with a copy of its old contents.
type pageEdit struct {
	page, before *column.Page
}

// addedRows returns how many rows the page has gained. It is negative if the page has lost rows.
func (e pageEdit) addedRows() int { return e.page.Present.Count() - e.before.Present.Count() }

func (s *store) newTable(l *column.Layout) *table {
	t := &table{store: s, layout: l, columns: s.columnsFor(l.Type)}
	t.reset()
	return t
}

// reset drops the table's caches and buffered edits.
func (t *table) reset() {
	t.pages = map[uint64]weak.Pointer[column.Page]{}
	t.emptyPages = map[uint64]bool{}
	t.nextPage = map[uint64]uint64{}
	t.rowCount = unknownCount
	t.rowEstimate = 0
	t.edits = nil
}

// sqlName returns the quoted name of the SQL table.
func (t *table) sqlName() string { return quote(t.entry.table) }

// columnList returns the entity key and the other column names, separated by commas.
func (t *table) columnList() string {
	var list strings.Builder
	list.WriteString("entity")
	for _, col := range t.columns {
		list.WriteString(", " + quote(col.name))
	}
	return list.String()
}

// columnAt returns the column for a field path, or nil if no single column holds exactly that field.
func (t *table) columnAt(path []int) *sqlColumn {
	for i := range t.columns {
		if slices.Equal(t.columns[i].path, path) {
			return &t.columns[i]
		}
	}
	return nil
}

// Len implements [backend.Table].
func (t *table) Len() int {
	if t.rowCount == unknownCount && t.entry != nil {
		n, _ := t.store.queryInt("SELECT count(*) FROM " + t.sqlName())
		t.rowCount = int(n)
	}
	rows := max(t.rowCount, 0)
	for _, e := range t.edits {
		rows += e.addedRows()
	}
	return rows
}

// Page implements [backend.Table].
func (t *table) Page(n uint64) *column.Page {
	page := t.pages[n].Value()
	if page == nil && t.entry != nil && !t.emptyPages[n] {
		page = t.loadPage(n)
	}
	if page != nil && t.layout.HasReferences() && t.store.state == writing {
		// Go code can write through a slice in a value that it has only read.
		t.trackEdits(page)
	}
	return page
}

// Edit implements [backend.Table].
func (t *table) Edit(n uint64) *column.Page {
	page := t.Page(n)
	if page == nil {
		page = column.NewPage(t.layout, n)
		t.pages[n] = weak.Make(page)
	}
	t.trackEdits(page)
	page.Expand()
	return page
}

// trackEdits copies a page, once per transaction, so that Commit can find what changed in it.
func (t *table) trackEdits(page *column.Page) {
	if i, found := t.findEdit(page.N); !found {
		t.edits = slices.Insert(t.edits, i, pageEdit{page: page, before: page.Copy(&page.Present)})
	}
}

// findEdit returns the position in t.edits at which page n is, or would be inserted.
func (t *table) findEdit(n uint64) (i int, found bool) {
	return slices.BinarySearchFunc(t.edits, n, func(e pageEdit, n uint64) int { return cmp.Compare(e.page.N, n) })
}

// Seek implements [backend.Table].
func (t *table) Seek(n uint64) *column.Page {
	next, cached := t.nextPage[n]
	if !cached {
		next = t.queryNextPage(n)
		t.nextPage[n] = next
	}
	if i, _ := t.findEdit(n); i < len(t.edits) {
		next = min(next, t.edits[i].page.N)
	}
	if next == noPage {
		return nil
	}
	return t.Page(next)
}

// queryNextPage returns the first page at or after n that has rows in the database, or noPage.
func (t *table) queryNextPage(n uint64) uint64 {
	first := int64(column.EntityAt(n, 0))
	if t.entry == nil || first < 0 {
		return noPage
	}
	key, ok := t.store.queryInt("SELECT min(entity) FROM "+t.sqlName()+" WHERE entity >= ?", first)
	if !ok {
		return noPage
	}
	next, _ := column.Locate(schema.Entity(key))
	return next
}

// loadPage reads and caches page n. It returns nil if the page has no rows.
func (t *table) loadPage(n uint64) *column.Page {
	first := int64(column.EntityAt(n, 0))
	last := int64(column.EntityAt(n, column.PageSize-1))
	page := t.readRows("entity BETWEEN ? AND ?", first, last)
	if page == nil {
		t.emptyPages[n] = true
		return nil
	}
	if page.Present.Count() <= maxPackedRows {
		page.Pack()
	}
	t.pages[n] = weak.Make(page)
	t.store.pageCache.add(page)
	return page
}

// readRows returns a page of the rows that meet a SQL condition, or nil if none does. The rows
// must all belong to the same page.
func (t *table) readRows(condition string, args ...any) *column.Page {
	var (
		page *column.Page
		key  int64
		err  error
	)
	row := make([]any, len(t.columns))
	query := "SELECT " + t.columnList() + " FROM " + t.sqlName() + " WHERE " + condition
	t.store.forEachRow(query, args, scanTargets(&key, row), func() {
		if err == nil {
			page, err = t.fullProjection().decodeRow(page, schema.Entity(key), row)
		}
	})
	t.store.check(err)
	return page
}
