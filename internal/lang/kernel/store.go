package kernel

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Target is a component, or a field of one, that kernels can write. To write it, pass the new
// values through [Machine.Encode] and then to [Target.Store].
type Target struct {
	*column.Part
	mover

	// The bounds are inclusive. They come from the schema's range and from the width of an integer.
	lowerBounds []*Vector
	upperBounds []*Vector
}

// mover compares and copies values of one size.
type mover struct {
	markEqual func(a, b column.Strided, slots []uint16, out *column.Mask)
	move      copyFunc
}

func moverOf[T comparable]() mover { return mover{markEqual[T], column.Move[T]} }

// markEqual adds to out the slots in which a and b are equal. A write usually changes most rows or
// few, so the branch on each row is well predicted.
func markEqual[T comparable](a, b column.Strided, slots []uint16, out *column.Mask) {
	if size := unsafe.Sizeof(*new(T)); a.Stride == size && b.Stride == size {
		// Indexing arrays saves two multiplications for each row.
		x, y := (*[column.PageSize]T)(a.Base), (*[column.PageSize]T)(b.Base)
		for _, slot := range slots {
			slot %= column.PageSize
			if x[slot] == y[slot] {
				out.Add(int(slot))
			}
		}
		return
	}
	for _, slot := range slots {
		if *column.At[T](a, slot) == *column.At[T](b, slot) {
			out.Add(int(slot))
		}
	}
}

// movers holds the mover for each width in bits.
var movers = map[int]mover{
	8:  moverOf[uint8](),
	16: moverOf[uint16](),
	32: moverOf[uint32](),
	64: moverOf[uint64](),
}

// NewTarget returns the target for part, or nil if only the VM can write that part.
func NewTarget(part *column.Part) *Target {
	t := &Target{Part: part}
	typ := part.Type
	var lowest, highest any // the limits of an integer's width
	switch {
	case part.ReadOnly, part.Kind == reflect.Invalid:
		return nil
	case part.Kind == reflect.String:
		t.mover = moverOf[string]()
	case part.Kind == reflect.Bool:
		t.mover = movers[8]
	case typ.Kind == schema.KindEntity:
		t.mover = movers[64]
	case typ.Kind == schema.KindEnum:
		t.mover = movers[integerBits(part.Kind)]
	default:
		t.mover = movers[typ.Bits]
		lowest, highest = integerLimits(typ)
	}

	t.lowerBounds = boundVectors(typ.Min, lowest)
	t.upperBounds = boundVectors(typ.Max, highest)
	if slices.Contains(t.lowerBounds, nil) || slices.Contains(t.upperBounds, nil) {
		return nil
	}
	return t
}

// integerBits returns the width of a sized kind of Go integer. It relies on package reflect listing
// both the signed and the unsigned kinds in order of width.
func integerBits(kind reflect.Kind) int {
	return 8 << ((kind - reflect.Int8) % (reflect.Uint8 - reflect.Int8))
}

// integerLimits returns the range of int64 values that fit in t. Both limits are nil if t is not an
// integer, or holds every int64.
func integerLimits(t *schema.Type) (lowest, highest any) {
	switch {
	case t.Kind == schema.KindUint:
		largest := uint64(math.MaxUint64) >> (64 - t.Bits)
		return int64(0), int64(min(largest, math.MaxInt64))
	case t.Kind == schema.KindInt && t.Bits < 64:
		return int64(-1) << (t.Bits - 1), int64(1)<<(t.Bits-1) - 1
	}
	return nil, nil
}

// boundVectors returns the [Scalar] of each value that is not nil.
func boundVectors(values ...any) (all []*Vector) {
	for _, v := range values {
		if v != nil {
			all = append(all, Scalar(v))
		}
	}
	return all
}

// Encode validates the given rows of v, and returns their values in the form that t stores. The
// result never points into a page, so writing to pages cannot change it. No row may be nil, unless
// t holds an entity. Encode returns false to decline.
func (m *Machine) Encode(t *Target, v *Vector, rows *column.Mask) (column.Strided, bool) {
	var out *Vector
	switch kind := t.Type.Kind; {
	case kind == schema.KindFloat:
		out = m.encodeFloat(t, v, rows)
	case kind == schema.KindInt, kind == schema.KindUint:
		out = m.encodeInt(t, v, rows)
	case kind == schema.KindEntity && (v.Kind == Entity || v.Kind == Nil):
		out = m.encodeEntity(v, rows)
	case kind == schema.KindBool && v.Kind == Bool:
		out = m.newVector(Int, rows)
		for _, slot := range m.List(rows) {
			*column.At[bool](out.Strided, slot) = v.True.Has(int(slot))
		}
	case (kind == schema.KindString || kind == schema.KindEnum) && v.Kind == String:
		out = m.encodeString(t, v, rows)
	}
	if out == nil {
		return column.Strided{}, false
	}

	if out.borrowed {
		copied := m.newVector(out.Kind, rows)
		t.move(copied.Strided, m.List(rows), out.Strided, m.List(rows))
		return copied.Strided, true
	}
	return out.Strided, true
}

