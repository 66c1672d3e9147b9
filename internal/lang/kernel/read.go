package kernel

import (
	"reflect"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// self is the kernel for the current entity.
func self(m *Machine, _ *node, rows *column.Mask) *Vector {
	return m.countFrom(Entity, entityKey(column.EntityAt(m.pageNumber, 0)), rows)
}

// slotNumbers is the vector that holds the number of each slot.
var slotNumbers = func() *Vector {
	numbers := new([column.PageSize]int64)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return &Vector{Kind: Int, Strided: column.Strided{Base: unsafe.Pointer(numbers), Stride: 8}, Known: allRows}
}()

// countFrom returns a vector that holds first in slot 0, and one more in each slot after it.
func (m *Machine) countFrom(kind Kind, first int64, rows *column.Mask) *Vector {
	out := m.newVector(kind, rows)
	start := m.newVector(Int, rows)
	start.Stride = 0
	*(*int64)(start.Base) = first
	addInts(m, out, start, slotNumbers, rows) // the entities of a page cannot overflow
	return out
}

// has tests for the presence of a component.
func has(m *Machine, n *node, rows *column.Mask) *Vector {
	out := m.newVector(Bool, rows)
	out.True = *m.pageOf(n.Component).Rows()
	return out
}

// isAbsent is `component == nil`, for a component that is nil only where it is absent.
func isAbsent(m *Machine, n *node, rows *column.Mask) *Vector {
	return m.trueExcept(rows, m.pageOf(n.Args[0].Component).Rows())
}

// borrowable maps a kind of Go value to the kind of vector that can read it in place, with no copy.
var borrowable = [reflect.UnsafePointer + 1]Kind{
	reflect.Int64:   Int,
	reflect.Float64: Float,
	reflect.String:  String,
}

// read is the kernel for a component, or for a field of one. If the page is dense and stores the
// values as a vector would, the result points into the page. Otherwise the values are copied.
func read(m *Machine, n *node, rows *column.Mask) *Vector {
	page := m.pageOf(n.Component)
	part := n.part
	if page == nil {
		return allNil
	}

	var nextPage column.Strided
	if part.Kind != reflect.Invalid && !n.alreadyRead {
		nextPage = page.ReadAhead(part)
	}
	if kind := borrowable[part.Kind]; kind != Nil && page.Dense() && !isEnumCode(part) {
		v := m.vectors.get()
		v.Kind = kind
		v.Strided = page.Strided(part)
		v.Known = page.Present
		v.borrowed = true
		v.joined = ""
		v.nextPage = nextPage
		return v
	}

	known := m.copyMask(rows)
	known.And(&page.Present)
	if known.Empty() {
		return allNil
	}
	if part.Kind == reflect.Invalid { // the part is not stored as a plain Go scalar
		return m.collect(known, func(slot int) (any, error) { return page.GetPart(slot, part), nil })
	}
	return m.decode(part, page.Strided(part), page.RowsOf(m.List(known), &m.rowBuffer), known)
}

// isEnumCode reports whether a part stores an enum as the index of its name.
func isEnumCode(part *column.Part) bool {
	return part.Type.Kind == schema.KindEnum && part.Kind != reflect.String
}

// decode copies stored values into the known slots of a new vector. rows holds the index in src
// for each of those slots. It declines a uint64 that does not fit in an int64.
func (m *Machine) decode(part *column.Part, src column.Strided, rows []uint16, known *column.Mask) (out *Vector) {
	slots := m.List(known)
	switch {
	case part.Kind == reflect.String:
		out = m.newVector(String, known)
		column.Move[string](out.Strided, slots, src, rows)
	case part.Kind == reflect.Float64:
		out = m.newVector(Float, known)
		column.Move[float64](out.Strided, slots, src, rows)
	case part.Kind == reflect.Float32:
		out = m.newVector(Float, known)
		widenFloat32(out.Strided, slots, src, rows)
	case part.Kind == reflect.Bool:
		out = m.newVector(Bool, known)
		for i, slot := range slots {
			out.True[slot>>6] |= bit(*column.At[bool](src, rows[i])) << (slot & 63)
		}
	case part.Type.Kind == schema.KindEntity:
		out = m.newVector(Entity, known)
		for i, slot := range slots {
			e := *column.At[schema.Entity](src, rows[i])
			*column.At[int64](out.Strided, slot) = entityKey(e)
			out.Known[slot>>6] &^= bit(e == 0) << (slot & 63) // the zero entity is nil
		}
	default:
		out = m.newVector(Int, known)
		intConverters[part.Kind].load(out.Strided, slots, src, rows)
		if part.Kind == reflect.Uint64 && !m.holdsForAll(lessEq, zero, out, known) {
			return nil
		}
		if isEnumCode(part) {
			return m.enumNames(out, part.Type.Fields)
		}
	}
	return out
}

// widenFloat32 copies float32 values into float64 ones, converting them as the VM does.
func widenFloat32(dst column.Strided, to []uint16, src column.Strided, from []uint16) {
	for i, slot := range to {
		*column.At[float64](dst, slot) = schema.Float32(*column.At[float32](src, from[i]))
	}
}

// enumNames turns the integer codes of a Go enum into its names. It declines a code that has no
// name.
func (m *Machine) enumNames(codes *Vector, names []schema.Field) *Vector {
	out := m.newVector(String, &codes.Known)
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

// copyFunc copies the values at the indexes from in src to the indexes to in dst.
type copyFunc func(dst column.Strided, to []uint16, src column.Strided, from []uint16)

// intConverter converts one kind of Go integer to and from int64.
type intConverter struct {
	load  copyFunc // converts to int64
	store copyFunc // converts from int64
}

func intConverterOf[T integer]() intConverter {
	return intConverter{convert[int64, T], convert[T, int64]}
}

var intConverters = [...]intConverter{
	reflect.Int8:   intConverterOf[int8](),
	reflect.Int16:  intConverterOf[int16](),
	reflect.Int32:  intConverterOf[int32](),
	reflect.Int64:  intConverterOf[int64](),
	reflect.Uint8:  intConverterOf[uint8](),
	reflect.Uint16: intConverterOf[uint16](),
	reflect.Uint32: intConverterOf[uint32](),
	reflect.Uint64: intConverterOf[uint64](),
}

func convert[To, From integer](dst column.Strided, to []uint16, src column.Strided, from []uint16) {
	for i, row := range from[:len(to)] {
		*column.At[To](dst, to[i]) = To(*column.At[From](src, row))
	}
}
