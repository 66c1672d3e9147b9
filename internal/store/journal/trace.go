package journal

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Trace calls visit, newest first, with the index of each entry that changed
// e's value of t, and the whole value before and after. It follows the component
// through redefinitions, and stops when visit returns false.
func (h *History) Trace(tx *Tx, t *Table, e schema.Entity, visit func(i int, before, after any) bool) {
	n, slot := column.Locate(e)
	layout := t.Layout
	v := tx.Get(t, e, column.Whole)
	for i, entry := range slices.Backward(h.entries) {
		after := v
		touched := false
		for _, r := range slices.Backward(entry.Records) {
			switch r := r.(type) {
			case Patches:
				for j := range r {
					if p := &r[j]; p.Old.Layout == layout && p.Old.N == n && p.Rows.Has(slot) {
						v = p.Old.Get(slot, column.Whole)
						touched = true
					}
				}
			case *Redefinition:
				// Discovering a game's own component is recorded as a definition, but changes no value.
				discovered := r.From == nil && r.To.External
				if layout != nil && r.To == layout && !discovered {
					layout = r.From
					v = lookupValue(r.Old, e)
					touched = true
				}
			}
		}
		if touched && !schema.Equal(v, after) && !visit(i, v, after) {
			return
		}
	}
}

// TraceLeftovers is like [History.Trace], for the changes that are left from before t was last recorded.
// They are all older than those that Trace finds, and changes between them may be missing.
func (h *History) TraceLeftovers(t *Table, e schema.Entity, visit func(i int, before, after any) bool) {
	n, slot := column.Locate(e)
	for i, entry := range slices.Backward(h.entries) {
		for _, p := range entry.leftovers {
			if p.Old.Layout != t.Layout || p.Old.N != n || !p.Rows.Has(slot) {
				continue
			}
			if !visit(i, p.Old.Get(slot, column.Whole), p.New.Get(slot, column.Whole)) {
				return
			}
		}
	}
}

// Writers calls visit, newest first, for each entry that changed a given part of t in any entity,
// back to when t was defined. part extracts that part from a whole value, which is nil for an
// entity that lacks t.
func (h *History) Writers(tx *Tx, t *Table, part func(whole any) any, visit func(*Entry)) error {
	pages := map[uint64]*column.Page{} // the pages as they were after the current entry
	for _, entry := range slices.Backward(h.entries) {
		if err := context.Cause(tx.ctx); err != nil {
			return err
		}
		wrote := false
		for _, p := range slices.Backward(slices.Collect(entry.Patches())) {
			if p.Old.Layout != t.Layout {
				continue
			}
			if pages[p.Old.N] == nil {
				pages[p.Old.N] = t.scratchPage(p.Old.N)
			}
			page := pages[p.Old.N]
			for slot := p.Rows.Next(0); slot < column.PageSize && !wrote; slot = p.Rows.Next(slot + 1) {
				wrote = !schema.Equal(part(p.Old.Get(slot, column.Whole)), part(page.Get(slot, column.Whole)))
			}
			page.Restore(p.Old, p.Rows)
		}
		if wrote {
			visit(entry)
		}
	}
	return nil
}

// scratchPage returns a dense copy of page n, which the caller can revert without changing the
// world.
func (t *Table) scratchPage(n uint64) *column.Page { return denseCopy(t.Layout, n, t.data.Page(n)) }

// denseCopy returns a dense copy of live, which is page n of l and may be nil.
func denseCopy(l *column.Layout, n uint64, live *column.Page) *column.Page {
	page := column.NewPage(l, n)
	page.Expand()
	if live != nil {
		page.Restore(live, live.Present)
	}
	return page
}
