package external

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/kernel"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Contiguous is an [InProcess] game whose components can be read in place, without copying.
type Contiguous interface {
	// Chunks calls yield with chunks that cover every entity, in any order, until yield fails.
	Chunks(ctx context.Context, yield func(*Chunk) error) error
}

// Chunk is up to a page of entities that have the same components. It is valid only during the
// call that it is passed to.
type Chunk struct {
	Rows column.Mask
	// ID returns the game's id for the entity in a slot.
	ID func(slot int) uint64
	// Page returns one of the game's components, or nil if these entities lack it.
	Page func(*column.Layout) *column.Page
}

// chunkScan evaluates a condition in place on the chunks of a [Contiguous] game.
type chunkScan struct {
	backend *Backend
	source  Contiguous
	backend.QuerySpec
	kernels *kernel.Program
}

// run calls onMatches with the matching rows of each chunk that has the required components.
func (s *chunkScan) run(onMatches func(c *Chunk, matches *column.Mask)) error {
	var chunk *Chunk
	var rows column.Mask
	s.kernels.Bind()
	m := s.kernels.Start(func(l *column.Layout) *column.Page { return chunk.Page(l) })
	defer m.Stop()
	return s.source.Chunks(s.backend.ctx, func(c *Chunk) error {
		if slices.ContainsFunc(s.All, func(t backend.Table) bool { return c.Page(t.(*table).layout) == nil }) {
			return nil
		}
		chunk = c
		rows = c.Rows
		m.SetPage(0)
		if !m.Filter(&rows, false, nil) {
			return backend.ErrDeclined
		}
		onMatches(c, &rows)
		return context.Cause(s.backend.ctx)
	})
}

// count returns the number of matching entities, without listing them.
func (s *chunkScan) count() (n int64, err error) {
	err = s.run(func(_ *Chunk, matches *column.Mask) { n += int64(matches.Count()) })
	return n, err
}

// scan yields the matching entities in the order of their handles.
func (s *chunkScan) scan(yield func(*backend.Batch) error) error {
	cache := s.backend.ensureCache()
	found := make([]column.Mask, len(cache.rows))
	err := s.run(func(c *Chunk, matches *column.Mask) {
		for slot := range matches.Slots() {
			s.backend.markID(found, c.ID(slot))
		}
	})
	if err != nil {
		return err
	}
	return s.backend.yieldMatches(cache, found, yield)
}
