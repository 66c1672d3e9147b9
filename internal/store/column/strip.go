package column

import (
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// Part locates a part of a component within the rows of its pages.
type Part struct {
	Type *schema.Type
	// Kind is that of the Go value that holds a scalar in place. It is invalid
	// for any other part, which only [Page.GetPart] can read.
	Kind     reflect.Kind
	ReadOnly bool

	path                 []int
	lane                 int
	offset, size, stride uintptr
}

// Part returns the part at the end of a path of struct fields.
func (l *Layout) Part(path []int) *Part {
	part := &Part{Type: l.Type, path: path}
	var held reflect.Type // nil once the part is not in place
	enter := func(i int) {
		if lane := &l.lanes[i]; !lane.dynamic && !lane.boxed {
			held, part.lane, part.stride = lane.elem, i, lane.size
		}
	}
	if !l.split {
		enter(0)
	}
	for depth, i := range path {
		f := &part.Type.Required().Fields[i]
		part.Type, part.ReadOnly = f.Type, part.ReadOnly || f.ReadOnly
		if l.split && depth == 0 {
			enter(i)
			continue
		}
		for _, step := range f.GoIndex {
			if held == nil || held.Kind() != reflect.Struct {
				held = nil
				break
			}
			held, part.offset = held.Field(step).Type, part.offset+held.Field(step).Offset
		}
	}
	switch part.Type.Kind {
	case schema.KindBool, schema.KindInt, schema.KindUint, schema.KindFloat, schema.KindString, schema.KindEnum, schema.KindEntity:
		if held != nil && (part.Type.Kind != schema.KindEntity || held == entityType) {
			part.Kind, part.size = sized(held), held.Size()
		}
	}
	return part
}

// sized returns the kind of t, with a width in place of that of the machine.
func sized(t reflect.Type) reflect.Kind {
	kind, wide := t.Kind(), reflect.Kind(t.Size()/8)
	switch kind {
	case reflect.Int:
		return reflect.Int32 + wide
	case reflect.Uint, reflect.Uintptr:
		return reflect.Uint32 + wide
	default:
		return kind
	}
}

// GetPart returns a part of the value in slot, or nil.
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

// PutParts is [Page.Put] for some parts that have a Kind. The rest of the row stays as it was.
func (p *Page) PutParts(slot int, src unsafe.Pointer, parts []*Part) {
	p.Present.Add(slot)
	for _, part := range parts {
		to, from := unsafe.Add(p.vectors[0].base, uintptr(slot)*part.stride+part.offset), unsafe.Add(src, part.offset)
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

// Strided is values that lie a fixed distance apart. With a stride of 0, they are all one.
type Strided struct {
	Base   unsafe.Pointer
	Stride uintptr
}

// At returns the address of value i of s.
func At[T any](s Strided, i uint16) *T { return (*T)(unsafe.Add(s.Base, uintptr(i)*s.Stride)) }

// Strided returns a part that has a Kind, by row. p must have rows.
func (p *Page) Strided(part *Part) Strided {
	return Strided{unsafe.Add(p.vectors[part.lane].base, part.offset), part.stride}
}

// Dense reports whether the rows of p are its slots.
func (p *Page) Dense() bool { return p.dense }

// List is room for the slots of a page, or for its rows.
type List [PageSize]uint16

// RowsOf returns the rows of some slots that are present. It may use room.
func (p *Page) RowsOf(slots []uint16, room *List) []uint16 {
	if p.dense {
		return slots
	}
	if len(slots) == p.Present.Count() {
		return everySlot[:len(slots)]
	}
	for i, slot := range slots {
		room[i] = uint16(p.row(int(slot)))
	}
	return room[:len(slots)]
}

// Window shows stretches of a slice of Go values as pages, for reading, without copying them.
type Window struct {
	Page
	values reflect.Value
}

// NewWindow returns a window on a slice of l.Go, or on the zero Value for none.
func NewWindow(l *Layout, values reflect.Value) *Window {
	return &Window{Page{Layout: l, dense: true, vectors: make([]vector, 1)}, values}
}

// At returns the page whose slot 0 is the given item, with rows from [First]. It is good until the next call.
func (w *Window) At(first int, rows *Mask) *Page {
	if !w.values.IsValid() {
		return nil
	}
	if base := w.values.Index(first).Addr().UnsafePointer(); base != w.vectors[0].base || w.Present != *rows {
		count := rows.Count()
		// A dense page has a row for every slot. A packed one numbers these rows alike.
		w.Present, w.dense, w.vectors[0] = *rows, count == PageSize, vector{w.values.Slice(first, first+count), base}
		for i := range w.rank {
			w.rank[i] = uint16(i * 64)
		}
	}
	return &w.Page
}
