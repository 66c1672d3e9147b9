package paged

import (
	"cmp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// packLimit is the most rows that a page has while packed. Above it, reading by
// rank costs more than the memory saved.
const packLimit = 192

// table is a sparse directory of pages. A page is dense from its first edit in a
// transaction to the end of it, and is then packed or freed if it has few rows or none.
type table struct {
	layout *column.Layout
	pages  []entry // by page number
	rows   int     // as of the last commit
	edited []edit
	// open is the one page with few rows that stays dense: the last. New
	// entities land there, and in a small world every system writes to it.
	open *column.Page
}

type entry struct {
	*column.Page
	edited bool
}

type edit struct {
	page *column.Page
	had  column.Mask
}

func (t *table) find(n uint64) (int, bool) {
	if len(t.pages) > 0 {
		if guess := n - t.pages[0].N; guess < uint64(len(t.pages)) && t.pages[guess].N == n {
			return int(guess), true
		}
	}
	return slices.BinarySearchFunc(t.pages, n, func(e entry, n uint64) int { return cmp.Compare(e.N, n) })
}

func (t *table) Len() int {
	rows := t.rows
	for i := range t.edited {
		rows += t.edited[i].page.Present.Count() - t.edited[i].had.Count()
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
		t.pages = slices.Insert(t.pages, i, entry{Page: column.NewPage(t.layout, n)})
		t.link(max(i-1, 0), i+1)
	}
	e := &t.pages[i]
	if !e.edited {
		e.edited = true
		e.Expand()
		t.edited = append(t.edited, edit{e.Page, e.Present})
	}
	return e.Page
}

// link tells the pages from one index up to another which page follows each.
func (t *table) link(from, end int) {
	for i := from; i < end; i++ {
		var next *column.Page
		if i+1 < len(t.pages) {
			next = t.pages[i+1].Page
		}
		t.pages[i].Link(next)
	}
}

func (t *table) settle() {
	if len(t.edited) == 0 {
		return
	}
	t.rows = t.Len()
	emptied := false
	for _, e := range t.edited {
		i, _ := t.find(e.page.N)
		t.pages[i].edited = false
		e.page.Sweep(e.had)
		emptied = emptied || e.page.Present.Empty()
	}
	if emptied {
		t.pages = slices.DeleteFunc(t.pages, func(e entry) bool { return e.Present.Empty() })
		t.link(0, len(t.pages))
	}
	wasOpen := t.open
	t.open = nil
	if len(t.pages) > 0 {
		t.open = t.pages[len(t.pages)-1].Page
	}
	t.shrink(wasOpen)
	for _, e := range t.edited {
		t.shrink(e.page)
	}
	clear(t.edited)
	t.edited = t.edited[:0]
}

func (t *table) shrink(p *column.Page) {
	if p != nil && p != t.open && p.Present.Count() <= packLimit {
		p.Pack()
	}
}
