package batch

import (
	"cmp"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// source is something that can be copied: a table, or the names of all entities.
type source struct {
	// table is [backend.Alive] for the names.
	table *column.Layout
	names bool
}

// stamp says which data a copy holds.
type stamp struct {
	fields []int
	origin
}

// covers reports whether the copy has the fields, at a version of at least minVersion.
func (s stamp) covers(fields []int, minVersion uint64) bool {
	isMissing := func(field int) bool { return !slices.Contains(s.fields, field) }
	return s.firstVersion >= minVersion && !slices.ContainsFunc(fields, isMissing)
}

// tableCopy is one pass over a source, which may be spread over several slices.
type tableCopy struct {
	source
	stamp
	// layout is that of the pages in the mirror.
	layout *column.Layout

	nextPage  uint64
	lastSlice time.Time
	pages     []*column.Page
	named     []engine.Name

	// alive, meta and dt are the living entities and the clock at the end of the pass.
	alive map[uint64]column.Mask
	meta  journal.Meta
	dt    float64
}

// advance copies pages until the deadline, which may be zero for none. It reports whether the pass
// is complete.
func (c *tableCopy) advance(tx *journal.Tx, deadline time.Time) (complete bool) {
	c.lastSlice = time.Now()
	t := tx.Entities()
	if c.table != backend.Alive {
		t = tx.Table(c.table.Name)
	}
	// Seeking in a host's component would read every page up to the next that has a row.
	driver := tx.Entities()
	if t.Resource {
		driver = t
	}

	for c.source != (source{table: backend.Alive}) {
		n, ok := tx.Seek(driver, c.nextPage)
		if !ok {
			break
		}
		if !deadline.IsZero() && time.Now().After(deadline) {
			return false
		}
		c.copyPage(tx, tx.Page(t, n))
		c.nextPage = n + 1
	}
	c.finish(tx)
	return true
}

func (c *tableCopy) copyPage(tx *journal.Tx, p *column.Page) {
	switch {
	case p == nil:
	case c.names:
		for slot := range p.Present.Slots() {
			e := column.EntityAt(p.N, slot)
			if name := tx.Name(e); name != "" {
				c.named = append(c.named, engine.Name{Entity: e, Name: name})
			}
		}
	default:
		c.pages = append(c.pages, p.CopyFields(c.layout, c.fields))
	}
}

func (c *tableCopy) finish(tx *journal.Tx) {
	c.meta = tx.Meta
	c.dt = tx.DT
	c.alive = map[uint64]column.Mask{}
	entities := tx.Entities()
	for n, ok := tx.Seek(entities, 0); ok; n, ok = tx.Seek(entities, n+1) {
		c.alive[n] = *tx.Page(entities, n).Rows()
	}
}

// delta returns the change that puts a complete pass into the mirror. It leaves out the rows of
// entities that died during the pass.
func (c *tableCopy) delta() *engine.Delta {
	d := &engine.Delta{
		Author:   journal.Author{Cause: journal.ByGame},
		Tick:     c.meta.Tick,
		Complete: []*column.Layout{backend.Alive},
		Names:    c.named,
	}
	for n, rows := range c.alive {
		p := column.NewPage(backend.Alive, n)
		p.Expand()
		p.Present = rows
		d.Chunks = append(d.Chunks, engine.WholePage(p))
	}
	slices.SortFunc(d.Chunks, func(a, b engine.Chunk) int { return cmp.Compare(a.Page.N, b.Page.N) })
	if c.table == backend.Alive {
		return d
	}

	d.Define = []*column.Layout{c.layout}
	d.Complete = append(d.Complete, c.layout)
	for _, p := range c.pages {
		if !c.layout.Resource {
			p.Present.And(new(c.alive[p.N]))
		}
		d.Chunks = append(d.Chunks, engine.WholePage(p))
	}
	return d
}

// release recycles the pages of a pass that has been applied or abandoned.
func (c *tableCopy) release() {
	for _, p := range c.pages {
		p.Release()
	}
	c.pages = nil
}
