package column

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// lane describes one column: a schema type and the Go type that holds it.
type lane struct {
	converter
	typ     *schema.Type
	elem    reflect.Type
	size    uintptr
	dynamic bool // elem is any, holding schema values
	flat    bool // elem has no pointers, so its bytes are its value
	deep    bool // elem has slices, maps or pointers that the schema looks into
	boxed   bool // a row is a pointer to its own elem, or nil, so that absent rows take no room
}

// vector is the rows of one lane in one page.
type vector struct {
	slice reflect.Value
	base  unsafe.Pointer
}

type scalar struct {
	kind schema.Kind
	bits int
}

var scalarTypes = map[scalar]reflect.Type{
	{schema.KindBool, 0}:   reflect.TypeFor[bool](),
	{schema.KindString, 0}: reflect.TypeFor[string](),
	{schema.KindEnum, 0}:   reflect.TypeFor[string](),
	{schema.KindEntity, 0}: reflect.TypeFor[schema.Entity](),
	{schema.KindInt, 8}:    reflect.TypeFor[int8](),
	{schema.KindInt, 16}:   reflect.TypeFor[int16](),
	{schema.KindInt, 32}:   reflect.TypeFor[int32](),
	{schema.KindInt, 64}:   reflect.TypeFor[int64](),
	{schema.KindUint, 8}:   reflect.TypeFor[uint8](),
	{schema.KindUint, 16}:  reflect.TypeFor[uint16](),
	{schema.KindUint, 32}:  reflect.TypeFor[uint32](),
	{schema.KindUint, 64}:  reflect.TypeFor[uint64](),
	{schema.KindFloat, 32}: reflect.TypeFor[float32](),
	{schema.KindFloat, 64}: reflect.TypeFor[float64](),
}

func laneFor(t *schema.Type) lane {
	hasData := slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Type != nil })
	if elem, ok := scalarTypes[scalar{t.Kind, t.Bits}]; ok && !hasData {
		return newLane(t, elem)
	}
	elem := reflect.TypeFor[any]()
	return lane{typ: t, elem: elem, size: elem.Size(), dynamic: true}
}

func newLane(t *schema.Type, elem reflect.Type) lane {
	return lane{typ: t, elem: elem, size: elem.Size(), flat: isFlat(elem), deep: isDeep(t)}
}

func (l *lane) newVector(rows int) vector {
	elem := l.elem
	if l.boxed {
		elem = reflect.PointerTo(elem)
	}
	slice := reflect.MakeSlice(reflect.SliceOf(elem), rows, rows)
	return vector{slice, slice.UnsafePointer()}
}

// value returns the addressable elem in a row.
func (l *lane) value(v vector, row int) reflect.Value {
	held := v.slice.Index(row)
	if !l.boxed {
		return held
	}
	if held.IsNil() {
		held.Set(reflect.New(l.elem))
	}
	return held.Elem()
}

func (l *lane) at(v vector, row int) unsafe.Pointer { return unsafe.Add(v.base, uintptr(row)*l.size) }

func (l *lane) bytes(v vector, row, n int) []byte {
	return unsafe.Slice((*byte)(l.at(v, row)), uintptr(n)*l.size)
}

func (l *lane) get(v vector, row int) any {
	if l.dynamic {
		return *(*any)(l.at(v, row))
	}
	return l.fromGo(l.typ, l.value(v, row))
}

func (l *lane) set(v vector, row int, value any) {
	if l.dynamic {
		*(*any)(l.at(v, row)) = value
		return
	}
	if !setPlain[int64](l, v, row, value) && !setPlain[float64](l, v, row, value) {
		l.toGo(l.typ, l.value(v, row), value)
	}
}

// setPlain stores value without reflection, if it and the lane are both of type T.
func setPlain[T int64 | float64](l *lane, v vector, row int, value any) bool {
	x, ok := value.(T)
	if ok = ok && l.elem == reflect.TypeFor[T]() && !l.boxed; ok {
		*(*T)(l.at(v, row)) = x
	}
	return ok
}

// copy copies n rows. With detach, they then share no writable memory with src.
func (l *lane) copy(dst vector, to int, src vector, from, n int, detach bool) {
	if l.flat {
		copy(l.bytes(dst, to, n), l.bytes(src, from, n))
		return
	}
	for i := range n {
		row := l.value(dst, to+i)
		row.Set(l.value(src, from+i))
		if detach && l.deep {
			unshare(l.typ, row)
		}
	}
}

func (l *lane) equal(a vector, i int, b vector, j int) bool {
	switch {
	case l.flat:
		return bytes.Equal(l.bytes(a, i, 1), l.bytes(b, j, 1))
	case l.dynamic:
		return schema.Equal(l.get(a, i), l.get(b, j))
	}
	return equalGo(l.typ, l.value(a, i), l.value(b, j))
}

// weigh estimates the memory that v keeps alive.
func (l *lane) weigh(v vector) int {
	total := v.slice.Len() * int(l.size)
	if l.flat {
		return total
	}
	for row := range v.slice.Len() {
		switch held := v.slice.Index(row); {
		case l.dynamic:
			total += SizeOf(l.get(v, row))
		case !l.boxed:
			total += weighGo(l.typ, held)
		case !held.IsNil():
			total += int(l.elem.Size()) + weighGo(l.typ, held.Elem())
		}
	}
	return total
}

// SizeOf estimates the bytes that a schema value refers to.
func SizeOf(v any) int {
	const word, header = 8, 24
	switch v := v.(type) {
	case nil, bool:
		return 0
	case string:
		return 2*word + len(v)
	case []any:
		total := header + 2*word*len(v)
		for _, item := range v {
			total += SizeOf(item)
		}
		return total
	case *schema.Object:
		return SizeOf(v.Keys) + SizeOf(v.Values)
	}
	return word
}
