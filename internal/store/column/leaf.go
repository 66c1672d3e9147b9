package column

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Leaf is a part of a component that is not a struct.
type Leaf struct {
	*Part
	// Path is the place of the part, as a user would write it.
	Path string
}

// Leaves returns the parts of the component that are not structs, in the order of their fields.
func (l *Layout) Leaves() (leaves []Leaf) {
	var walk func(t *schema.Type, indexes []int, path string)
	walk = func(t *schema.Type, indexes []int, path string) {
		if t.Kind != schema.KindStruct {
			leaves = append(leaves, Leaf{l.Part(indexes), path})
			return
		}
		for i, f := range t.Fields {
			walk(f.Type, append(slices.Clip(indexes), i), path+value.Step(f.Name))
		}
	}
	walk(l.Type, nil, value.Root(l.Name))
	return leaves
}

// DiffPart returns those of the given rows in which a part differs between p and other. Both pages
// must have all those rows.
func (p *Page) DiffPart(other *Page, part *Part, rows *Mask) (changed Mask) {
	if rows.Empty() {
		return changed
	}
	if part.Kind == reflect.Invalid {
		for slot := range rows.Slots() {
			if !p.equalPart(other, part, slot) {
				changed.Add(slot)
			}
		}
		return changed
	}

	a, b := p.Strided(part), other.Strided(part)
	for slot := range rows.Slots() {
		x, y := At[byte](a, uint16(p.row(slot))), At[byte](b, uint16(other.row(slot)))
		var same bool
		if part.Kind == reflect.String {
			same = *(*string)(unsafe.Pointer(x)) == *(*string)(unsafe.Pointer(y))
		} else {
			same = unsafe.String(x, part.size) == unsafe.String(y, part.size)
		}
		if !same {
			changed.Add(slot)
		}
	}
	return changed
}

// equalPart compares a part that is not stored as an inline scalar.
func (p *Page) equalPart(other *Page, part *Part, slot int) bool {
	if p.Layout.Go == nil {
		return schema.Equal(p.GetPart(slot, part), other.GetPart(slot, part))
	}
	t, a, b := p.Layout.Type, p.Value(slot), other.Value(slot)
	for _, i := range part.path {
		f := &t.Fields[i]
		t, a, b = f.Type, settableField(a, f), settableField(b, f)
	}
	return equalGo(t, a, b)
}

// RestorePart copies one part of the given rows from src, and leaves the rest of each row alone.
// The part must have a Kind, p must be dense, and both pages must have all those rows.
func (p *Page) RestorePart(src *Page, part *Part, rows *Mask) {
	if rows.Empty() {
		return
	}
	to, from := p.Strided(part), src.Strided(part)
	for slot := range rows.Slots() {
		row := uint16(src.row(slot))
		if part.Kind == reflect.String {
			*At[string](to, uint16(slot)) = *At[string](from, row)
		} else {
			copy(unsafe.Slice(At[byte](to, uint16(slot)), part.size), unsafe.Slice(At[byte](from, row), part.size))
		}
	}
}
