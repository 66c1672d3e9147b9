package paged

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// packLimit is the most rows that a packed page may have. Above it, the cost of computing row
// numbers outweighs the memory saved.
const packLimit = 192

// table is a sparse directory of pages. A page is dense from its first edit until the transaction
// ends. It is then packed if it has few rows, or freed if it has none.
type table struct {
	layout *column.Layout
	pages  []pageEntry  // sorted by page number
	rows   int          // the number of rows at the last commit
	edited []editedPage // the pages edited in this transaction
	// last is the last page, which is not packed even if it has few rows. New entities go there,
	// and in a small world every system writes to it.
	last *column.Page
}

type pageEntry struct {
	*column.Page
	// edited is set if the page is in table.edited.
	edited bool
}

// editedPage is a page that the current transaction has edited, with the rows that it had before.
type editedPage struct {
	page       *column.Page
	rowsBefore column.Mask
}

// find returns the position of page n in t.pages, or where it would be inserted, and whether it is
// there.
func (t *table) find(n uint64) (int, bool) {
	// Page numbers usually have no gaps, so try that position before searching.
	if len(t.pages) > 0 {
		if guess := n - t.pages[0].N; guess < uint64(len(t.pages)) && t.pages[guess].N == n {
			return int(guess), true
		}
	}
	return slices.BinarySearchFunc(t.pages, n, func(e pageEntry, n uint64) int { return cmp.Compare(e.N, n) })
}

func (t *table) Len() int {
	rows := t.rows
	for i := range t.edited {
		rows += t.edited[i].page.Present.Count() - t.edited[i].rowsBefore.Count()
	}
	return rows
}

func (t *table) Page(n uint64) *column.Page {
	if i, ok := t.find(n); ok {
		return t.pages[i].Page
	}
	return nil
}

func (t *table) Seek(n uint64) *column.Page {
	if i, _ := t.find(n); i < len(t.pages) {
		return t.pages[i].Page
	}
	return nil
}

func (t *table) Edit(n uint64) *column.Page {
	i, ok := t.find(n)
	if !ok {
		t.pages = slices.Insert(t.pages, i, pageEntry{Page: column.NewPage(t.layout, n)})
		t.link(max(i-1, 0), i+1)
	}
	e := &t.pages[i]
	if !e.edited {
		e.edited = true
		e.Expand()
		t.edited = append(t.edited, editedPage{e.Page, e.Present})
	}
	return e.Page
}

// link tells each page in t.pages[from:end] which page follows it, for prefetching.
func (t *table) link(from, end int) {
	for i := from; i < end; i++ {
		var next *column.Page
		if i+1 < len(t.pages) {
			next = t.pages[i+1].Page
		}
		t.pages[i].Link(next)
	}
}

// finishEdits updates the row count, frees the edited pages that are empty, and packs those that
// have few rows.
func (t *table) finishEdits() {
	if len(t.edited) == 0 {
		return
	}
	t.rows = t.Len()
	emptied := false
	for _, e := range t.edited {
		i, _ := t.find(e.page.N)
		t.pages[i].edited = false
		e.page.Sweep(e.rowsBefore)
		emptied = emptied || e.page.Present.Empty()
	}
	if emptied {
		t.pages = slices.DeleteFunc(t.pages, func(e pageEntry) bool { return e.Present.Empty() })
		t.link(0, len(t.pages))
	}

	previousLast := t.last
	t.last = nil
	if len(t.pages) > 0 {
		t.last = t.pages[len(t.pages)-1].Page
	}
	t.packIfSparse(previousLast)
	for _, e := range t.edited {
		t.packIfSparse(e.page)
	}
	clear(t.edited)
	t.edited = t.edited[:0]
}

func (t *table) packIfSparse(p *column.Page) {
	if p != nil && p != t.last && p.Present.Count() <= packLimit {
		p.Pack()
	}
}
