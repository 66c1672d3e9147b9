package interp

import (
	"errors"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// maxMeasuredBytes is how much of one component's data is measured. The size of the remaining rows
// is estimated from those that were measured, so that listing a huge world stays quick.
const maxMeasuredBytes = 16 << 20

var errMeasuredEnough = errors.New("enough rows have been measured")

// componentBytes estimates the memory that the values of a component take, including their text and
// lists. It returns nil if the size is not known here, or would be slow to find. isExtrapolated
// is set if only some of the rows were measured.
func (r *runner) componentBytes(t *journal.Table) (size any, isExtrapolated bool) {
	tx := r.tx()
	isCopy := t.External && t.Go == nil // The game stores the values in a form of its own.
	switch {
	case isCopy || tx.Traits().Database != "":
		return nil, false
	case t.PointerFree():
		return int64(tx.Len(t)) * int64(t.RowBytes()), false
	case t.External || r.request.Background:
		return nil, false
	}

	var bytes, rows int
	tables := []*journal.Table{t}
	err := tx.Scan(tables, nil, tables, func(b *backend.Batch) error {
		rows += b.Rows.Count()
		bytes += b.Rows.Count()*t.RowBytes() + b.Pages[0].ReferencedBytes(&b.Rows)
		if bytes >= maxMeasuredBytes {
			return errMeasuredEnough
		}
		return r.ctx.Err()
	})
	switch {
	case errors.Is(err, errMeasuredEnough):
		return int64(float64(bytes) / float64(rows) * float64(tx.Len(t))), rows < tx.Len(t)
	case err != nil:
		return nil, false
	}
	return int64(bytes), false
}
