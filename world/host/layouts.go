package host

import (
	"context"
	"reflect"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// maxSamples and maxSampledEntities bound the search for values that are too large to follow.
const (
	maxSamples         = 32
	maxSampledEntities = 10_000
)

// binding says where a component or resource is in the game's present world.
type binding struct {
	spec layoutSpec
	// c is the game's number for a component. It is -1 for a resource, and for a component that only
	// an earlier world had.
	c int
	// ptr points to a resource. It is the zero Value for a component.
	ptr reflect.Value
	// bound is false if only an earlier world had the component or resource.
	bound bool
}

// Layouts implements [external.Reader]. It adds a layout for each type that it has not seen before.
func (s *source) Layouts(context.Context) ([]*column.Layout, error) {
	err := s.call(func() error {
		s.bindNewTypes()
		return nil
	})
	return s.layouts, err
}

// bindNewTypes gives a binding to each resource and type that lacks one. It reuses the layout that
// an earlier world had for the same type and name.
func (s *source) bindNewTypes() {
	var found []binding
	for _, r := range s.resources[s.boundResources:] {
		spec := layoutSpec{name: r.name, typ: r.ptr.Type().Elem(), resource: true}
		found = append(found, binding{spec: spec, c: -1, ptr: r.ptr, bound: true})
	}
	types := s.game.Types()
	for c := s.boundTypes; c < len(types); c++ {
		spec := layoutSpec{typ: types[c], traits: s.traits(c), initial: s.defaultValue(c, types[c])}
		if s.typeName != nil {
			spec.name = s.typeName(c)
		}
		found = append(found, binding{spec: spec, c: c, bound: true})
	}

	var specs []layoutSpec
	for _, b := range found {
		specs = append(specs, b.spec)
	}
	for _, b := range found {
		s.bind(b, specs)
		if b.spec.resource {
			s.boundResources++
		} else {
			s.boundTypes++
		}
	}
}

// bind adds one binding. others lists the components and resources that are being added with it.
func (s *source) bind(b binding, others []layoutSpec) {
	for n, old := range s.bindings {
		if !old.bound && old.spec.sameAs(b.spec) {
			s.bindings[n] = b
			return
		}
	}

	r := s.reachOf(b.spec.typ)
	for _, other := range others {
		r.stored = append(r.stored, other.typ)
	}
	l := s.newLayout(b.spec, r)
	if r.tooLarge = s.sampleLargePointers(b, l); r.tooLarge != nil {
		l = s.newLayout(b.spec, r)
	}
	l.Name, l.Aliases = s.chooseNames(b.spec, others)
	b.spec.warnIfNameless(l.Name)
	s.layouts = append(s.layouts, l)
	s.bindings = append(s.bindings, b)
}

// reachOf returns the rules for describing a component of type t.
func (s *source) reachOf(t reflect.Type) reach {
	r := reach{component: t, refs: s.refTypes(), editUnexported: s.editUnexported}
	for _, b := range s.bindings {
		r.stored = append(r.stored, b.spec.typ)
	}
	r.readOnlyBase = func(t *schema.Type, current reflect.Value) any {
		if s.applying {
			return nil
		}
		return column.LoadAs(t, current, references{s})
	}
	return r
}

// sampleLargePointers looks at some of the game's values, for pointers that are too large to follow.
func (s *source) sampleLargePointers(b binding, l *column.Layout) (large []reflect.Type) {
	if b.spec.resource || !mayGrow(l.Type, false) {
		return nil // There is only one value of a resource, so its size is not multiplied.
	}
	var ids []uint64
	s.game.Entities(func(id uint64) bool {
		ids = append(ids, id)
		return len(ids) < maxSampledEntities
	})
	samples := 0
	for _, id := range ids {
		v, err := s.get(id, b.c, reflect.PointerTo(l.Go))
		if err != nil || samples == maxSamples {
			break
		}
		if v.IsValid() {
			samples++
			large = append(large, largePointers(l.Type, v.Elem())...)
		}
	}
	return large
}

// defaultValue returns a pointer to the game's default for component c, whose type is t. It returns
// the zero Value if the game has no default of that type.
func (s *source) defaultValue(c int, t reflect.Type) reflect.Value {
	if s.defaults == nil {
		return reflect.Value{}
	}
	v := reflect.ValueOf(s.defaults(c))
	if !v.IsValid() || v.Type() != reflect.PointerTo(t) || v.IsNil() {
		return reflect.Value{}
	}
	return v
}

// layoutSpec is what the game has said about one component or resource.
type layoutSpec struct {
	// name is "" if the name comes from the type.
	name     string
	typ      reflect.Type
	resource bool
	traits   traits
	// initial points to the default value. It is the zero Value if there is none.
	initial reflect.Value
}

// sameAs reports whether two worlds mean the same component or resource.
func (spec layoutSpec) sameAs(other layoutSpec) bool {
	return spec.name == other.name && spec.typ == other.typ && spec.resource == other.resource && spec.traits == other.traits
}

// newLayout returns the layout of a Go type. It cannot fail: a type that no schema can describe
// becomes opaque, so that users can still see it.
func (s *source) newLayout(spec layoutSpec, r reach) *column.Layout {
	c, err := r.rules().FromGo(spec.typ)
	c.Name = "component" // The caller chooses the real name.
	c.Resource = spec.resource
	if err != nil || spec.traits.opaque || c.Check() != nil {
		c.Type = &schema.Type{Kind: schema.KindOpaque, Name: spec.typ.String()}
	}

	l := column.NewHostLayout(c, spec.typ, references{s})
	if spec.traits.pointer {
		l.KeepOrigins()
	}
	if spec.initial.IsValid() && c.Type.Kind != schema.KindOpaque {
		c.Default = value.Map(l.Load(spec.initial.Elem()), savableLeaf)
		if c.Check() != nil || schema.Equal(c.Default, c.Type.Zero()) {
			c.Default = nil
		}
	}
	return l
}

// savableLeaf removes from one part of a default value what a world file cannot hold.
func savableLeaf(leaf any) any {
	switch leaf := leaf.(type) {
	case schema.Opaque:
		return schema.Opaque{Text: leaf.Text}
	case schema.Entity:
		return nil
	}
	return leaf
}
