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

// Target is a part of a component that kernels can write.
type Target struct {
	*column.Part
	mover
	least, most []*Vector // bounds
}

// mover compares and copies values of one size.
type mover struct {
	same func(a, b column.Strided, slots []uint16, out *column.Mask)
	move func(dst column.Strided, to []uint16, src column.Strided, from []uint16)
}

func moverOf[T comparable]() mover { return mover{same[T], column.Move[T]} }

// same expects a write to change most rows or few, so that it can branch.
func same[T comparable](a, b column.Strided, slots []uint16, out *column.Mask) {
	if size := unsafe.Sizeof(*new(T)); a.Stride == size && b.Stride == size { // spare two multiplications a row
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

var movers = map[int]mover{8: moverOf[uint8](), 16: moverOf[uint16](), 32: moverOf[uint32](), 64: moverOf[uint64]()}

// NewTarget returns nil for a part that only the VM can write.
func NewTarget(part *column.Part) *Target {
	t, typ := &Target{Part: part}, part.Type
	least, most := []any{typ.Min}, []any{typ.Max}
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
		t.mover = movers[8<<((part.Kind-reflect.Int8)%(reflect.Uint8-reflect.Int8))]
	default:
		t.mover = movers[typ.Bits]
		if typ.Kind == schema.KindUint {
			least, most = append(least, int64(0)), append(most, int64(min(uint64(math.MaxUint64)>>(64-typ.Bits), math.MaxInt64)))
		} else if typ.Kind == schema.KindInt && typ.Bits < 64 {
			least, most = append(least, int64(-1)<<(typ.Bits-1)), append(most, int64(1)<<(typ.Bits-1)-1)
		}
	}
	t.least, t.most = bounds(least), bounds(most)
	if slices.Contains(t.least, nil) || slices.Contains(t.most, nil) {
		return nil
	}
	return t
}

func bounds(values []any) (all []*Vector) {
	for _, v := range values {
		if v != nil {
			all = append(all, Scalar(v))
		}
	}
	return all
}

// Encode validates the rows of v, and returns them as t stores them, in memory that is no page's.
// All must be known, unless t is an entity. It returns false to decline.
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
		out = m.fresh(Int, rows)
		for _, slot := range m.List(rows) {
			*column.At[bool](out.Strided, slot) = v.True.Has(int(slot))
		}
	case (kind == schema.KindString || kind == schema.KindEnum) && v.Kind == String:
		out = m.encodeString(t, v, rows)
	}
	if out == nil {
		return column.Strided{}, false
	}
	v = out
	if v.borrowed {
		out = m.fresh(v.Kind, rows)
		t.move(out.Strided, m.List(rows), v.Strided, m.List(rows))
	}
	return out.Strided, true
}

func (m *Machine) inBounds(t *Target, v *Vector, rows *column.Mask) bool {
	return !slices.ContainsFunc(t.least, func(least *Vector) bool { return !m.all(lessEq, least, v, rows) }) &&
		!slices.ContainsFunc(t.most, func(most *Vector) bool { return !m.all(lessEq, v, most, rows) })
}

func (m *Machine) encodeFloat(t *Target, v *Vector, rows *column.Mask) *Vector {
	v = m.floats(v, rows)
	if v == nil {
		return nil
	}
	out := v
	if t.Kind == reflect.Float32 {
		out = m.fresh(Float, rows)
		for _, slot := range m.List(rows) {
			f := *column.At[float64](v.Strided, slot)
			if math.Abs(f) > math.MaxFloat32 && !math.IsInf(f, 0) {
				return nil
			}
			*column.At[float32](out.Strided, slot) = float32(f)
		}
		if len(t.least)+len(t.most) > 0 {
			v = m.fresh(Float, rows)
			widen(v.Strided, m.List(rows), out.Strided, m.List(rows))
		}
	}
	if !m.inBounds(t, v, rows) {
		return nil
	}
	return out
}

func (m *Machine) encodeInt(t *Target, v *Vector, rows *column.Mask) *Vector {
	whole := toInt(m, []*Vector{v}, rows)
	if whole == nil || (whole != v && !m.all(equal, whole, v, rows)) || !m.inBounds(t, whole, rows) {
		return nil
	}
	return m.narrow(t, whole, rows)
}

func (m *Machine) narrow(t *Target, v *Vector, rows *column.Mask) *Vector {
	if t.Kind == reflect.Int64 {
		return v
	}
	out := m.fresh(Int, rows)
	widths[t.Kind].store(out.Strided, m.List(rows), v.Strided, m.List(rows))
	return out
}

func (m *Machine) encodeEntity(v *Vector, rows *column.Mask) *Vector {
	out := m.fresh(Int, rows)
	for _, slot := range m.List(rows) {
		var e int64
		if v.Known.Has(int(slot)) {
			e = *column.At[int64](v.Strided, slot) ^ math.MinInt64
		}
		if e < 0 { // it was never spawned
			return nil
		}
		*column.At[int64](out.Strided, slot) = e
	}
	return out
}

func (m *Machine) encodeString(t *Target, v *Vector, rows *column.Mask) *Vector {
	codes := m.fresh(Int, rows)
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

// KeepSame keeps those of the rows, all among the slots, in which a dense page has the encoded values already.
func (t *Target) KeepSame(page *column.Page, values column.Strided, rows *column.Mask, slots []uint16) {
	var found column.Mask
	t.same(page.Strided(t.Part), values, slots, &found)
	rows.And(&found)
}

// Store writes encoded values into some slots of a dense page.
func (t *Target) Store(page *column.Page, values column.Strided, slots []uint16) {
	t.move(page.Strided(t.Part), slots, values, slots)
}

// Keep returns a copy of some slots of encoded values that outlives their machine's page.
func (t *Target) Keep(values column.Strided, slots []uint16) column.Strided {
	kept := column.Strided{Base: reflect.ValueOf(new([column.PageSize]uint64)).UnsafePointer(), Stride: 8}
	if t.Kind == reflect.String {
		kept = column.Strided{Base: reflect.ValueOf(new([column.PageSize]string)).UnsafePointer(), Stride: reflect.TypeFor[string]().Size()}
	}
	t.move(kept, slots, values, slots)
	return kept
}
