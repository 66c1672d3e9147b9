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
	// Foreign is for a game with its own ECS. It makes a pointer opaque if its target holds further
	// pointers, so that one field cannot pull the whole game into every entity. It also ensures
	// that no field causes an error: a bad tag is ignored, a duplicate name gets a number, and a
	// field that cannot be described is opaque.
	Foreign bool
	// Unexported lets commands change unexported fields.
	Unexported bool
	// Tag is an ecs tag that applies to the component as a whole.
	Tag string
	// SeeInside, if it is not nil, is asked about each pointer, and each struct with no exported
	// field, that would otherwise be opaque. enclosing lists the types from the component down to t.
	SeeInside func(t reflect.Type, enclosing []reflect.Type) bool
	// Interface, if it is not nil, makes an interface type free-form data instead of opaque.
	Interface func(t reflect.Type) HeldTypes
}

// FromGo is like the function [FromGo], with the rules applied.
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
		c.Name = f.Name
		c.Default = f.Default
	}
	return c, At(t.String(), err)
}

// typeFromGo returns the schema type for t. enclosing lists the Go types that contain t, outermost
// first, so that recursive types can be detected.
func (r GoRules) typeFromGo(t reflect.Type, enclosing []reflect.Type) (*Type, error) {
	opaque := &Type{Kind: KindOpaque, Name: t.String()}
	if t.Kind() == reflect.Interface && t.NumMethod() == 0 {
		opaque.Name = emptyInterface
	}
	if slices.Contains(enclosing, t) && !slices.Contains(r.Entities, t) {
		return opaque, nil
	}
	enclosing = append(enclosing, t)
	out := &Type{}
	var err error
	switch k := t.Kind(); {
	case t == reflect.TypeFor[Entity](), slices.Contains(r.Entities, t):
		out.Kind = KindEntity
	case k == reflect.Bool:
		out.Kind = KindBool
	case k >= reflect.Int && k <= reflect.Int64:
		out.Kind = KindInt
		out.Bits = t.Bits()
		if t == reflect.TypeFor[time.Duration]() {
			out.Name = durationName
		}
	case k >= reflect.Uint && k <= reflect.Uintptr:
		out.Kind = KindUint
		out.Bits = t.Bits()
	case k == reflect.Float32 || k == reflect.Float64:
		out.Kind = KindFloat
		out.Bits = t.Bits()
	case k == reflect.String:
		out.Kind = KindString
	case k == reflect.Slice:
		out.Kind = KindList
	case k == reflect.Array:
		out.Kind = KindArray
		out.Len = t.Len()
	case k == reflect.Map:
		out.Kind = KindMap
		if out.Key, err = r.typeFromGo(t.Key(), enclosing); err != nil {
			return nil, err
		}
		if !out.Key.comparesByValue() {
			return opaque, nil
		}
	case k == reflect.Interface && r.Interface != nil:
		out.Held = r.Interface(t)
	case k == reflect.Pointer && (r.isSimplePointer(t) || r.seesInside(t, enclosing)):
		out.Kind = KindOptional
	case k == reflect.Struct && (r.showsFields(t, enclosing[0]) || r.seesInside(t, enclosing)):
		return r.structFromGo(t, enclosing)
	default:
		return opaque, nil
	}
	if out.Kind == KindList || out.Kind == KindArray || out.Kind == KindMap || out.Kind == KindOptional {
		if out.Elem, err = r.typeFromGo(t.Elem(), enclosing); err != nil {
			return nil, err
		}
		if out.Kind == KindOptional && out.Elem.Kind == KindOpaque {
			return opaque, nil
		}
	}
	return out, nil
}

// isSimplePointer reports whether the pointer type t is an optional value under any rules.
func (r GoRules) isSimplePointer(t reflect.Type) bool {
	if r.Foreign && r.holdsPointer(t.Elem(), nil) {
		return false
	}
	return t.Elem().Kind() != reflect.Pointer && countHiddenFields(t.Elem()) == 0
}

func (r GoRules) seesInside(t reflect.Type, enclosing []reflect.Type) bool {
	return r.SeeInside != nil && r.SeeInside(t, enclosing)
}

// showsFields reports whether the struct t, found within the type component, is described field by
// field. Otherwise it is opaque.
func (r GoRules) showsFields(t, component reflect.Type) bool {
	if t.NumField() == 0 || countHiddenFields(t) < t.NumField() {
		return true
	}
	// All the fields are hidden. Show them only if the struct is the game's own, not a library's.
	return r.Foreign && (t.Name() == "" || t.PkgPath() == component.PkgPath())
}

// holdsPointer reports whether a value of t can hold a pointer to anything other than an entity.
// enclosing lists the types that contain t.
func (r GoRules) holdsPointer(t reflect.Type, enclosing []reflect.Type) bool {
	switch k := t.Kind(); {
	case slices.Contains(r.Entities, t):
		return false
	case slices.Contains(enclosing, t):
		return true
	case k == reflect.Slice, k == reflect.Array, k == reflect.Map:
		return r.holdsPointer(t.Elem(), append(enclosing, t))
	case k == reflect.Struct:
		for f := range t.Fields() {
			if r.holdsPointer(f.Type, append(enclosing, t)) {
				return true
			}
		}
		return false
	default:
		return k > reflect.Complex128 && k != reflect.String
	}
}

