package host

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

func (s *source) Layouts(context.Context) ([]*column.Layout, error) {
	err := s.call(func() error {
		for _, r := range s.resources[min(len(s.layouts), len(s.resources)):] {
			s.layouts = append(s.layouts, s.newLayout(r.name, r.ptr.Type().Elem(), true, traits{}, reflect.Value{}))
		}
		types := s.game.Types()
		for c := len(s.layouts) - len(s.resources); c < len(types); c++ {
			var name string
			if s.typeName != nil {
				name = s.typeName(c)
			}
			s.layouts = append(s.layouts, s.newLayout(name, types[c], false, s.traits(c), s.defaultValue(c, types[c])))
		}
		return nil
	})
	return s.layouts, err
}

// defaultValue returns a pointer to the game's default for component c, or the zero Value.
func (s *source) defaultValue(c int, t reflect.Type) reflect.Value {
	if s.defaults != nil {
		if v := reflect.ValueOf(s.defaults(c)); v.IsValid() && v.Type() == reflect.PointerTo(t) && !v.IsNil() {
			return v
		}
	}
	return reflect.Value{}
}

func (s *source) rules() schema.GoRules {
	return schema.GoRules{Entities: slices.Collect(maps.Keys(s.refs)), Foreign: true, Unexported: s.editUnexported}
}

// newLayout describes a Go type, whatever it is: one that has no schema can still be looked at.
func (s *source) newLayout(name string, t reflect.Type, resource bool, traits traits, initial reflect.Value) *column.Layout {
	c, err := s.rules().FromGo(t)
	c.Name, c.Resource = s.uniqueName(cmp.Or(name, c.Name, "component")), resource
	if err != nil || traits.opaque || c.Check() != nil {
		c.Type = &schema.Type{Kind: schema.KindOpaque, Name: t.String()}
	}
	l := column.NewHostLayout(c, t, references{s})
	if traits.pointer {
		l.KeepOrigins()
	}
	if initial.IsValid() && c.Type.Kind != schema.KindOpaque {
		c.Default = value.Map(l.Load(initial.Elem()), func(leaf any) any {
			switch leaf := leaf.(type) { // a file must be able to hold it
			case schema.Opaque:
				return schema.Opaque{Text: leaf.Text}
			case schema.Entity:
				return nil
			}
			return leaf
		})
		if c.Check() != nil || schema.Equal(c.Default, c.Type.Zero()) {
			c.Default = nil
		}
	}
	return l
}

// uniqueName returns name, with a number after it if it is taken.
func (s *source) uniqueName(name string) string {
	taken := func(name string) bool {
		return name == "self" || s.hasOverlay(name) || slices.ContainsFunc(s.layouts, func(l *column.Layout) bool { return l.Name == name })
	}
	name = strings.ToValidUTF8(name, "\uFFFD")
	n, base := 2, name
	for ; taken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// references implements [column.Refs].
type references struct{ *source }

// Entity takes a reference that cannot be read as nil.
func (r references) Entity(ref reflect.Value) (e schema.Entity) {
	defer func() { _ = recover() }()
	if id, ok := r.refs[ref.Type()].toID(ref); ok {
		return r.ids.Handle(id)
	}
	return 0
}

func (r references) Refer(ref reflect.Value, e schema.Entity) {
	if err := r.refer(ref, e); err != nil {
		journal.Fail("%w", err)
	}
}

func (r references) refer(ref reflect.Value, e schema.Entity) error {
	return r.call(func() error {
		id, alive := r.ids.ID(e)
		if !alive || !r.game.Alive(id) {
			return fmt.Errorf("the game's own components cannot be made to refer to %s, which is dead", r.ids.Format(e))
		}
		convert := r.refs[ref.Type()]
		made := convert.fromID(id)
		if back, ok := convert.toID(made); !ok || back != id {
			return fmt.Errorf("a %s cannot refer to %s: the game would not read it as that entity", ref.Type(), r.ids.Format(e))
		}
		ref.Set(made)
		return nil
	})
}
