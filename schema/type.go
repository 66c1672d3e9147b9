package schema

import (
	"math"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// Kind is the kind of a [Type]. It determines which of the Type's fields apply.
type Kind uint8

// The kinds of type. A comment that names fields of [Type] lists those that the kind uses.
const (
	KindAny      Kind = iota // any value
	KindBool                 // true or false
	KindInt                  // Bits, Min, Max
	KindUint                 // Bits, Min, Max
	KindFloat                // Bits, Min, Max
	KindString               // any bytes, usually UTF-8
	KindEntity               // an entity or nil
	KindEnum                 // Fields are its values; one with a Type carries data
	KindList                 // Elem
	KindArray                // Elem, Len
	KindMap                  // Key, Elem
	KindStruct               // Fields; with none, a tag
	KindOptional             // Elem or nil
	KindOpaque               // Name; read-only
)

var kindNames = [...]string{
	"any", "bool", "int", "uint", "float", "string", "entity",
	"enum", "list", "array", "map", "struct", "optional", "opaque",
}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return "invalid"
}

// Type is the type of a component or of a part of one.
type Type struct {
	Kind     Kind
	Bits     int // the width of a number
	Min, Max any // inclusive bounds; nil leaves that end open
	Key      *Type
	Elem     *Type
	Len      int // the length of an array
	Fields   []Field
	// Name is the source-language type of an opaque value, or "time.Duration" for an integer that
	// is a duration.
	Name string
	// Held is set on a type of KindAny that stands for an interface in a game's own component.
	Held HeldTypes
}

// Field is a member of a struct, or a value of an enum.
type Field struct {
	Name     string
	Type     *Type
	Default  any   // nil means the zero value of Type
	ReadOnly bool  // commands may not change it
	GoIndex  []int // in a type from [FromGo], the field's index path in the Go struct
}

// Component is the definition of a component or resource.
type Component struct {
	Name     string
	Type     *Type
	Default  any // nil means the zero value of Type
	Resource bool
}

// IsTag reports whether c holds no data.
func (c *Component) IsTag() bool {
	return c.Type.Kind == KindStruct && len(c.Type.Fields) == 0
}

// Initial returns the value that c has when nothing is given for it.
func (c *Component) Initial() any {
	return Field{Type: c.Type, Default: c.Default}.Initial()
}

// Initial returns the value that f has when nothing is given for it.
func (f Field) Initial() any {
	if f.Default != nil {
		return f.Default
	}
	return f.Type.Zero()
}

// Zero returns the value of t when no default is given: zero, empty or nil,
// the first value of an enum, or the value of a range nearest zero. A struct's
// fields take their defaults.
func (t *Type) Zero() any {
	switch t.Kind {
	case KindBool:
		return false
	case KindInt, KindUint:
		return t.clampToRange(int64(0))
	case KindFloat:
		return t.clampToRange(0.0)
	case KindString:
		return ""
	case KindEnum:
		first := t.Fields[0]
		if first.Type == nil {
			return first.Name
		}
		return &Object{[]any{first.Name}, []any{first.Initial()}}
	case KindList:
		return []any{}
	case KindArray:
		return slices.Repeat([]any{t.Elem.Zero()}, t.Len)
	case KindMap:
		return &Object{}
	case KindStruct:
		o := t.newStruct()
		for i, f := range t.Fields {
			o.Values[i] = f.Initial()
		}
		return o
	case KindOpaque:
		return Opaque{Text: t.Name}
	}
	return nil
}

// clampToRange returns the value within t's Min and Max that is nearest to zero.
func (t *Type) clampToRange(zero any) any {
	switch {
	case t.Min != nil && Compare(t.Min, zero) > 0:
		return t.Min
	case t.Max != nil && Compare(t.Max, zero) < 0:
		return t.Max
	}
	return zero
}

// newStruct returns an object with t's field names as its keys, and nil values.
func (t *Type) newStruct() *Object {
	o := &Object{make([]any, len(t.Fields)), make([]any, len(t.Fields))}
	for i, f := range t.Fields {
		o.Keys[i] = f.Name
	}
	return o
}

// Required returns the type that t makes optional, or t itself if it is not optional.
func (t *Type) Required() *Type {
	for t.Kind == KindOptional {
		t = t.Elem
	}
	return t
}

// Nilable reports whether nil is a value of t.
func (t *Type) Nilable() bool {
	return t.Kind == KindOptional || t.Kind == KindEntity || t.Kind == KindAny
}

// Field returns the index of the field that a user means by name: an exact
// match, or else the only one in another letter case. Enum values match exactly.
func (t *Type) Field(name string) (int, error) {
	if i := t.exactField(name); i >= 0 {
		return i, nil
	}
	all := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		all[i] = f.Name
	}
	if t.Kind == KindEnum {
		return -1, withChoices(names.Unknown("enum value", name, all), name, all)
	}
	i, err := names.Resolve("field", name, all)
	return i, withChoices(err, name, all)
}

func (t *Type) exactField(name string) int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name })
}

// limits returns the least and greatest value that an integer type can store.
func (t *Type) limits() (lo, hi any) {
	switch {
	case t.Kind == KindInt:
		return int64(math.MinInt64) >> (64 - t.Bits), int64(math.MaxInt64) >> (64 - t.Bits)
	case t.Bits == 64:
		return int64(0), uint64(math.MaxUint64)
	}
	return int64(0), int64(1)<<t.Bits - 1
}
