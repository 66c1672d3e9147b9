package schema

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
)

// FromGo derives a component from a Go type. The component and its fields are
// named in lower camel case, so Regenerate.PerTurn is regenerate.perTurn, and
// an embedded struct's fields are promoted.
//
// A field's ecs tag holds a name, which may be empty, and then options:
//
//	ecs:"hp,min=0,max=9,default=1"
//	ecs:",enum=wander|chase"   on a string, or on an integer that counts from 0
//	ecs:",any"                 on the Go type any: free-form data
//	ecs:",default='[1,2]'"     single quotes keep commas; a list, map or struct is JSON
//	ecs:",readonly"            commands may not change it
//	ecs:",shared"              a pointer, slice or map that is not this entity's own: opaque
//	ecs:"-"                    not shown, saved or undone
//
// An unexported field is read-only unless it has a tag. A pointer is an optional
// value. What has no schema is opaque: funcs, channels, interfaces, recursive
// types, structs with nothing exported, and pointers to structs that hide a field.
func FromGo(t reflect.Type) (*Component, error) { return GoRules{}.FromGo(t) }

// durationName is the Name of an integer that counts nanoseconds, and can be given as "1.5s".
const durationName = "time.Duration"

// GoRules adjusts [FromGo] for types that were not written with ecsctl in mind.
type GoRules struct {
	// Entities are the types, besides [Entity], that refer to an entity.
	Entities []reflect.Type
	// Foreign makes a pointer opaque if there are more pointers behind it, so that
	// one field cannot pull a whole game into every entity. And no field is an
	// error: a bad tag is ignored, a name that is taken gets a number, and what
	// cannot be described is opaque.
	Foreign bool
	// Unexported lets commands change unexported fields.
	Unexported bool
	// Tag is a tag for the component as a whole.
	Tag string
}

// FromGo is [FromGo] under the rules.
func (r GoRules) FromGo(t reflect.Type) (*Component, error) {
	name, _, _ := strings.Cut(t.Name(), "[")
	c := &Component{Name: names.LowerCamel(name)}
	var err error
	switch {
	case t.Kind() != reflect.Struct || slices.Contains(r.Entities, t):
		c.Type, err = r.typeFromGo(t, nil)
	case slices.Contains([]string{"time", "sync", "sync/atomic"}, t.PkgPath()):
		c.Type = &Type{Kind: KindOpaque, Name: t.String()}
	default:
		c.Type, err = r.structFromGo(t, []reflect.Type{t})
	}
	if err == nil {
		f := Field{Name: c.Name, Type: c.Type}
		err = f.applyTag(r.Tag)
		c.Name, c.Default = f.Name, f.Default
	}
	return c, At(t.String(), err)
}

// typeFromGo describes t, which lies inside the given types.
func (r GoRules) typeFromGo(t reflect.Type, inside []reflect.Type) (*Type, error) {
	opaque := &Type{Kind: KindOpaque, Name: t.String()}
	if t.Kind() == reflect.Interface && t.NumMethod() == 0 {
		opaque.Name = emptyInterface
	}
	if slices.Contains(inside, t) && !slices.Contains(r.Entities, t) {
		return opaque, nil
	}
	inside = append(inside, t)
	out := &Type{}
	var err error
	switch k := t.Kind(); {
	case t == reflect.TypeFor[Entity](), slices.Contains(r.Entities, t):
		out.Kind = KindEntity
	case k == reflect.Bool:
		out.Kind = KindBool
	case k >= reflect.Int && k <= reflect.Int64:
		out.Kind, out.Bits = KindInt, t.Bits()
		if t == reflect.TypeFor[time.Duration]() {
			out.Name = durationName
		}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		out.Kind, out.Bits = KindUint, t.Bits()
	case k == reflect.Float32 || k == reflect.Float64:
		out.Kind, out.Bits = KindFloat, t.Bits()
	case k == reflect.String:
		out.Kind = KindString
	case k == reflect.Slice:
		out.Kind = KindList
	case k == reflect.Array:
		out.Kind, out.Len = KindArray, t.Len()
	case k == reflect.Map:
		out.Kind = KindMap
		if out.Key, err = r.typeFromGo(t.Key(), inside); err != nil {
			return nil, err
		}
		if !out.Key.plain() {
			return opaque, nil
		}
	case k == reflect.Pointer && r.Foreign && r.leadsOn(t.Elem(), nil):
		return opaque, nil
	case k == reflect.Pointer && t.Elem().Kind() != reflect.Pointer && hiddenFields(t.Elem()) == 0:
		out.Kind = KindOptional
	case k == reflect.Struct && (t.NumField() == 0 || hiddenFields(t) < t.NumField() || (r.Foreign && (t.Name() == "" || t.PkgPath() == inside[0].PkgPath()))):
		return r.structFromGo(t, inside)
	default:
		return opaque, nil
	}
	if out.Kind == KindList || out.Kind == KindArray || out.Kind == KindMap || out.Kind == KindOptional {
		if out.Elem, err = r.typeFromGo(t.Elem(), inside); err != nil {
			return nil, err
		}
		if out.Kind == KindOptional && out.Elem.Kind == KindOpaque {
			return opaque, nil
		}
	}
	return out, nil
}

