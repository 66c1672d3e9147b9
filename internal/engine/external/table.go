package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

const (
	// entities stands for the table of the living where a component's number is expected.
	entities = -1
	// packLimit is the most rows for which a page that was read is packed.
	packLimit = 64
)

// table is one of the game's components, or its entities.
type table struct {
	b         *Backend
	component int
	layout    *column.Layout
}

// edit is a page being written to, and how it was.
type edit struct {
	*table
	page, before *column.Page
}

func (t *table) Len() (rows int) {
	for p := t.Seek(0); p != nil; p = t.Seek(p.N + 1) {
		rows += p.Present.Count()
	}
	return rows
}

func (t *table) Seek(n uint64) *column.Page { return t.b.seek(t, n) }

func (b *Backend) seek(t backend.Table, n uint64) *column.Page {
	for ; n < max(uint64(len(b.look().rows)), 1); n++ {
		if p := t.Page(n); p != nil {
			return p
		}
	}
	return nil
}

func (t *table) Page(n uint64) *column.Page {
	s, key := t.b.look(), pageKey{t.component, n}
	p, read := s.pages[key]
	if !read {
		p = t.read(s, n)
		s.pages[key] = p
	}
	return p
}

func (s *sight) rowsOf(n uint64) *Rows {
	if n >= uint64(len(s.rows)) || s.rows[n] == nil || s.rows[n].Mask.Empty() {
		return nil
	}
	s.rows[n].Stale = s.stale
	return s.rows[n]
}

func (t *table) read(s *sight, n uint64) *column.Page {
	if (t.layout.Resource && n != 0) || (!t.layout.Resource && s.rowsOf(n) == nil) {
		return nil
	}
	p := column.NewPage(t.layout, n)
	p.Expand()
	if t.component == entities {
		p.Present = s.rows[n].Mask
		return p
	}
	must(context.Cause(t.b.ctx))
	t.b.breathe()
	must(t.b.reader.Read(t.b.ctx, t.component, s.rowsOf(n), p))
	if p.Present.Count() <= packLimit {
		p.Pack()
	}
	if p.Present.Empty() {
		return nil
	}
	return p
}

func (t *table) Edit(n uint64) *column.Page {
	p := t.Page(n)
	if p == nil {
		p = column.NewPage(t.layout, n)
		t.b.seen.pages[pageKey{t.component, n}] = p
	}
	return t.stage(p)
}

func (b *Backend) editing(p *column.Page) bool {
	return slices.ContainsFunc(b.edits, func(e edit) bool { return e.page == p })
}

func (t *table) stage(p *column.Page) *column.Page {
	if !t.b.editing(p) {
		t.b.edits = append(t.b.edits, edit{t, p, p.Clone()})
		p.Expand()
	}
	return p
}

// overlay is a component defined at run time. Looking at the game first takes it off the dead.
type overlay struct {
	own    backend.Table
	b      *Backend
	layout *column.Layout
}

func (t *overlay) current() backend.Table {
	if !t.layout.Resource {
		t.b.look()
	}
	return t.own
}

func (t *overlay) Len() int                   { return t.current().Len() }
func (t *overlay) Page(n uint64) *column.Page { return t.current().Page(n) }
func (t *overlay) Edit(n uint64) *column.Page { return t.current().Edit(n) }
func (t *overlay) Seek(n uint64) *column.Page { return t.current().Seek(n) }
