package host

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Tables lets conditions read components where they lie, in a game that keeps
// entities with the same components together, as an archetype ECS does.
//
// tables yields each such table, so that every living entity is in just one. n is
// its number of rows, id returns the entity in a row, and values returns component c as
// a slice with at least n items, or nil if the table lacks it. Nothing is kept or written to.
func Tables(tables func(yield func(n int, id func(row int) uint64, values func(c int) any) bool)) Option {
	return Option{func(c *config) { c.tables = tables }}
}

// Gather implements [external.Gatherer].
func (s *source) Gather(_ context.Context, c int, rows *external.Rows, parts []*column.Part, into *column.Page) error {
	c -= len(s.resources)
	want := reflect.PointerTo(into.Layout.Go)
	err := s.call(func() error {
		living := rows.Mask
		if rows.Stale {
			living = s.candidates(-1, rows)
		}
		var room column.List
		for _, slot := range living.List(&room) {
			switch v, err := s.get(rows.IDs[slot], c, want); {
			case err != nil:
				return err
			case v.IsValid():
				into.PutParts(int(slot), v.UnsafePointer(), parts)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", names.Quote(into.Layout.Name), err)
	}
	return nil
}

// contiguousSource implements [external.Contiguous].
type contiguousSource struct{ *source }

func (s contiguousSource) Chunks(_ context.Context, visit func(*external.Chunk) error) (err error) {
	failure := s.call(func() error {
		s.tables(func(n int, id func(int) uint64, values func(int) any) bool {
			if err == nil {
				err = journal.Catch(func() error { return s.visitTable(n, id, values, visit) })
			}
			return err == nil
		})
		return nil
	})
	return cmp.Or(failure, err)
}

func (s contiguousSource) visitTable(n int, id func(int) uint64, values func(int) any, visit func(*external.Chunk) error) error {
	var first int
	var windows []*column.Window
	chunk := external.Chunk{ID: func(slot int) uint64 { return id(first + slot) }}
	chunk.Page = func(l *column.Layout) *column.Page {
		i := slices.IndexFunc(windows, func(w *column.Window) bool { return w.Layout == l })
		if i < 0 {
			i, windows = len(windows), append(windows, column.NewWindow(l, s.columnOf(l, n, values)))
		}
		return windows[i].At(first, &chunk.Rows)
	}
	for ; first < n; first += column.PageSize {
		chunk.Rows = column.First(n - first)
		if err := visit(&chunk); err != nil {
			return err
		}
	}
	return nil
}

// columnOf returns the n values of a component in a table, or the zero Value.
func (s contiguousSource) columnOf(l *column.Layout, n int, values func(int) any) reflect.Value {
	switch v := reflect.ValueOf(values(slices.Index(s.layouts, l) - len(s.resources))); {
	case !v.IsValid():
	case v.Kind() != reflect.Slice || v.Type().Elem() != l.Go:
		journal.Fail("the game's glue gave a %s, not a []%s", v.Type(), l.Go)
	case v.Len() >= n:
		return v
	case !v.IsNil():
		journal.Fail("the game's glue gave %d values of %s for a table of %d rows", v.Len(), l.Go, n)
	}
	return reflect.Value{}
}
