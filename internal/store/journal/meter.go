package journal

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
)

// This file charges a transaction's writes to its budget. A transaction of the game's own has no
// meter, and pays one comparison for each page.

// reserve fails the transaction unless its budget has time left, and room for bytes more.
func (tx *Tx) reserve(bytes int) {
	err := tx.Meter.Err()
	if err == nil {
		err = tx.Meter.Reserve(bytes)
	}
	if err != nil {
		Fail("%w", err)
	}
}

// reservePage charges for the first write to page n of t. That write makes the page dense and takes
// a snapshot of it, and the commit copies the new values.
func (tx *Tx) reservePage(t *Table, n uint64) {
	if tx.Meter == nil {
		return
	}
	key := pageKey{t.Layout, n}
	if tx.charged[key] {
		return
	}
	if tx.charged == nil {
		tx.charged = map[pageKey]bool{}
	}
	tx.charged[key] = true

	bytes := 2 * t.Capacity() * t.RowBytes()
	if t.HasReferences() {
		if p := t.data.Page(n); p != nil {
			bytes += 2 * p.ReferencedBytes(&p.Present)
		}
	}
	tx.reserve(bytes)
}

// reserveValue charges for storing v in a page that has been charged for. Shared parts count each
// time, because comparing, saving or undoing the value visits each of them.
func (tx *Tx) reserveValue(l *column.Layout, v any) {
	if tx.Meter != nil && !l.PointerFree() {
		tx.reserve(value.Content(v, tx.Meter.MemoryLeft()))
	}
}

// reserveCopy charges for a deep copy of p.
func (tx *Tx) reserveCopy(p *column.Page) {
	if tx.Meter != nil {
		tx.reserve(p.Bytes())
	}
}
