package column

import (
	"reflect"
)

// Window presents ranges of a slice of Go values as read-only pages, without copying them.
type Window struct {
	Page
	values reflect.Value
}

// NewWindow returns a window on values, which is a slice of l.Go, or the zero Value if there are no
// values.
func NewWindow(l *Layout, values reflect.Value) *Window {
	return &Window{Page{Layout: l, dense: true, vectors: make([]vector, 1)}, values}
}

// At returns a page whose slot 0 is the slice's element at index first. rows must come from
// [First]. The page is valid until the next call.
func (w *Window) At(first int, rows *Mask) *Page {
	if !w.values.IsValid() {
		return nil
	}
	base := w.values.Index(first).Addr().UnsafePointer()
	if base == w.vectors[0].base && w.Present == *rows {
		return &w.Page
	}

	// A dense page needs a row for every slot, so a shorter range is presented as packed. The rows
	// are the first slots of the page, so their numbers are the same in both forms.
	count := rows.Count()
	w.Present = *rows
	w.dense = count == PageSize
	w.vectors[0] = vector{w.values.Slice(first, first+count), base}
	for i := range w.rank {
		w.rank[i] = uint16(i * 64)
	}
	return &w.Page
}
