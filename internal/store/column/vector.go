package column

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ecsctl/ecsctl/schema"
)

// columnType describes one column of a layout: a schema type and the Go type that stores it.
type columnType struct {
	converter
	typ  *schema.Type
	elem reflect.Type // the Go type of one value
	size uintptr      // the bytes in one row

	// dynamic is set if elem is the type any, and holds schema values.
	dynamic bool
	// pointerFree is set if elem has no pointers, so values can be copied and compared as bytes.
	pointerFree bool
	// hasReferences is set if elem has slices, maps or pointers whose contents the schema describes.
	hasReferences bool
	// boxed is set if a row holds a pointer to its value, or nil, so that absent rows take no space.
	boxed bool
}

// vector is the storage of one column in one page.
type vector struct {
	slice reflect.Value
	base  unsafe.Pointer // the address of the slice's first element
}

type scalarKey struct {
	kind schema.Kind
	bits int
}

// scalarTypes gives the Go type that stores each scalar schema type.
var scalarTypes = map[scalarKey]reflect.Type{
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

// columnTypeFor returns the column for a run-time type. A scalar is stored as its Go equivalent,
// and any other value in a dynamic column.
func columnTypeFor(t *schema.Type) columnType {
	hasData := slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return f.Type != nil })
	if elem, ok := scalarTypes[scalarKey{t.Kind, t.Bits}]; ok && !hasData {
		return newGoColumnType(t, elem)
	}
	elem := reflect.TypeFor[any]()
	return columnType{typ: t, elem: elem, size: elem.Size(), dynamic: true}
}

// newGoColumnType returns a column that stores values of t as the Go type elem.
func newGoColumnType(t *schema.Type, elem reflect.Type) columnType {
	return columnType{
		typ:           t,
		elem:          elem,
		size:          elem.Size(),
		pointerFree:   isPointerFree(elem),
		hasReferences: hasReferences(t),
	}
}

func (c *columnType) newVector(rows int) vector {
	elem := c.elem
	if c.boxed {
		elem = reflect.PointerTo(elem)
	}
	slice := reflect.MakeSlice(reflect.SliceOf(elem), rows, rows)
	return vector{slice, slice.UnsafePointer()}
}

// value returns the addressable Go value in a row. In a boxed column it allocates the value if
// necessary.
func (c *columnType) value(v vector, row int) reflect.Value {
	held := v.slice.Index(row)
	if !c.boxed {
		return held
	}
	if held.IsNil() {
		held.Set(reflect.New(c.elem))
	}
	return held.Elem()
}

// at returns the address of a row.
func (c *columnType) at(v vector, row int) unsafe.Pointer {
	return unsafe.Add(v.base, uintptr(row)*c.size)
}

// bytes returns the memory of n consecutive rows.
func (c *columnType) bytes(v vector, row, n int) []byte {
	return unsafe.Slice((*byte)(c.at(v, row)), uintptr(n)*c.size)
}

// get returns a row as a schema value.
func (c *columnType) get(v vector, row int) any {
	if c.dynamic {
		return *(*any)(c.at(v, row))
	}
	return c.fromGo(c.typ, c.value(v, row))
}

// set stores a schema value in a row.
func (c *columnType) set(v vector, row int, value any) {
	if c.dynamic {
		*(*any)(c.at(v, row)) = value
		return
	}
	if !setDirect[int64](c, v, row, value) && !setDirect[float64](c, v, row, value) {
		c.toGo(c.typ, c.value(v, row), value)
	}
}

// setDirect stores value without reflection if both value and the column have type T. It reports
// whether it did.
func setDirect[T int64 | float64](c *columnType, v vector, row int, value any) bool {
	x, ok := value.(T)
	ok = ok && c.elem == reflect.TypeFor[T]() && !c.boxed
	if ok {
		*(*T)(c.at(v, row)) = x
	}
	return ok
}

// copy copies n consecutive rows. With deepCopy, the copies share no writable memory with src.
func (c *columnType) copy(dst vector, to int, src vector, from, n int, deepCopy bool) {
	if c.pointerFree {
		copy(c.bytes(dst, to, n), c.bytes(src, from, n))
		return
	}
	if n > 1 && !c.boxed && (!deepCopy || !c.hasReferences) {
		reflect.Copy(dst.slice.Slice(to, to+n), src.slice.Slice(from, from+n))
		return
	}
	for i := range n {
		row := c.value(dst, to+i)
		row.Set(c.value(src, from+i))
		if deepCopy && c.hasReferences {
			unshare(c.typ, row)
		}
	}
}

// comparesAsBytes reports whether two values are equal exactly when their bytes are. That includes
// the column of [Layout.KeepOrigins], whose addresses are never followed.
func (c *columnType) comparesAsBytes() bool {
	return c.pointerFree || c.elem.Kind() == reflect.UnsafePointer
}

// equal reports whether row i of a equals row j of b.
func (c *columnType) equal(a vector, i int, b vector, j int) bool {
	switch {
	case c.comparesAsBytes():
		return bytes.Equal(c.bytes(a, i, 1), c.bytes(b, j, 1))
	case c.dynamic:
		return schema.Equal(c.get(a, i), c.get(b, j))
	}
	return equalGo(c.typ, c.value(a, i), c.value(b, j))
}

// estimateBytes estimates the memory that v keeps alive.
func (c *columnType) estimateBytes(v vector) int {
	total := v.slice.Len() * int(c.size)
	if c.pointerFree {
		return total
	}
	for row := range v.slice.Len() {
		total += c.referencedBytes(v, row)
	}
	return total
}

// referencedBytes estimates the memory that one row refers to.
func (c *columnType) referencedBytes(v vector, row int) int {
	switch held := v.slice.Index(row); {
	case c.dynamic:
		return SizeOf(c.get(v, row))
	case !c.boxed:
		return referencedBytes(c.typ, held)
	case !held.IsNil():
		return int(c.elem.Size()) + referencedBytes(c.typ, held.Elem())
	}
	return 0
}

// SizeOf estimates the bytes of memory that a schema value refers to.
func SizeOf(v any) int {
	const (
		word        = 8
		sliceHeader = 24
	)
	switch v := v.(type) {
	case nil, bool:
		return 0
	case string:
		return 2*word + len(v)
	case []any:
		total := sliceHeader + 2*word*len(v)
		for _, item := range v {
			total += SizeOf(item)
		}
		return total
	case *schema.Object:
		return SizeOf(v.Keys) + SizeOf(v.Values)
	}
	return word
}
