package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/plan"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// Contiguous is a source that can show its components where they lie.
type Contiguous interface {
	// Chunks calls visit for all the entities, in any order, until it fails.
	Chunks(ctx context.Context, visit func(*Chunk) error) error
}

// Chunk is up to a page of entities that have the same components. It is good only during the call.
type Chunk struct {
	Rows column.Mask
	ID   func(slot int) uint64
	// Page returns a component of the game's, or nil if these entities lack it.
	Page func(*column.Layout) *column.Page
}

// Plan implements [backend.Planner]. It runs a condition on the game's data without making pages of it.
func (b *Backend) Plan(q backend.QuerySpec) *backend.Pushdown {
	if b.distant != nil {
		return b.planDistant(q)
	}
	isOurs := func(t backend.Table) bool {
		game, ok := t.(*table)
		return !ok || game.layout.Go.Size() > column.MaxRowBytes
	}
	source, isContiguous := b.source.(Contiguous)
	gatherer, gathers := b.source.(Gatherer)
	if (!isContiguous && !gathers) || q.Where == nil || len(b.edits)+len(b.born) > 0 || q.Below < b.ids.end() ||
		slices.ContainsFunc(slices.Concat(q.All, q.Read), isOurs) {
		return nil
	}
	switch kernels := kernel.Compile(q.Where...); {
	case kernels.LeftToVM() != nil:
	case isContiguous && !slices.ContainsFunc(q.Where, needsHandles):
		s := &sweep{b, source, q, kernels}
		return &backend.Pushdown{Scan: s.scan, Exact: true, Count: s.count, Explain: explain("kernels on the game's tables: ", q.Where)}
	case gathers && (b.seen == nil || !b.seen.gathered): // a second scan of one frame is better off with pages that are kept
		g := &gathering{b: b, source: gatherer, QuerySpec: q, kernels: kernels}
		return &backend.Pushdown{Scan: g.scan, Exact: true, Explain: explain("kernels on gathered fields: ", q.Where)}
	}
	return nil
}

func explain(how string, where []*plan.Node) func(backend.Use, int64, int64) []string {
	return func(backend.Use, int64, int64) (lines []string) {
		for _, n := range where {
			lines = append(lines, how+n.Text())
		}
		return lines
	}
}

func needsHandles(n *plan.Node) bool {
	return n.Op == plan.Self || (n.Op == plan.Column && value.MayRefer(n.Component.Part(n.Path).Type)) || slices.ContainsFunc(n.Args, needsHandles)
}

// sweep is a condition over a contiguous source.
type sweep struct {
	b      *Backend
	source Contiguous
	backend.QuerySpec
	kernels *kernel.Program
}

func (s *sweep) run(visit func(c *Chunk, matches *column.Mask)) error {
	var chunk *Chunk
	var rows column.Mask
	s.kernels.Bind()
	m := s.kernels.Start(func(l *column.Layout) *column.Page { return chunk.Page(l) })
	defer m.Stop()
	return s.source.Chunks(s.b.ctx, func(c *Chunk) error {
		if slices.ContainsFunc(s.All, func(t backend.Table) bool { return c.Page(t.(*table).layout) == nil }) {
			return nil
		}
		chunk, rows = c, c.Rows
		m.Turn(0)
		if !m.Filter(&rows, false, nil) {
			return backend.ErrDeclined
		}
		visit(c, &rows)
		return context.Cause(s.b.ctx)
	})
}

func (s *sweep) count() (n int64, err error) {
	err = s.run(func(_ *Chunk, matches *column.Mask) { n += int64(matches.Count()) })
	return n, err
}

func (s *sweep) scan(yield func(*backend.Batch) error) error {
	seen := s.b.look()
	found := make([]column.Mask, len(seen.rows))
	err := s.run(func(c *Chunk, matches *column.Mask) {
		for slot := range matches.Slots() {
			if n, slot := column.Locate(s.b.ids.Living(c.ID(slot))); n < uint64(len(found)) {
				found[n].Add(slot)
			}
		}
	})
	if err != nil {
		return err
	}
	return s.b.deliver(seen, found, yield)
}

// deliver yields the matches, which are by page.
func (b *Backend) deliver(seen *sight, found []column.Mask, yield func(*backend.Batch) error) (err error) {
	for n := uint64(0); n < uint64(len(found)) && err == nil; n++ {
		if rows := seen.rowsOf(n); rows != nil {
			found[n].And(&rows.Mask)
			b.breathe()
			err = yield(&backend.Batch{N: n, Rows: found[n]})
		}
	}
	return err
}
