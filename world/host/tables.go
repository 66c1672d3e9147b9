package host

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Tables lets conditions read components in place, without copying them. It is for a game
// that stores entities with the same components together, as an archetype ECS does.
//
// The function yields each such table, and every living entity must be in exactly one. n is
// the table's number of rows, and id returns the entity in a row. values returns component c
// as a slice of at least n items, or nil if the table lacks it. The host neither keeps the
// slices nor writes to them.
func Tables(tables func(yield func(n int, id func(row int) uint64, values func(c int) any) bool)) Option {
	return Option{func(c *config) { c.tables = tables }}
}

// contiguousSource is the source of a game that has [Tables]. It implements [external.Contiguous].
type contiguousSource struct{ *source }

// Chunks implements [external.Contiguous].
func (s contiguousSource) Chunks(_ context.Context, yield func(*external.Chunk) error) error {
	var tableErr error
	panicErr := s.call(func() error {
		s.tables(func(n int, id func(int) uint64, values func(int) any) bool {
			// The game's iterator may go on after it has been told to stop.
			if tableErr == nil {
				tableErr = journal.Catch(func() error { return s.yieldChunks(gameTable{n, id, values}, yield) })
			}
			return tableErr == nil
		})
		return nil
	})
	return cmp.Or(panicErr, tableErr)
}

// gameTable is one of the tables that the function given to [Tables] yields.
type gameTable struct {
	rows   int
	id     func(row int) uint64
	values func(c int) any
}

// yieldChunks yields a table in chunks of up to a page of rows.
func (s contiguousSource) yieldChunks(table gameTable, yield func(*external.Chunk) error) error {
	var firstRow int
	// windows has a view of each column that has been asked for so far.
	var windows []*column.Window
	chunk := external.Chunk{ID: func(slot int) uint64 { return table.id(firstRow + slot) }}
	chunk.Page = func(l *column.Layout) *column.Page {
		i := slices.IndexFunc(windows, func(w *column.Window) bool { return w.Layout == l })
		if i < 0 {
			i = len(windows)
			windows = append(windows, column.NewWindow(l, s.columnOf(table, l)))
		}
		return windows[i].At(firstRow, &chunk.Rows)
	}

	for ; firstRow < table.rows; firstRow += column.PageSize {
		chunk.Rows = column.First(table.rows - firstRow)
		if err := yield(&chunk); err != nil {
			return err
		}
	}
	return nil
}

// columnOf returns the slice that holds a component in a table, or the zero Value if the table lacks
// the component. It fails the transaction if the slice has the wrong type or is too short.
func (s contiguousSource) columnOf(table gameTable, l *column.Layout) reflect.Value {
	c := s.bindings[slices.Index(s.layouts, l)].c
	if c < 0 {
		return reflect.Value{}
	}
	switch v := reflect.ValueOf(table.values(c)); {
	case !v.IsValid():
	case v.Kind() != reflect.Slice || v.Type().Elem() != l.Go:
		journal.Fail("the game's glue gave a %s, not a []%s", v.Type(), l.Go)
	case v.Len() >= table.rows:
		return v
	case !v.IsNil():
		journal.Fail("the game's glue gave %d values of %s for a table of %d rows", v.Len(), l.Go, table.rows)
	}
	return reflect.Value{}
}
