package kernel

import (
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

func self(m *Machine, _ *node, rows *column.Mask) *Vector {
	out := m.fresh(Entity, rows)
	for _, slot := range m.List(rows) {
		*column.At[int64](out.Strided, slot) = flip(column.EntityAt(m.n, int(slot)))
	}
	return out
}

func has(m *Machine, n *node, rows *column.Mask) *Vector {
	out := m.fresh(Bool, rows)
	out.True = *m.page(n.Component).Rows()
	return out
}

func lacks(m *Machine, n *node, rows *column.Mask) *Vector {
	return m.except(rows, m.page(n.Args[0].Component).Rows())
}

// borrowable has the kind of vector that can read a kind of Go value where it lies.
var borrowable = [reflect.UnsafePointer + 1]Kind{reflect.Int64: Int, reflect.Float64: Float, reflect.String: String}

func read(m *Machine, n *node, rows *column.Mask) *Vector {
	page, part := m.page(n.Component), n.part
	if page == nil {
		return nothing
	}
	var ahead column.Strided
	if part.Kind != reflect.Invalid && !n.repeats {
		ahead = page.ReadAhead(part)
	}
	isCode := part.Type.Kind == schema.KindEnum && part.Kind != reflect.String
	if kind := borrowable[part.Kind]; kind != Nil && page.Dense() && !isCode {
		v := m.vectors.get()
		v.Kind, v.Strided, v.Known, v.borrowed, v.ahead = kind, page.Strided(part), page.Present, true, ahead
		return v
	}
	known := m.mask(rows)
	known.And(&page.Present)
	if known.Empty() {
		return nothing
	}
	if part.Kind == reflect.Invalid {
		return m.box(known, func(slot int) (any, error) { return page.GetPart(slot, part), nil })
	}
	v := m.gather(page, part, known)
	if v != nil && isCode {
		return m.spell(v, part.Type.Fields)
	}
	return v
}

func (m *Machine) gather(page *column.Page, part *column.Part, known *column.Mask) (out *Vector) {
	slots, src := m.List(known), page.Strided(part)
	rows := page.RowsOf(slots, &m.rows)
	switch {
	case part.Kind == reflect.String:
		out = m.fresh(String, known)
		column.Move[string](out.Strided, slots, src, rows)
	case part.Kind == reflect.Float64:
		out = m.fresh(Float, known)
		column.Move[float64](out.Strided, slots, src, rows)
	case part.Kind == reflect.Float32:
		out = m.fresh(Float, known)
		widen(out.Strided, slots, src, rows)
	case part.Kind == reflect.Bool:
		out = m.fresh(Bool, known)
		for i, slot := range slots {
			out.True[slot>>6] |= bit(*column.At[bool](src, rows[i])) << (slot & 63)
		}
	case part.Type.Kind == schema.KindEntity:
		out = m.fresh(Entity, known)
		for i, slot := range slots {
			e := *column.At[schema.Entity](src, rows[i])
			*column.At[int64](out.Strided, slot) = flip(e)
			out.Known[slot>>6] &^= bit(e == 0) << (slot & 63)
		}
	default:
		out = m.fresh(Int, known)
		widths[part.Kind].load(out.Strided, slots, src, rows)
		if part.Kind == reflect.Uint64 && !m.all(lessEq, zero, out, known) {
			return nil
		}
	}
	return out
}

func widen(dst column.Strided, to []uint16, src column.Strided, from []uint16) {
	for i, slot := range to {
		*column.At[float64](dst, slot) = schema.Float32(*column.At[float32](src, from[i]))
	}
}

// spell turns the integers of a Go enum into its names.
func (m *Machine) spell(codes *Vector, names []schema.Field) *Vector {
	out := m.fresh(String, &codes.Known)
	for _, slot := range m.List(&codes.Known) {
		code := *column.At[uint64](codes.Strided, slot)
		if code >= uint64(len(names)) {
			return nil
		}
		*column.At[string](out.Strided, slot) = names[code].Name
	}
	return out
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// width converts one kind of Go integer to and from int64.
type width struct {
	load, store func(dst column.Strided, to []uint16, src column.Strided, from []uint16)
}

func widthOf[T integer]() width { return width{convert[int64, T], convert[T, int64]} }

var widths = [...]width{
	reflect.Int8: widthOf[int8](), reflect.Int16: widthOf[int16](), reflect.Int32: widthOf[int32](), reflect.Int64: widthOf[int64](),
	reflect.Uint8: widthOf[uint8](), reflect.Uint16: widthOf[uint16](), reflect.Uint32: widthOf[uint32](), reflect.Uint64: widthOf[uint64](),
}

func convert[To, From integer](dst column.Strided, to []uint16, src column.Strided, from []uint16) {
	for i, row := range from[:len(to)] {
		*column.At[To](dst, to[i]) = To(*column.At[From](src, row))
	}
}
