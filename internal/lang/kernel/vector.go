package kernel

import (
	"math"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// Kind says what the values of a vector are.
type Kind uint8

// The kinds.
const (
	Nil    Kind = iota // no row is known
	Bool               // in True
	Int                // int64
	Float              // float64
	Mixed              // float64, but the rows in True stand for integers
	String             // string
	Entity             // int64, with the top bit flipped so that they compare in order
)

func (k Kind) number() bool { return k == Int || k == Float || k == Mixed }

// maxExact is the bound below which a float holds every integer.
const maxExact = 1 << 53

// Vector is a value for each slot of a page. It says nothing of the slots that it
// was not evaluated for, and is good until its machine moves on.
type Vector struct {
	Kind Kind
	column.Strided
	Known column.Mask // the rows that are not nil
	True  column.Mask

	borrowed bool           // the strip lies in a page
	ahead    column.Strided // the same in the next page, if that is worth fetching
}

var (
	everything = column.First(column.PageSize)
	nothing    = &Vector{}
	zero       = Scalar(int64(0))
)

// Scalar returns the vector that is v in every row, or nil if no vector can be.
func Scalar(v any) *Vector {
	out := &Vector{Known: everything}
	switch v := v.(type) {
	case nil:
		return nothing
	case bool:
		out.Kind = Bool
		if v {
			out.True = everything
		}
	case int64:
		out.Kind, out.Base = Int, unsafe.Pointer(&v)
	case float64:
		out.Kind, out.Base = Float, unsafe.Pointer(&v)
	case string:
		out.Kind, out.Base = String, unsafe.Pointer(&v)
	case schema.Entity:
		out.Kind, out.Base = Entity, unsafe.Pointer(new(flip(v)))
	default:
		return nil
	}
	return out
}

func flip(e schema.Entity) int64 { return int64(e) ^ math.MinInt64 }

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
		return schema.Entity(*column.At[int64](v.Strided, slot) ^ math.MinInt64)
	case v.Kind == String:
		return *column.At[string](v.Strided, slot)
	case v.Kind == Mixed && v.True.Has(int(slot)):
		return int64(*column.At[float64](v.Strided, slot))
	}
	return *column.At[float64](v.Strided, slot)
}

// integers returns the rows of a vector of numbers that are integers.
func (v *Vector) integers() *column.Mask {
	switch v.Kind {
	case Int:
		return &everything
	case Mixed:
		return &v.True
	}
	return &nothing.Known
}

// box makes a vector of what get gives for each of the rows.
func (m *Machine) box(rows *column.Mask, get func(slot int) (any, error)) *Vector {
	var of [Entity + 1]*Vector // the rows of each kind
	var text int
	into := func(kind Kind, slot int) *Vector {
		if of[kind] == nil {
			of[kind] = m.fresh(kind, &nothing.Known)
		}
		of[kind].Known.Add(slot)
		return of[kind]
	}
	for slot := range rows.Slots() {
		value, err := get(slot)
		if err != nil {
			return nil
		}
		at := uint16(slot)
		switch v := value.(type) {
		case nil:
		case bool:
			out := into(Bool, slot)
			if v {
				out.True.Add(slot)
			}
		case int64:
			*column.At[int64](into(Int, slot).Strided, at) = v
		case float64:
			*column.At[float64](into(Float, slot).Strided, at) = v
		case string:
			text += len(v)
			if text > maxText {
				return nil
			}
			*column.At[string](into(String, slot).Strided, at) = v
		case schema.Entity:
			*column.At[int64](into(Entity, slot).Strided, at) = flip(v)
		default:
			return nil
		}
	}
	out := nothing
	for _, v := range of {
		if v != nil && out != nil {
			out = m.merge(v, &v.Known, out, rows)
		}
	}
	return out
}

// merge returns a in the rows of first, and b in the rest of the rows.
func (m *Machine) merge(a *Vector, first *column.Mask, b *Vector, rows *column.Mask) *Vector {
	fromA, fromB := both(first, rows), both(&b.Known, rows)
	fromA.And(&a.Known)
	fromB.AndNot(first)
	kind := a.Kind
	switch {
	case fromA.Empty():
		return m.within(b, &fromB)
	case fromB.Empty():
		return m.within(a, &fromA)
	case a.Kind == b.Kind:
	case a.Kind.number() && b.Kind.number():
		kind = Mixed
	default:
		return nil
	}
	out := m.fresh(kind, &nothing.Known)
	if !m.fill(out, a, &fromA) || !m.fill(out, b, &fromB) {
		return nil
	}
	return out
}

// fill copies some rows of v into out.
func (m *Machine) fill(out, v *Vector, rows *column.Mask) bool {
	out.Known.Or(rows)
	marked := both(&v.True, rows)
	if out.Kind == Mixed {
		marked, v = both(v.integers(), rows), m.floats(v, rows)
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

// within returns v with only the given rows known.
func (m *Machine) within(v *Vector, known *column.Mask) *Vector {
	out := m.vectors.get()
	*out = *v
	out.Known = *known
	return out
}

// floats returns a vector of numbers with its strip as floats, or nil if one would be rounded.
func (m *Machine) floats(v *Vector, rows *column.Mask) *Vector {
	if v.Kind == Float || v.Kind == Mixed {
		return v
	} else if v.Kind != Int {
		return nil
	}
	out, slots := m.fresh(Mixed, rows), []uint16{0}
	out.True = everything
	if v.Stride == 0 {
		out.Stride = 0
	} else {
		slots = m.List(rows)
	}
	var size uint64
	for _, slot := range slots {
		n := *column.At[int64](v.Strided, slot)
		*column.At[float64](out.Strided, slot), size = float64(n), size|uint64(n^n>>63)
	}
	if size >= maxExact {
		return nil
	}
	return out
}

func both(a, b *column.Mask) column.Mask {
	m := *a
	m.And(b)
	return m
}
