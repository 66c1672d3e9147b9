package column

import (
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// KeepOrigins adds a hidden second column to a new host layout. The column holds the address that
// each value was read from, and is copied along with the rest of the row.
func (l *Layout) KeepOrigins() {
	l.columns = append(l.columns, newGoColumnType(&schema.Type{Kind: schema.KindOpaque}, reflect.TypeFor[unsafe.Pointer]()))
}

// Origin returns the address that [Page.SetOrigin] recorded for slot, or nil. [Layout.KeepOrigins]
// must have been called on the layout.
func (p *Page) Origin(slot int) unsafe.Pointer { return *p.origin(slot) }

// SetOrigin records the address that the value in slot was read from. p must be dense.
func (p *Page) SetOrigin(slot int, at unsafe.Pointer) { *p.origin(slot) = at }

func (p *Page) origin(slot int) *unsafe.Pointer {
	return (*unsafe.Pointer)(p.Layout.columns[1].at(p.vectors[1], p.row(slot)))
}
