package external

import (
	"context"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/gameid"
	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
)

// Gatherer is an [InProcess] game that can read a few fields of a few rows more cheaply than
// their whole page.
type Gatherer interface {
	// Gather is like [Reader.Read], but copies only the given parts of the component. Each part
	// is one that [column.Page.PutParts] accepts.
	Gather(ctx context.Context, c int, rows *gameid.Rows, parts []*column.Part, into *column.Page) error
}

// gatherScan evaluates a condition on a [Gatherer]. Each conjunct reads only the entities that
// passed the conjuncts before it.
type gatherScan struct {
	backend *Backend
	source  Gatherer
	backend.QuerySpec
	kernels *kernel.Program
	inputs  []*gatherInput
}

// gatherInput is what a condition reads of one component.
type gatherInput struct {
	*table
	// firstConjunct is the index of the first conjunct that reads the component.
	firstConjunct int
	parts         []*column.Part
	// page is a buffer that is reused for each page of entities.
	page *column.Page
}

// inputFor returns the input for a component, or nil if there is none.
func (g *gatherScan) inputFor(l *column.Layout) *gatherInput {
	if i := slices.IndexFunc(g.inputs, func(n *gatherInput) bool { return n.layout == l }); i >= 0 {
		return g.inputs[i]
	}
	return nil
}

// prepare finds the components and parts that the condition reads, and binds the kernels.
func (g *gatherScan) prepare() {
	for i, conjunct := range g.Where {
		for node := range conjunct.All {
			l := node.Component
			if l == nil {
				continue
			}
			input := g.inputFor(l)
			if input == nil {
				input = &gatherInput{
					table:         &table{g.backend, slices.Index(g.backend.layouts, l), l},
					firstConjunct: i,
					page:          column.NewPage(l, 0),
				}
				input.page.Expand()
				g.inputs = append(g.inputs, input)
			}
			if node.Op == plan.Column {
				input.parts = append(input.parts, l.Part(node.Path))
			}
		}
	}
	g.kernels.Bind()
}

// read fills the input's page for the candidate rows. If the query requires the component, read
// also removes the candidates that lack it.
func (g *gatherScan) read(input *gatherInput, all *gameid.Rows, candidates *column.Mask) {
	rows := gameid.Rows{Mask: *candidates, IDs: all.IDs, Stale: all.Stale}
	input.page.Present = column.Mask{}
	needsWholeValue := func(part *column.Part) bool { return part.Kind == reflect.Invalid }
	switch {
	case candidates.Empty():
	case slices.ContainsFunc(input.parts, needsWholeValue):
		must(g.backend.game.Read(g.backend.ctx, input.component, &rows, input.page))
	default:
		must(g.source.Gather(g.backend.ctx, input.component, &rows, input.parts, input.page))
	}

	required := slices.ContainsFunc(g.All, func(t backend.Table) bool { return t.(*table).layout == input.layout })
	if required {
		candidates.And(&input.page.Present)
	}
}

// scan yields the matching entities in the order of their handles.
func (g *gatherScan) scan(yield func(*backend.Batch) error) error {
	cache := g.backend.ensureCache()
	cache.gathered = true
	g.prepare()
	m := g.kernels.Start(func(l *column.Layout) *column.Page { return g.inputFor(l).page })
	defer m.Stop()

	var rows *gameid.Rows
	readInputs := func(conjunct int, candidates *column.Mask) {
		for _, input := range g.inputs {
			if input.firstConjunct == conjunct {
				g.read(input, rows, candidates)
			}
		}
	}

	found := make([]column.Mask, len(cache.rows))
	for n := range uint64(len(found)) {
		if err := context.Cause(g.backend.ctx); err != nil {
			return err
		}
		g.backend.yieldIfDue()
		rows = cache.rowsOf(n)
		if rows == nil {
			continue
		}
		found[n] = rows.Mask
		m.SetPage(n)
		if !m.Filter(&found[n], false, readInputs) {
			return backend.ErrDeclined
		}
	}
	return g.backend.yieldMatches(cache, found, yield)
}
