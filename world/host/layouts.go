package host

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Layouts implements [external.Reader]. It adds a layout for each type that it has not seen before.
func (s *source) Layouts(context.Context) ([]*column.Layout, error) {
	err := s.call(func() error {
		for i := len(s.layouts); i < len(s.resources); i++ {
			r := s.resources[i]
			spec := layoutSpec{name: r.name, typ: r.ptr.Type().Elem(), resource: true}
			s.layouts = append(s.layouts, s.newLayout(spec))
		}
		types := s.game.Types()
		for c := len(s.layouts) - len(s.resources); c < len(types); c++ {
			spec := layoutSpec{typ: types[c]}
			if s.typeName != nil {
				spec.name = s.typeName(c)
			}
			spec.traits = s.traits(c)
			spec.initial = s.defaultValue(c, types[c])
			s.layouts = append(s.layouts, s.newLayout(spec))
		}
		return nil
	})
	return s.layouts, err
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

// newLayout returns the layout of a Go type. It cannot fail: a type that no schema can describe
// becomes opaque, so that users can still see it.
func (s *source) newLayout(spec layoutSpec) *column.Layout {
	rules := schema.GoRules{
		Entities:   slices.Collect(maps.Keys(s.refs)),
		Foreign:    true,
		Unexported: s.editUnexported,
	}
	c, err := rules.FromGo(spec.typ)
	c.Name = s.uniqueName(cmp.Or(spec.name, c.Name, "component"))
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

// uniqueName returns name, with a number appended if the name is taken.
func (s *source) uniqueName(name string) string {
	base := strings.ToValidUTF8(name, "\uFFFD")
	name = base
	for n := 2; s.isNameTaken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// isNameTaken reports whether name is reserved, or belongs to a component or resource.
func (s *source) isNameTaken(name string) bool {
	hasName := func(l *column.Layout) bool { return l.Name == name }
	return name == "self" || s.hasOverlay(name) || slices.ContainsFunc(s.layouts, hasName)
}