// leadsOn reports whether a t, which lies inside the given types, can hold a pointer to anything but an entity.
func (r GoRules) leadsOn(t reflect.Type, inside []reflect.Type) bool {
	switch k := t.Kind(); {
	case slices.Contains(r.Entities, t):
		return false
	case slices.Contains(inside, t):
		return true
	case k == reflect.Slice, k == reflect.Array, k == reflect.Map:
		return r.leadsOn(t.Elem(), append(inside, t))
	case k == reflect.Struct:
		for f := range t.Fields() {
			if r.leadsOn(f.Type, append(inside, t)) {
				return true
			}
		}
		return false
	default:
		return k > reflect.Complex128 && k != reflect.String
	}
}

// plain reports whether two Go values of t are equal exactly when they look equal.
func (t *Type) plain() bool {
	return t.Kind != KindOpaque && t.Kind != KindOptional && (t.Elem == nil || t.Elem.plain()) &&
		!slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type != nil && !f.Type.plain() })
}

func hiddenFields(t reflect.Type) (n int) {
	if t.Kind() != reflect.Struct {
		return 0
	}
	for f := range t.Fields() {
		if !f.IsExported() && !f.Anonymous && f.Tag.Get("ecs") == "" {
			n++
		}
	}
	return n
}

func (r GoRules) structFromGo(t reflect.Type, inside []reflect.Type) (*Type, error) {
	var fields []Field
	var embedded []bool
	for sf := range t.Fields() {
		tag, tagged := sf.Tag.Lookup("ecs")
		if tag == "-" || sf.Name == "_" {
			continue
		}
		f, err := r.fieldFromGo(sf, tag, inside)
		if r.Foreign && tagged && (err != nil || f.unsound()) {
			f, err = r.fieldFromGo(sf, "", inside)
		}
		if r.Foreign && (err != nil || f.unsound()) {
			f, err = r.fieldFromGo(sf, ",shared", inside)
		}
		if err != nil {
			return nil, At("."+sf.Name, err)
		}
		f.ReadOnly = f.ReadOnly || (!sf.IsExported() && !sf.Anonymous && !tagged && !r.Unexported)
		n, name := 2, f.Name
		for ; r.Foreign && slices.ContainsFunc(fields, func(other Field) bool { return other.Name == f.Name }); n++ {
			f.Name = name + strconv.Itoa(n)
		}
		fields = append(fields, f)
		embedded = append(embedded, sf.Anonymous && !tagged && f.Type.Kind == KindStruct)
	}
	out := &Type{Kind: KindStruct}
	for i, f := range fields {
		taken := func(inner Field) bool {
			named := func(other Field) bool { return other.Name == inner.Name }
			return slices.ContainsFunc(fields, named) || slices.ContainsFunc(out.Fields, named)
		}
		if !embedded[i] || slices.ContainsFunc(f.Type.Fields, taken) {
			out.Fields = append(out.Fields, f)
			continue
		}
		for _, inner := range f.Type.Fields {
			inner.GoIndex = slices.Concat(f.GoIndex, inner.GoIndex)
			out.Fields = append(out.Fields, inner)
		}
	}
	return out, nil
}

func (r GoRules) fieldFromGo(sf reflect.StructField, tag string, inside []reflect.Type) (f Field, err error) {
	f = Field{Name: names.LowerCamel(sf.Name), GoIndex: sf.Index, Type: &Type{Kind: KindOpaque, Name: sf.Type.String()}}
	if !slices.Contains(split(tag, ',')[1:], "shared") {
		if f.Type, err = r.typeFromGo(sf.Type, inside); err != nil {
			return f, err
		}
	}
	err = f.applyTag(tag)
	return f, err
}

// unsound reports whether a component of just f would be refused.
func (f Field) unsound() bool {
	return (&Component{Name: "c", Type: &Type{Kind: KindStruct, Fields: []Field{f}}}).Check() != nil
}
