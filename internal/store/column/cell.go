package column

import "reflect"

// Cell returns the addressable Go value that holds one field in slot, or the
// [Whole] of what is not a struct. The slot must be present.
func (p *Page) Cell(slot, index int) reflect.Value {
	switch l := p.Layout; {
	case l.split:
		return p.vectors[index].slice.Index(p.row(slot))
	case index != Whole:
		return field(p.Value(slot), &l.Type.Fields[index])
	}
	return p.Value(slot)
}
