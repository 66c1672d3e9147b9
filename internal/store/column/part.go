package column

import (
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// Part locates a field of a component, possibly a nested one, within the rows of its pages.
type Part struct {
	Type *schema.Type
	// Kind is the kind of the Go value, if the part is a scalar that is stored inline. For any
	// other part it is reflect.Invalid, and only [Page.GetPart] can read the part.
	Kind     reflect.Kind
	ReadOnly bool

	path   []int   // the indexes of struct fields, outermost first
	column int     // the index of the column that holds the part
	offset uintptr // the bytes from the start of a row to the part
	size   uintptr // the bytes in the part
	stride uintptr // the bytes from one row to the next
}

// Part returns the part at the end of a path of struct field indexes.
func (l *Layout) Part(path []int) *Part {
	part := &Part{Type: l.Type, path: path}
	var inline reflect.Type // the Go type of the part so far, or nil if it is not stored inline
	enterColumn := func(i int) {
		if col := &l.columns[i]; !col.dynamic && !col.boxed {
			inline = col.elem
			part.column = i
			part.stride = col.size
		}
	}
	if !l.columnPerField {
		enterColumn(0)
	}

	for depth, i := range path {
		f := &part.Type.Required().Fields[i]
		part.Type = f.Type
		part.ReadOnly = part.ReadOnly || f.ReadOnly
		if l.columnPerField && depth == 0 {
			enterColumn(i)
			continue
		}
		for _, step := range f.GoIndex {
			if inline == nil || inline.Kind() != reflect.Struct {
				inline = nil
				break
			}
			goField := inline.Field(step)
			inline = goField.Type
			part.offset += goField.Offset
		}
	}

	if inline != nil && isPlainScalar(part.Type, inline) {
		part.Kind = sizedKind(inline)
		part.size = inline.Size()
	}
	return part
}

// isPlainScalar reports whether t is a scalar that can be read straight from the Go type goType.
// A game's own entity references cannot, because they need converting.
func isPlainScalar(t *schema.Type, goType reflect.Type) bool {
	switch t.Kind {
	case schema.KindBool, schema.KindInt, schema.KindUint, schema.KindFloat, schema.KindString, schema.KindEnum:
		return true
	case schema.KindEntity:
		return goType == entityType
	}
	return false
}

// sizedKind returns the kind of t, with int, uint and uintptr replaced by the fixed-width kind of
// the same size.
func sizedKind(t reflect.Type) reflect.Kind {
	kind := t.Kind()
	wide := reflect.Kind(t.Size() / 8) // 1 for 64 bits, whose kind follows the 32-bit one
	switch kind {
	case reflect.Int:
		return reflect.Int32 + wide
	case reflect.Uint, reflect.Uintptr:
		return reflect.Uint32 + wide
	default:
		return kind
	}
}

// GetPart returns a part of the value in slot, or nil if it is absent.
func (p *Page) GetPart(slot int, part *Part) any {
	if len(part.path) == 0 {
		return p.Get(slot, Whole)
	}
	v := p.Get(slot, part.path[0])
	for _, i := range part.path[1:] {
		o, ok := v.(*schema.Object)
		if !ok {
			return nil
		}
		v = o.Values[i]
	}
	return v
}

// PutParts is like [Page.Put], but copies only the given parts and leaves the rest of the row
// unchanged. Every part must have a Kind.
func (p *Page) PutParts(slot int, src unsafe.Pointer, parts []*Part) {
	p.Present.Add(slot)
	for _, part := range parts {
		to := unsafe.Add(p.vectors[0].base, uintptr(slot)*part.stride+part.offset)
		from := unsafe.Add(src, part.offset)
		switch {
		case part.Kind == reflect.String:
			*(*string)(to) = *(*string)(from)
		case part.size == 8:
			*(*[8]byte)(to) = *(*[8]byte)(from)
		default:
			copy(unsafe.Slice((*byte)(to), part.size), unsafe.Slice((*byte)(from), part.size))
		}
	}
}

// Strided is a view of values that lie a fixed number of bytes apart. With a stride of 0, every
// index refers to the same value.
type Strided struct {
	Base   unsafe.Pointer
	Stride uintptr
}

// At returns the address of value i of s.
func At[T any](s Strided, i uint16) *T { return (*T)(unsafe.Add(s.Base, uintptr(i)*s.Stride)) }

// Strided returns the values of a part, indexed by row. The part must have a Kind, and p must not
// be empty.
func (p *Page) Strided(part *Part) Strided {
	return Strided{unsafe.Add(p.vectors[part.column].base, part.offset), part.stride}
}

// Address returns the address of a part of the value in slot. The part must have a Kind, and the
// slot must be present.
func (p *Page) Address(slot int, part *Part) unsafe.Pointer {
	return unsafe.Add(p.Strided(part).Base, uintptr(p.row(slot))*part.stride)
}

// Size returns the bytes in a part that has a Kind.
func (part *Part) Size() uintptr { return part.size }

// Stride returns the bytes from one row of the part to the next.
func (part *Part) Stride() uintptr { return part.stride }
