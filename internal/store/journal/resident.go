package journal

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Resident reports whether the backend holds all its pages in memory. See [backend.Resident].
func (tx *Tx) Resident() bool {
	_, ok := tx.backend().(backend.Resident)
	return ok
}

// NamedRows returns the slots of page n whose entities have a name. [Tx.Resident] must hold.
func (tx *Tx) NamedRows(n uint64) *column.Mask { return tx.backend().(backend.Resident).NamedRows(n) }

// Pages returns a function that finds a page of the component with layout l, or gives nil. It
// returns no function if tx may not read that component.
func (tx *Tx) Pages(l *column.Layout) func(n uint64) *column.Page {
	t := tx.activeStore().tableOf(l)
	if t == nil || !tx.mayRead(t) {
		return nil
	}
	return t.data.Page
}