func (m *Machine) inBounds(t *Target, v *Vector, rows *column.Mask) bool {
	for _, lower := range t.lowerBounds {
		if !m.holdsForAll(lessEq, lower, v, rows) {
			return false
		}
	}
	for _, upper := range t.upperBounds {
		if !m.holdsForAll(lessEq, v, upper, rows) {
			return false
		}
	}
	return true
}

func (m *Machine) encodeFloat(t *Target, v *Vector, rows *column.Mask) *Vector {
	v = m.asFloats(v, rows)
	if v == nil {
		return nil
	}
	out := v
	if t.Kind == reflect.Float32 {
		out = m.newVector(Int, rows) // its words hold float32 values, which are no valid float64
		for _, slot := range m.List(rows) {
			f := *column.At[float64](v.Strided, slot)
			if math.Abs(f) > math.MaxFloat32 && !math.IsInf(f, 0) {
				return nil
			}
			*column.At[float32](out.Strided, slot) = float32(f)
		}
		if len(t.lowerBounds)+len(t.upperBounds) > 0 {
			// The bounds apply to the value after it is rounded to a float32.
			v = m.newVector(Float, rows)
			widenFloat32(v.Strided, m.List(rows), out.Strided, m.List(rows))
		}
	}
	if !m.inBounds(t, v, rows) {
		return nil
	}
	return out
}

func (m *Machine) encodeInt(t *Target, v *Vector, rows *column.Mask) *Vector {
	whole := m.truncate(v, rows)
	if whole == nil {
		return nil
	}
	lostFraction := whole != v && !m.holdsForAll(equal, whole, v, rows)
	if lostFraction || !m.inBounds(t, whole, rows) {
		return nil
	}
	return m.narrow(t, whole, rows)
}

// narrow converts int64 values, which must be in range, to the Go integer that t stores.
func (m *Machine) narrow(t *Target, v *Vector, rows *column.Mask) *Vector {
	if t.Kind == reflect.Int64 {
		return v
	}
	out := m.newVector(Int, rows)
	intConverters[t.Kind].store(out.Strided, m.List(rows), v.Strided, m.List(rows))
	return out
}

func (m *Machine) encodeEntity(v *Vector, rows *column.Mask) *Vector {
	out := m.newVector(Int, rows)
	for _, slot := range m.List(rows) {
		var e int64
		if v.Known.Has(int(slot)) {
			e = *column.At[int64](v.Strided, slot) ^ math.MinInt64
		}
		if e < 0 { // the top bit marks an entity that was never spawned
			return nil
		}
		*column.At[int64](out.Strided, slot) = e
	}
	return out
}

// encodeString encodes a string, or the name of an enum value. A Go enum may store the name's
// index.
func (m *Machine) encodeString(t *Target, v *Vector, rows *column.Mask) *Vector {
	codes := m.newVector(Int, rows)
	for _, slot := range m.List(rows) {
		text := *column.At[string](v.Strided, slot)
		code := slices.IndexFunc(t.Type.Fields, func(f schema.Field) bool { return f.Name == text })
		if len(text) > value.MaxText || (code < 0 && t.Type.Kind == schema.KindEnum) {
			return nil
		}
		*column.At[int64](codes.Strided, slot) = int64(code)
	}
	if t.Kind == reflect.String {
		return v
	}
	return m.narrow(t, codes, rows)
}

// KeepUnchanged narrows rows to those in which a dense page already holds the encoded values. Every
// one of the rows must be among the slots.
func (t *Target) KeepUnchanged(page *column.Page, values column.Strided, rows *column.Mask, slots []uint16) {
	var found column.Mask
	t.markEqual(page.Strided(t.Part), values, slots, &found)
	rows.And(&found)
}

// Store writes encoded values into the given slots of a dense page.
func (t *Target) Store(page *column.Page, values column.Strided, slots []uint16) {
	t.move(page.Strided(t.Part), slots, values, slots)
}

// Clone copies the given slots of encoded values, so that they stay valid after the machine moves
// to another page.
func (t *Target) Clone(values column.Strided, slots []uint16) column.Strided {
	var clone column.Strided
	if t.Kind == reflect.String {
		clone = column.Strided{Base: unsafe.Pointer(new([column.PageSize]string)), Stride: unsafe.Sizeof("")}
	} else {
		clone = column.Strided{Base: unsafe.Pointer(new([column.PageSize]uint64)), Stride: 8}
	}
	t.move(clone, slots, values, slots)
	return clone
}

// TextBytes returns the total length of the strings that w stores in the given rows.
func (m *Machine) TextBytes(w Write, rows *column.Mask) (total int) {
	if w.Target.Kind != reflect.String {
		return 0
	}
	for _, slot := range m.List(rows) {
		total += len(*column.At[string](w.Values, slot))
	}
	return total
}