// comparesByValue reports whether two Go values of t are == exactly when their schema values are
// equal. Map keys must have this property.
func (t *Type) comparesByValue() bool {
	if t.Kind == KindOpaque || t.Kind == KindOptional || t.Held != nil {
		return false
	}
	if t.Elem != nil && !t.Elem.comparesByValue() {
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type != nil && !f.Type.comparesByValue() })
}

// countHiddenFields returns how many fields of t are unexported, untagged and not embedded.
func countHiddenFields(t reflect.Type) (n int) {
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

func (r GoRules) structFromGo(t reflect.Type, enclosing []reflect.Type) (*Type, error) {
	var fields []Field
	var embedded []bool
	// Reading a map while another goroutine writes it is fatal, and a lock beside it shows that one may.
	guarded := r.Foreign && hasMutex(t)
	for sf := range t.Fields() {
		tag, tagged := sf.Tag.Lookup("ecs")
		if tag == "-" || sf.Name == "_" {
			continue
		}

		// Under the Foreign rule, a field that fails is retried without its tag, and then as opaque.
		f, err := r.fieldFromGo(sf, tag, enclosing)
		if r.Foreign && tagged && (err != nil || f.invalid()) {
			f, err = r.fieldFromGo(sf, "", enclosing)
		}
		if r.Foreign && (err != nil || f.invalid() || (guarded && !tagged && f.Type.mayHoldMap())) {
			f, err = r.fieldFromGo(sf, ",shared", enclosing)
		}
		if err != nil {
			return nil, At("."+sf.Name, err)
		}

		hidden := !sf.IsExported() && !sf.Anonymous && !tagged
		if hidden && !r.Unexported {
			f.ReadOnly = true
		}
		if r.Foreign {
			f.Name = uniqueName(f.Name, fields)
		}
		fields = append(fields, f)
		embedded = append(embedded, sf.Anonymous && !tagged && f.Type.Kind == KindStruct)
	}
	return &Type{Kind: KindStruct, Fields: promoteEmbedded(fields, embedded)}, nil
}

// hasMutex reports whether the struct t has a field that is a mutex, or points to one.
func hasMutex(t reflect.Type) bool {
	for f := range t.Fields() {
		held := f.Type
		if held.Kind() == reflect.Pointer {
			held = held.Elem()
		}
		if held.PkgPath() == "sync" && strings.HasSuffix(held.Name(), "Mutex") {
			return true
		}
	}
	return false
}

// mayHoldMap reports whether a value of t can contain a map.
func (t *Type) mayHoldMap() bool {
	if t.Kind == KindMap || t.Held != nil || (t.Elem != nil && t.Elem.mayHoldMap()) {
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type != nil && f.Type.mayHoldMap() })
}

func hasField(fields []Field, name string) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.Name == name })
}

// uniqueName returns name, with a number appended if one of the fields already has that name.
func uniqueName(name string, fields []Field) string {
	unique := name
	for n := 2; hasField(fields, unique); n++ {
		unique = name + strconv.Itoa(n)
	}
	return unique
}

// promoteEmbedded replaces each embedded struct by its own fields, unless one of their names is
// already taken. embedded[i] says whether fields[i] is an embedded struct.
func promoteEmbedded(fields []Field, embedded []bool) (out []Field) {
	taken := func(inner Field) bool { return hasField(fields, inner.Name) || hasField(out, inner.Name) }
	for i, f := range fields {
		if !embedded[i] || slices.ContainsFunc(f.Type.Fields, taken) {
			out = append(out, f)
			continue
		}
		for _, inner := range f.Type.Fields {
			inner.GoIndex = slices.Concat(f.GoIndex, inner.GoIndex)
			out = append(out, inner)
		}
	}
	return out
}

func (r GoRules) fieldFromGo(sf reflect.StructField, tag string, enclosing []reflect.Type) (f Field, err error) {
	f = Field{
		Name:    names.LowerCamel(sf.Name),
		GoIndex: sf.Index,
		Type:    &Type{Kind: KindOpaque, Name: sf.Type.String()},
	}
	options := splitUnquoted(tag, ',')[1:]
	if slices.Contains(options, "any") {
		r.Interface = nil // The tag says that the interface holds plain data.
	}
	if !slices.Contains(options, "shared") {
		if f.Type, err = r.typeFromGo(sf.Type, enclosing); err != nil {
			return f, err
		}
	}
	err = f.applyTag(tag)
	return f, err
}

// invalid reports whether a component with f as its only field would fail [Component.Check].
func (f Field) invalid() bool {
	return (&Component{Name: "c", Type: &Type{Kind: KindStruct, Fields: []Field{f}}}).Check() != nil
}
