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

// packLimit is the most rows that a page is packed with.
const packLimit = 192

// noPage is above the number of every page.
const noPage = math.MaxUint64

// table implements [backend.Table] on one SQL table.
type table struct {
	s      *store
	layout *column.Layout
	fields []field
	// stored is nil until the SQL table is made, at Commit.
	stored *entry
	// indexes is the columns that are to have one.
	indexes []string

	// What is known of the SQL table. A page stays for as long as the store or
	// anyone else holds it, so all who do see the same edits.
	pages  map[uint64]weak.Pointer[column.Page]
	next   map[uint64]uint64 // the first page from each on that has rows
	absent map[uint64]bool
	rows   int // or -1
	guess  int // at rows, or 0

	edits []edit // by page number
}

// edit is a page that may change in this transaction.
type edit struct{ page, was *column.Page }

func (s *store) newTable(l *column.Layout) *table {
	t := &table{s: s, layout: l, fields: fieldsOf(l.Type)}
	t.forget()
	return t
}

func (t *table) forget() {
	t.pages, t.next, t.rows, t.edits = map[uint64]weak.Pointer[column.Page]{}, map[uint64]uint64{}, -1, nil
	t.absent, t.guess = map[uint64]bool{}, 0
}

func (t *table) sqlName() string { return quote(t.stored.table) }

// columns lists the key and the fields.
func (t *table) columns() string {
	var list strings.Builder
	list.WriteString("entity")
	for _, f := range t.fields {
		list.WriteString(", " + quote(f.name))
	}
	return list.String()
}

// Len implements [backend.Table].
func (t *table) Len() int {
	if t.rows < 0 && t.stored != nil {
		n, _ := t.s.number("SELECT count(*) FROM " + t.sqlName())
		t.rows = int(n)
	}
	rows := max(t.rows, 0)
	for _, e := range t.edits {
		rows += e.page.Present.Count() - e.was.Present.Count()
	}
	return rows
}

func (t *table) findEdit(n uint64) (int, bool) {
	return slices.BinarySearchFunc(t.edits, n, func(e edit, n uint64) int { return cmp.Compare(e.page.N, n) })
}

// Page implements [backend.Table].
func (t *table) Page(n uint64) *column.Page {
	p := t.pages[n].Value()
	if p == nil && t.stored != nil && !t.absent[n] {
		p = t.load(n)
	}
	if p != nil && t.layout.Shared() && t.s.state == writing {
		t.watch(p) // Go code can write through a slice in a value that it only got
	}
	return p
}

// Edit implements [backend.Table].
func (t *table) Edit(n uint64) *column.Page {
	p := t.Page(n)
	if p == nil {
		p = column.NewPage(t.layout, n)
		t.pages[n] = weak.Make(p)
	}
	t.watch(p)
	p.Expand()
	return p
}

func (t *table) watch(p *column.Page) {
	if i, ok := t.findEdit(p.N); !ok {
		t.edits = slices.Insert(t.edits, i, edit{p, p.Copy(&p.Present)})
	}
}

// Seek implements [backend.Table].
func (t *table) Seek(n uint64) *column.Page {
	next, known := t.next[n]
	if !known {
		next = noPage
		if first := int64(column.EntityAt(n, 0)); t.stored != nil && first >= 0 {
			if e, ok := t.s.number("SELECT min(entity) FROM "+t.sqlName()+" WHERE entity >= ?", first); ok {
				next, _ = column.Locate(schema.Entity(e))
			}
		}
		t.next[n] = next
	}
	if i, _ := t.findEdit(n); i < len(t.edits) {
		next = min(next, t.edits[i].page.N)
	}
	if next == noPage {
		return nil
	}
	return t.Page(next)
}

// load reads page n, or returns nil if it has no rows.
func (t *table) load(n uint64) *column.Page {
	p := t.read("entity BETWEEN ? AND ?", int64(column.EntityAt(n, 0)), int64(column.EntityAt(n, column.PageSize-1)))
	if p == nil {
		t.absent[n] = true
		return nil
	}
	if p.Present.Count() <= packLimit {
		p.Pack()
	}
	t.pages[n] = weak.Make(p)
	t.s.recent.hold(p)
	return p
}

// read returns the rows that meet a condition, which lie in one page, or nil if none does.
func (t *table) read(where string, args ...any) (p *column.Page) {
	var (
		e     int64
		fault error
	)
	row, into := make([]any, len(t.fields)), []any{&e}
	for i := range row {
		into = append(into, &row[i])
	}
	t.s.each("SELECT "+t.columns()+" FROM "+t.sqlName()+" WHERE "+where, args, into, func() {
		if fault == nil {
			fault = t.whole().take(&p, schema.Entity(e), row)
		}
	})
	t.s.must(fault)
	return p
}

// field returns the column at a path, or nil.
func (t *table) field(path []int) *field {
	if i := slices.IndexFunc(t.fields, func(f field) bool { return slices.Equal(f.path, path) }); i >= 0 {
		return &t.fields[i]
	}
	return nil
}

// get returns the value of one column in a page.
func (f *field) get(p *column.Page, slot int) any {
	if f.path == nil {
		return p.Get(slot, column.Whole)
	}
	v := p.Get(slot, f.path[0])
	for _, i := range f.path[1:] {
		v = v.(*schema.Object).Values[i]
	}
	return v
}

// cacheBytes is how much of the world a store keeps in memory, beyond what a transaction edits.
const cacheBytes = 64 << 20

// recent keeps the latest pages alive.
type recent struct {
	queue []held
	bytes int
}

type held struct {
	page  *column.Page
	bytes int
}

func (r *recent) hold(p *column.Page) {
	h := held{p, p.Bytes()}
	r.queue, r.bytes = append(r.queue, h), r.bytes+h.bytes
	for r.bytes > cacheBytes {
		r.bytes -= r.queue[0].bytes
		r.queue[0] = held{}
		r.queue = r.queue[1:]
	}
}
