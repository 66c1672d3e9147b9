package external

import (
	"context"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Gatherer is a source for which a few fields of a few rows cost less than their page.
type Gatherer interface {
	// Gather is [Source.Read] of some parts of a component, which [column.Page.PutParts] can take.
	Gather(ctx context.Context, c int, rows *Rows, parts []*column.Part, into *column.Page) error
}

// gathering is a condition over a [Gatherer]. Each conjunct reads only the entities that the ones before it left.
type gathering struct {
	b      *Backend
	source Gatherer
	backend.QuerySpec
	kernels *kernel.Program
	needs   []*need
}

// need is what a condition reads of one component.
type need struct {
	*table
	first int // the conjunct that reads it first
	parts []*column.Part
	page  *column.Page // used again for each page of entities
}

func (g *gathering) need(l *column.Layout) *need {
	if i := slices.IndexFunc(g.needs, func(n *need) bool { return n.layout == l }); i >= 0 {
		return g.needs[i]
	}
	return nil
}

func (g *gathering) prepare() {
	for i, conjunct := range g.Where {
		for node := range conjunct.All {
			l := node.Component
			if l == nil {
				continue
			}
			if g.need(l) == nil {
				page := column.NewPage(l, 0)
				page.Expand()
				g.needs = append(g.needs, &need{table: &table{g.b, slices.Index(g.b.layouts, l), l}, first: i, page: page})
			}
			n := g.need(l)
			if node.Op == plan.Column {
				n.parts = append(n.parts, l.Part(node.Path))
			}
		}
	}
	g.kernels.Bind()
}

// read fills the page of n for the open rows, and closes those that must have the component and lack it.
func (g *gathering) read(n *need, all *Rows, open *column.Mask) {
	rows := Rows{Mask: *open, IDs: all.IDs, Stale: all.Stale}
	n.page.Present = (column.Mask{})
	switch {
	case open.Empty():
	case slices.ContainsFunc(n.parts, func(part *column.Part) bool { return part.Kind == reflect.Invalid }):
		must(g.b.source.Read(g.b.ctx, n.component, &rows, n.page))
	default:
		must(g.source.Gather(g.b.ctx, n.component, &rows, n.parts, n.page))
	}
	if slices.ContainsFunc(g.All, func(t backend.Table) bool { return t.(*table).layout == n.layout }) {
		open.And(&n.page.Present)
	}
}

func (g *gathering) scan(yield func(*backend.Batch) error) error {
	seen := g.b.look()
	seen.gathered = true
	g.prepare()
	m := g.kernels.Start(func(l *column.Layout) *column.Page { return g.need(l).page })
	defer m.Stop()
	var rows *Rows
	before := func(conjunct int, open *column.Mask) {
		for _, n := range g.needs {
			if n.first == conjunct {
				g.read(n, rows, open)
			}
		}
	}
	found := make([]column.Mask, len(seen.rows))
	for n := range uint64(len(found)) {
		if err := context.Cause(g.b.ctx); err != nil {
			return err
		}
		g.b.breathe()
		rows = seen.rowsOf(n)
		if rows == nil {
			continue
		}
		found[n] = rows.Mask
		m.Turn(n)
		if !m.Filter(&found[n], false, before) {
			return backend.ErrDeclined
		}
	}
	return g.b.deliver(seen, found, yield)
}
