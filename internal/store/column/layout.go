package column

import (
	"reflect"
	"sync"

	"github.com/ecsctl/ecsctl/schema"
)

// Whole stands for a whole component where a field's index is expected.
const Whole = -1

// MaxRowBytes is the largest Go value that is worth a page, which has room for [PageSize] of them.
const MaxRowBytes = 16 << 10

// Layout is a component together with how its values lie in memory. It never
// changes, and its address identifies the component: defining it again makes a new one.
type Layout struct {
	*schema.Component
	// Go is the type that a game registered, or nil for a run-time component.
	Go reflect.Type
	// External is set if the values lie in a game's own storage.
	External bool
	// Inferred is set if the type was guessed from a file's data, so that an edit may widen it.
	Inferred bool

	lanes []lane
	split bool      // a lane per field, not one for the whole value
	keys  []any     // field names, shared by every value read
	spare sync.Pool // dense vectors, zeroed
	dirty sync.Pool // snapshots
}

// NewLayout lays out a run-time component: a typed lane per field.
func NewLayout(c *schema.Component) *Layout {
	l := &Layout{Component: c, split: c.Type.Kind == schema.KindStruct}
	if !l.split {
		l.lanes = []lane{laneFor(c.Type)}
		return l
	}
	for _, f := range c.Type.Fields {
		l.lanes = append(l.lanes, laneFor(f.Type))
		l.keys = append(l.keys, f.Name)
	}
	return l
}

// NewGoLayout lays out a component that came from the Go type t: one lane of t.
func NewGoLayout(c *schema.Component, t reflect.Type) *Layout {
	return &Layout{Component: c, Go: t, lanes: []lane{newLane(c.Type, t)}}
}

// NewHostLayout is [NewGoLayout] for a component in a game's own storage. refs may be nil.
// t may be of any size, so its pages are not for [Pointer].
func NewHostLayout(c *schema.Component, t reflect.Type, refs Refs) *Layout {
	l := NewGoLayout(c, t)
	lane := &l.lanes[0]
	l.External, lane.refs = true, refs
	if t.Size() > MaxRowBytes {
		lane.boxed, lane.flat, lane.size = true, false, reflect.PointerTo(t).Size()
	}
	return l
}

// Store writes a whole value into the addressable Go value v, touching only the parts that differ.
func (l *Layout) Store(v reflect.Value, value any) { l.lanes[0].toGo(l.Type, v, value) }

// Load is the inverse of [Layout.Store].
func (l *Layout) Load(v reflect.Value) any { return l.lanes[0].fromGo(l.Type, v) }

// Equal compares two addressable Go values.
func (l *Layout) Equal(a, b reflect.Value) bool { return equalGo(l.Type, a, b) }

// Shared reports whether a copy of a value shares memory that Go code can
// write to, as with a slice.
func (l *Layout) Shared() bool { return l.Go != nil && l.lanes[0].deep }

// Capacity returns how many slots a page has. A resource has only slot 0 of page 0.
func (l *Layout) Capacity() int {
	if l.Resource {
		return 1
	}
	return PageSize
}

func (l *Layout) newVectors(rows int) []vector {
	vectors := make([]vector, len(l.lanes))
	for i := range l.lanes {
		vectors[i] = l.lanes[i].newVector(rows)
	}
	return vectors
}

// denseVectors returns zeroed vectors with a row for every slot.
func (l *Layout) denseVectors() []vector {
	if spare, ok := l.spare.Get().(*[]vector); ok {
		return *spare
	}
	return l.newVectors(l.Capacity())
}

func (l *Layout) recycle(dense []vector) {
	for _, v := range dense {
		v.slice.Clear()
	}
	l.spare.Put(&dense)
}
