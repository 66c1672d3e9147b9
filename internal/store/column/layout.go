package column

import (
	"reflect"
	"sync"

	"github.com/ecsctl/ecsctl/schema"
)

// Whole is passed in place of a field index to mean the whole component.
const Whole = -1

// MaxRowBytes is the size of the largest Go value that a page should store inline. A dense page
// allocates [PageSize] values, however few are present.
const MaxRowBytes = 16 << 10

// Layout is a component's definition together with the arrangement of its values in memory. A
// layout is immutable, and its address identifies the component: redefining a component creates a
// new layout.
type Layout struct {
	*schema.Component
	// Go is the type that a game registered, or nil for a run-time component.
	Go reflect.Type
	// External is set if the values live in a game's own storage.
	External bool
	// Builtin is set for a type that comes with a game's engine, and is not the game's own.
	Builtin bool
	// Inferred is set if the type was guessed from a file's data, so that an edit may widen it.
	Inferred bool
	// MayBeBool is set for an inferred tag that its file spells as true. An edit may widen it to a bool.
	MayBeBool bool
	// Aliases are other names that commands may use for the component.
	Aliases []string

	columns []columnType
	// hasPointers is set for an external layout whose schema follows pointers.
	hasPointers bool
	// columnPerField is set if each struct field has a column. Otherwise, one column holds the
	// whole value.
	columnPerField bool
	keys           []any // the field names, shared by every object that Get returns
	slab           slab
	densePool      sync.Pool // zeroed vectors for dense pages
	snapshotPool   sync.Pool // released snapshots, which are not zeroed
}

// NewLayout returns the layout of a run-time component, which has one typed column per field.
func NewLayout(c *schema.Component) *Layout {
	l := &Layout{Component: c, columnPerField: c.Type.Kind == schema.KindStruct}
	if !l.columnPerField {
		l.columns = []columnType{columnTypeFor(c.Type)}
		return l
	}
	for _, f := range c.Type.Fields {
		l.columns = append(l.columns, columnTypeFor(f.Type))
		l.keys = append(l.keys, f.Name)
	}
	return l
}

// NewGoLayout returns the layout of a component that was derived from the Go type t. It has a
// single column of t.
func NewGoLayout(c *schema.Component, t reflect.Type) *Layout {
	return &Layout{Component: c, Go: t, columns: []columnType{newGoColumnType(c.Type, t)}}
}

// NewHostLayout is like [NewGoLayout], for a component in a game's own storage. refs may be nil.
// A type larger than [MaxRowBytes] is stored by reference, so [Pointer] must not be used on the
// pages of this layout.
func NewHostLayout(c *schema.Component, t reflect.Type, refs Refs) *Layout {
	l := NewGoLayout(c, t)
	l.External = true
	l.hasPointers = hasPointers(c.Type)

	col := &l.columns[0]
	col.refs = refs
	if t.Size() > MaxRowBytes {
		col.boxed = true
		col.pointerFree = false
		col.size = reflect.PointerTo(t).Size()
	}
	return l
}

// Store writes a whole value into the addressable Go value v, touching only the parts that differ.
func (l *Layout) Store(v reflect.Value, value any) { l.columns[0].toGo(l.Type, v, value) }

// Load returns the schema value for the addressable Go value v. It is the inverse of
// [Layout.Store].
func (l *Layout) Load(v reflect.Value) any { return l.columns[0].fromGo(l.Type, v) }

// Equal reports whether two addressable Go values of the component are equal.
func (l *Layout) Equal(a, b reflect.Value) bool { return equalGo(l.Type, a, b) }

// HasReferences reports whether a shallow copy of a value shares memory that Go code can write to, such as
// the elements of a slice.
func (l *Layout) HasReferences() bool { return l.Go != nil && l.columns[0].hasReferences }

// Capacity returns the number of slots in a page. A resource has only slot 0 of page 0.
func (l *Layout) Capacity() int {
	if l.Resource {
		return 1
	}
	return PageSize
}

func (l *Layout) newVectors(rows int) []vector {
	vectors := make([]vector, len(l.columns))
	for i := range l.columns {
		vectors[i] = l.columns[i].newVector(rows)
	}
	return vectors
}

// denseVectors returns zeroed vectors with a row for every slot.
func (l *Layout) denseVectors() []vector {
	if spare, ok := l.densePool.Get().(*[]vector); ok {
		return *spare
	}
	if l.PointerFree() && !l.Resource && !l.External {
		return l.slab.take(l)
	}
	return l.newVectors(l.Capacity())
}

// recycle zeroes the vectors of a dense page and keeps them for denseVectors to reuse.
func (l *Layout) recycle(dense []vector) {
	for _, v := range dense {
		v.slice.Clear()
	}
	l.densePool.Put(&dense)
}

// LoadAs returns the schema value for the Go value v, whose type is t.
func LoadAs(t *schema.Type, v reflect.Value, refs Refs) any {
	return converter{refs: refs}.fromGo(t, addressableCopy(v))
}
