package world

import (
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Component reads and writes the components of type T in one world. [Register] returns one.
type Component[T any] struct{ stored *journal.Table }

func (c Component[T]) table() *journal.Table {
	if c.stored == nil {
		journal.Fail("%T was not made by Register", c)
	}
	return c.stored
}

// Has reports whether e has the component.
func (c Component[T]) Has(tx *Tx, e Entity) bool { return tx.journal.Has(c.table(), e) }

// Get returns a copy of e's component, and whether e has it.
func (c Component[T]) Get(tx *Tx, e Entity) (value T, ok bool) {
	n, slot := column.Locate(e)
	if page := tx.journal.PageForGo(c.table(), n); page.Has(slot) {
		return *column.Pointer[T](page, slot), true
	}
	return value, false
}

// Edit returns a pointer through which e's component can be changed. It returns nil if e does not
// have the component.
func (c Component[T]) Edit(tx *Tx, e Entity) *T {
	if !c.Has(tx, e) {
		return nil
	}
	n, slot := column.Locate(e)
	return column.Pointer[T](tx.journal.Edit(c.stored, n), slot)
}

// Set sets e's component to value. It adds the component if e does not have it.
func (c Component[T]) Set(tx *Tx, e Entity, value T) {
	*column.Pointer[T](tx.journal.Add(c.table(), e)) = value
}

// Add adds the component to e, with the default values from its struct tags, and returns a pointer
// to it. If e already has the component, its value is kept.
func (c Component[T]) Add(tx *Tx, e Entity) *T {
	if !c.Has(tx, e) {
		tx.journal.Set(c.stored, e, column.Whole, c.stored.Initial())
	}
	return c.Edit(tx, e)
}

// Remove removes the component from e. It does nothing if e does not have the component.
func (c Component[T]) Remove(tx *Tx, e Entity) { tx.journal.Remove(c.table(), e) }

// Of returns the component with the given value, as an argument for [Tx.Spawn]. The value is stored
// unchanged: its zero fields do not get the defaults from struct tags.
func (c Component[T]) Of(value T) Part { return componentValue[T]{c, value} }

func (c Component[T]) addTo(tx *Tx, e Entity) { c.Add(tx, e) }

// componentValue is the [Part] that [Component.Of] returns.
type componentValue[T any] struct {
	component Component[T]
	value     T
}

func (v componentValue[T]) addTo(tx *Tx, e Entity) { v.component.Set(tx, e, v.value) }

// Resource reads and writes a value of type T that belongs to the whole world, and not to an
// entity. [RegisterResource] returns one.
type Resource[T any] struct {
	// component holds the value, as the row of the nil entity.
	component Component[T]
}

func (r Resource[T]) table() *journal.Table { return r.component.table() }

// Get returns a copy of the resource's value.
func (r Resource[T]) Get(tx *Tx) T {
	value, _ := r.component.Get(tx, 0)
	return value
}

// Edit returns a pointer through which the resource can be changed.
func (r Resource[T]) Edit(tx *Tx) *T { return r.component.Edit(tx, 0) }

// Set replaces the resource's value.
func (r Resource[T]) Set(tx *Tx, value T) { r.component.Set(tx, 0, value) }

// Handle is any [Component] or [Resource].
type Handle interface{ table() *journal.Table }

// Uses returns its arguments as a slice, for the Reads and Writes fields of a [System].
func Uses(handles ...Handle) []Handle { return handles }
