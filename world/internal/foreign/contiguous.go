package foreign

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/backend"
	"github.com/ecsctl/ecsctl/internal/column"
	"github.com/ecsctl/ecsctl/internal/kernel"
	"github.com/ecsctl/ecsctl/internal/plan"
	"github.com/ecsctl/ecsctl/internal/value"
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

// Plan implements [backend.Planner]. It runs a condition over the game's own
// memory, which copies nothing and does not look up the entities that fail it.
func (b *Backend) Plan(q backend.Question) *backend.Answer {
	source, ok := b.source.(Contiguous)
	isOurs := func(t backend.Table) bool {
		game, ok := t.(*table)
		return !ok || game.layout.Go.Size() > column.MaxRowBytes
	}
	if !ok || q.Where == nil || len(b.edits)+len(b.born) > 0 || q.Below < b.ids.end() ||
		slices.ContainsFunc(slices.Concat(q.All, q.Read), isOurs) || slices.ContainsFunc(q.Where, needsHandles) {
		return nil
	}
	s := &sweep{b, source, q, kernel.Compile(q.Where...)}
	if s.kernels.LeftToVM() != nil {
		return nil
	}
	return &backend.Answer{Scan: s.scan, Exact: true, Count: s.count, Explain: func(backend.Use, int64, int64) (lines []string) {
		for _, n := range q.Where {
			lines = append(lines, "kernels on the game's tables: "+n.Text())
		}
		return lines
	}}
}

func needsHandles(n *plan.Node) bool {
	return n.Op == plan.Self || n.Op == plan.Column && value.MayRefer(n.Component.Part(n.Path).Type) || slices.ContainsFunc(n.Args, needsHandles)
}

// sweep is a condition over a contiguous source.
type sweep struct {
	b      *Backend
	source Contiguous
	backend.Question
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
		if m.Turn(0); !m.Filter(&rows, false) {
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
	for n := uint64(0); n < uint64(len(found)) && err == nil; n++ {
		if rows := seen.rowsOf(n); rows != nil {
			found[n].And(&rows.Mask)
			s.b.breathe()
			err = yield(&backend.Batch{N: n, Rows: found[n]})
		}
	}
	return err
}
