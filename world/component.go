package world

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Component is the handle to the components of type T in one world.
type Component[T any] struct{ t *journal.Table }

func (c Component[T]) table() *journal.Table {
	if c.t == nil {
		journal.Fail("%T was not made by Register", c)
	}
	return c.t
}

// Has reports whether e has the component.
func (c Component[T]) Has(tx *Tx, e Entity) bool { return tx.j.Has(c.table(), e) }

// Get returns a copy of e's component, and whether e has it.
func (c Component[T]) Get(tx *Tx, e Entity) (value T, ok bool) {
	n, slot := column.Locate(e)
	if page := tx.j.PageForGo(c.table(), n); page.Has(slot) {
		return *column.Pointer[T](page, slot), true
	}
	return value, false
}

// Edit returns a pointer to e's component, or nil if e lacks it.
func (c Component[T]) Edit(tx *Tx, e Entity) *T {
	if !c.Has(tx, e) {
		return nil
	}
	n, slot := column.Locate(e)
	return column.Pointer[T](tx.j.Edit(c.t, n), slot)
}

// Set gives e the component, replacing any that it has.
func (c Component[T]) Set(tx *Tx, e Entity, value T) {
	*column.Pointer[T](tx.j.Add(c.table(), e)) = value
}

// Add gives e the component with the defaults of its struct tags, unless e has
// it already, and returns a pointer to it.
func (c Component[T]) Add(tx *Tx, e Entity) *T {
	if !c.Has(tx, e) {
		tx.j.Set(c.t, e, column.Whole, c.t.Initial())
	}
	return c.Edit(tx, e)
}

// Remove takes the component off e, if e has it.
func (c Component[T]) Remove(tx *Tx, e Entity) { tx.j.Remove(c.table(), e) }

// Of pairs the component with a value, for [Tx.Spawn]. The value is used as it
// is: the defaults of struct tags do not fill in its zero fields.
func (c Component[T]) Of(value T) Part { return valued[T]{c, value} }

func (c Component[T]) addTo(tx *Tx, e Entity) { c.Add(tx, e) }

type valued[T any] struct {
	component Component[T]
	value     T
}

func (v valued[T]) addTo(tx *Tx, e Entity) { v.component.Set(tx, e, v.value) }

// Resource is the handle to the one value of type T in a world.
type Resource[T any] struct{ onNil Component[T] }

func (r Resource[T]) table() *journal.Table { return r.onNil.table() }

// Get returns a copy of the value.
func (r Resource[T]) Get(tx *Tx) T {
	value, _ := r.onNil.Get(tx, 0)
	return value
}

// Edit returns a pointer to the value.
func (r Resource[T]) Edit(tx *Tx) *T { return r.onNil.Edit(tx, 0) }

// Set replaces the value.
func (r Resource[T]) Set(tx *Tx, value T) { r.onNil.Set(tx, 0, value) }

// Handle is any [Component] or [Resource].
type Handle interface{ table() *journal.Table }

// Uses lists handles, for the Reads and Writes of a [System].
func Uses(handles ...Handle) []Handle { return handles }
