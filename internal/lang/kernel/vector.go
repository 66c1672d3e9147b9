package kernel

import (
	"math"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Kind says what the values of a vector are.
type Kind uint8

// The kinds of vector, and how each stores its values.
const (
	Nil    Kind = iota // every row is nil
	Bool               // the mask True
	Int                // int64
	Float              // float64
	Mixed              // float64, in which the rows in True stand for integers
	String             // string
	Entity             // int64, with the top bit flipped so that signed comparison gives id order
)

func (k Kind) isNumber() bool { return k == Int || k == Float || k == Mixed }

// maxExact is the bound below which a float holds every integer.
const maxExact = 1 << 53

// Vector holds a value for each slot of a page. A slot that it was not evaluated for holds garbage.
// A vector is valid until its machine moves to another page or stops.
type Vector struct {
	Kind           Kind
	column.Strided             // the values; a stride of 0 makes every row the same
	Known          column.Mask // the rows that are not nil
	True           column.Mask // the true rows of a Bool vector, or the integer rows of a Mixed one

	borrowed bool           // the values lie in a page, and not in the machine
	nextPage column.Strided // the same column in the next page, if it is worth prefetching
	joined   string         // if not empty, the strings are parts of this one, in the order of their slots
}

var (
	allRows = column.First(column.PageSize)
	allNil  = &Vector{}
	zero    = Scalar(int64(0))
)

// Scalar returns a vector that has the value v in every row, or nil if no kind of vector can hold
// v.
func Scalar(v any) *Vector {
	out := &Vector{Known: allRows}
	switch v := v.(type) {
	case nil:
		return allNil
	case bool:
		out.Kind = Bool
		if v {
			out.True = allRows
		}
	case int64:
		out.Kind = Int
		out.Base = unsafe.Pointer(&v)
	case float64:
		out.Kind = Float
		out.Base = unsafe.Pointer(&v)
	case string:
		out.Kind = String
		out.Base = unsafe.Pointer(&v)
	case schema.Entity:
		out.Kind = Entity
		out.Base = unsafe.Pointer(new(entityKey(v)))
	default:
		return nil
	}
	return out
}

// entityKey returns e as an [Entity] vector stores it.
func entityKey(e schema.Entity) int64 { return int64(e) ^ math.MinInt64 }

// Value returns the schema value in a slot.
func (v *Vector) Value(slot uint16) any {
	switch {
	case !v.Known.Has(int(slot)):
		return nil
	case v.Kind == Bool:
		return v.True.Has(int(slot))
	case v.Kind == Int:
		return *column.At[int64](v.Strided, slot)
	case v.Kind == Entity:
		return v.Entity(slot)
	case v.Kind == String:
		return *column.At[string](v.Strided, slot)
	case v.Kind == Mixed && v.True.Has(int(slot)):
		return int64(*column.At[float64](v.Strided, slot))
	}
	return *column.At[float64](v.Strided, slot)
}

// Entity returns the value in a known slot of an [Entity] vector.
func (v *Vector) Entity(slot uint16) schema.Entity {
	return schema.Entity(*column.At[int64](v.Strided, slot) ^ math.MinInt64)
}

// integerRows returns the rows of a vector of numbers that are integers.
func (v *Vector) integerRows() *column.Mask {
	switch v.Kind {
	case Int:
		return &allRows
	case Mixed:
		return &v.True
	}
	return &allNil.Known
}

// collect builds a vector by calling get for each of the rows. It declines if get fails, if the
// values do not fit in one kind of vector, or if they hold more than maxText bytes of text.
func (m *Machine) collect(rows *column.Mask, get func(slot int) (any, error)) *Vector {
	var byKind [Entity + 1]*Vector
	vectorFor := func(kind Kind, slot int) *Vector {
		if byKind[kind] == nil {
			byKind[kind] = m.newVector(kind, &allNil.Known)
		}
		byKind[kind].Known.Add(slot)
		return byKind[kind]
	}

	textBytes := 0
	for slot := range rows.Slots() {
		value, err := get(slot)
		if err != nil {
			return nil
		}
		at := uint16(slot)
		switch v := value.(type) {
		case nil:
		case bool:
			out := vectorFor(Bool, slot)
			if v {
				out.True.Add(slot)
			}
		case int64:
			*column.At[int64](vectorFor(Int, slot).Strided, at) = v
		case float64:
			*column.At[float64](vectorFor(Float, slot).Strided, at) = v
		case string:
			textBytes += len(v)
			if textBytes > maxText {
				return nil
			}
			*column.At[string](vectorFor(String, slot).Strided, at) = v
		case schema.Entity:
			*column.At[int64](vectorFor(Entity, slot).Strided, at) = entityKey(v)
		default:
			return nil
		}
	}

	out := allNil
	for _, v := range byKind {
		if v != nil && out != nil {
			out = m.merge(v, &v.Known, out, rows)
		}
	}
	return out
}

// merge returns a vector with the values of a in the rows of first, and those of b in the other
// rows. It declines if the two differ in kind, unless both are numbers.
func (m *Machine) merge(a *Vector, first *column.Mask, b *Vector, rows *column.Mask) *Vector {
	fromA := intersect(first, rows)
	fromB := intersect(&b.Known, rows)
	fromA.And(&a.Known)
	fromB.AndNot(first)
	kind := a.Kind
	switch {
	case fromA.Empty():
		return m.withKnown(b, &fromB)
	case fromB.Empty():
		return m.withKnown(a, &fromA)
	case a.Kind == b.Kind:
	case a.Kind.isNumber() && b.Kind.isNumber():
		kind = Mixed
	default:
		return nil
	}
	out := m.newVector(kind, &allNil.Known)
	if !m.copyRows(out, a, &fromA) || !m.copyRows(out, b, &fromB) {
		return nil
	}
	return out
}

// copyRows copies the given rows of v into out. It returns false to decline.
func (m *Machine) copyRows(out, v *Vector, rows *column.Mask) bool {
	out.Known.Or(rows)
	marked := intersect(&v.True, rows)
	if out.Kind == Mixed {
		marked = intersect(v.integerRows(), rows)
		v = m.asFloats(v, rows)
		if v == nil {
			return false
		}
	}
	out.True.Or(&marked)
	switch out.Kind {
	case Bool:
	case String:
		column.Move[string](out.Strided, m.List(rows), v.Strided, m.List(rows))
	default:
		column.Move[uint64](out.Strided, m.List(rows), v.Strided, m.List(rows))
	}
	return true
}

// withKnown returns a vector that shares the values of v, and is nil outside the known rows.
func (m *Machine) withKnown(v *Vector, known *column.Mask) *Vector {
	out := m.vectors.get()
	*out = *v
	out.Known = *known
	return out
}

// asFloats returns v with its values stored as floats, so an Int vector becomes a Mixed one. It
// declines if v does not hold numbers, or if an integer would be rounded.
func (m *Machine) asFloats(v *Vector, rows *column.Mask) *Vector {
	if v.Kind == Float || v.Kind == Mixed {
		return v
	} else if v.Kind != Int {
		return nil
	}
	out := m.newVector(Mixed, rows)
	slots := []uint16{0}
	out.True = allRows
	if v.Stride == 0 {
		out.Stride = 0
	} else {
		slots = m.List(rows)
	}

	var magnitude uint64 // the bits of all the magnitudes, ORed together
	for _, slot := range slots {
		n := *column.At[int64](v.Strided, slot)
		*column.At[float64](out.Strided, slot) = float64(n)
		magnitude |= uint64(n ^ n>>63)
	}
	if magnitude >= maxExact {
		return nil
	}
	return out
}

func intersect(a, b *column.Mask) column.Mask {
	m := *a
	m.And(b)
	return m
}
