package column

import (
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// KeepOrigins gives a new host layout a second lane, for the address that each value
// was read from. It goes along with every copy of the row, and no user sees it.
func (l *Layout) KeepOrigins() {
	l.lanes = append(l.lanes, newLane(&schema.Type{Kind: schema.KindOpaque}, reflect.TypeFor[unsafe.Pointer]()))
}

// Origin returns the address of the value in slot as [Page.SetOrigin] gave it, or nil. The layout must keep origins.
func (p *Page) Origin(slot int) unsafe.Pointer { return *p.origin(slot) }

// SetOrigin says where the value in slot of a dense page was read from.
func (p *Page) SetOrigin(slot int, at unsafe.Pointer) { *p.origin(slot) = at }

func (p *Page) origin(slot int) *unsafe.Pointer {
	return (*unsafe.Pointer)(p.Layout.lanes[1].at(p.vectors[1], p.row(slot)))
}
