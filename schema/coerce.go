package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/ecsctl/ecsctl/internal/names"
)

var errReadOnly = errors.New("it is read-only")

// Coerce validates v and returns it in the form that t stores. Omitted fields take their defaults,
// and a float converts to an integer only if it is a whole number.
func (t *Type) Coerce(v any) (any, error) { return t.Assign(nil, v) }

// Assign is like [Type.Coerce], for a value that replaces old. It keeps the read-only parts of old
// that v omits, and returns an error if v changes one.
func (t *Type) Assign(old, v any) (any, error) {
	if v == nil && t.Nilable() {
		return nil, nil
	}
	switch t.Kind {
	case KindAny:
		return v, nil
	case KindOptional:
		return t.Elem.Assign(old, v)
	case KindInt, KindUint, KindFloat:
		return t.coerceNumber(v)
	case KindEnum:
		return t.coerceEnum(v)
	case KindOpaque:
		if _, ok := v.(Opaque); !ok {
			return nil, errReadOnly
		}
		return v, nil
	}
	switch v := v.(type) {
	case bool:
		if t.Kind == KindBool {
			return v, nil
		}
	case string:
		if t.Kind == KindString {
			return v, nil
		}
	case Entity, Ref:
		if t.Kind == KindEntity {
			return v, nil
		}
	case []any:
		if t.Kind == KindList || t.Kind == KindArray {
			return t.coerceList(v)
		}
	case *Object:
		if t.Kind == KindMap {
			return t.coerceMap(v)
		}
		if t.Kind == KindStruct {
			before, _ := old.(*Object)
			return t.coerceStruct(before, v)
		}
	}
	return nil, t.mismatch(v)
}

func (t *Type) mismatch(v any) error {
	return fmt.Errorf("want %s, got %s", t, Brief(v))
}

func (t *Type) coerceNumber(v any) (any, error) {
	if text, ok := v.(string); ok && t.Name == durationName {
		d, err := time.ParseDuration(text)
		if err != nil {
			return nil, fmt.Errorf(`want nanoseconds or a duration such as "1.5s", got %s`, Brief(v))
		}
		v = int64(d)
	}
	n, err := t.fitNumber(v)
	if err != nil {
		return nil, err
	}
	f, _ := n.(float64)
	tooLow := t.Min != nil && (math.IsNaN(f) || Compare(n, t.Min) < 0)
	tooHigh := t.Max != nil && Compare(n, t.Max) > 0
	if tooLow || tooHigh {
		return nil, fmt.Errorf("%s is outside the range %s", Format(n), t.rangeText())
	}
	return n, nil
}

// fitNumber converts v to t's kind and width. It does not check t's Min and Max.
func (t *Type) fitNumber(v any) (any, error) {
	if typeRank(v) != typeRank(0.0) {
		return nil, t.mismatch(v)
	}
	if t.Kind == KindFloat {
		return t.fitFloat(v)
	}
	if f, ok := v.(float64); ok {
		if f != math.Trunc(f) {
			return nil, fmt.Errorf("%s is not a whole number; use round, floor or ceil", Format(f))
		}
		if whole, ok := integerOf(f); ok {
			v = whole
		}
	}
	if lo, hi := t.limits(); Compare(v, lo) < 0 || Compare(v, hi) > 0 {
		return nil, fmt.Errorf("%s overflows %s%d", Format(v), t.Kind, t.Bits)
	}
	return v, nil
}

func (t *Type) fitFloat(v any) (any, error) {
	var f float64
	switch v := v.(type) {
	case int64:
		f = float64(v)
	case uint64:
		f = float64(v)
	case float64:
		f = v
	}
	if t.Bits == 64 {
		return f, nil
	}
	narrow := float32(f)
	if math.IsInf(float64(narrow), 0) && !math.IsInf(f, 0) {
		return nil, fmt.Errorf("%s overflows float32", Format(v))
	}
	return Float32(narrow), nil
}

// Float32 returns the schema value for f, which is the float64 that prints the same as f.
func Float32(f float32) float64 {
	var buf [32]byte
	wide, err := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], float64(f), 'g', -1, 32)), 64)
	if err != nil || float32(wide) != f {
		return float64(f)
	}
	return wide
}

func (t *Type) coerceEnum(v any) (any, error) {
	name, data, hasData := splitEnumValue(v)
	if name == nil {
		return nil, t.mismatch(v)
	}
	i, err := t.Field(*name)
	if err != nil {
		return nil, err
	}
	f := t.Fields[i]
	switch {
	case f.Type == nil && hasData:
		return nil, fmt.Errorf("%s carries no data", names.Quote(f.Name))
	case f.Type == nil:
		return f.Name, nil
	case !hasData:
		data = f.Initial()
	}
	if data, err = f.Type.Coerce(data); err != nil {
		return nil, At(names.Member(f.Name), err)
	}
	return &Object{[]any{f.Name}, []any{data}}, nil
}

// splitEnumValue returns the name of an enum value and its data, if it has any. name is nil if v
// does not have the form of an enum value.
func splitEnumValue(v any) (name *string, data any, hasData bool) {
	if o, ok := v.(*Object); ok && len(o.Keys) == 1 {
		v = o.Keys[0]
		data = o.Values[0]
		hasData = true
	}
	if s, ok := v.(string); ok {
		name = &s
	}
	return name, data, hasData
}

func (t *Type) coerceList(items []any) (any, error) {
	if t.Kind == KindArray && len(items) != t.Len {
		return nil, fmt.Errorf("want %s, got %d", names.Count(t.Len, "item"), len(items))
	}
	out := make([]any, len(items))
	for i, item := range items {
		var err error
		if out[i], err = t.Elem.Coerce(item); err != nil {
			return nil, atKey(int64(i), err)
		}
	}
	return out, nil
}

func (t *Type) coerceMap(o *Object) (any, error) {
	out := &Object{make([]any, len(o.Keys)), make([]any, len(o.Keys))}
	for i, key := range o.Keys {
		var err error
		if out.Keys[i], err = t.Key.Coerce(key); err != nil {
			return nil, fmt.Errorf("bad key: %w", err)
		}
		if out.Values[i], err = t.Elem.Coerce(o.Values[i]); err != nil {
			return nil, atKey(key, err)
		}
	}
	out = out.Sorted()
	for i := 1; i < len(out.Keys); i++ {
		if Compare(out.Keys[i-1], out.Keys[i]) == 0 {
			return nil, fmt.Errorf("the key %s is given twice", Brief(out.Keys[i]))
		}
	}
	return out, nil
}

// coerceStruct coerces the fields in given, and fills in the omitted ones. old is the value being
// replaced, or nil.
func (t *Type) coerceStruct(old, given *Object) (any, error) {
	out := t.newStruct()
	seen := make([]bool, len(t.Fields))
	for j, key := range given.Keys {
		name, ok := key.(string)
		if !ok {
			return nil, t.mismatch(given)
		}
		i, err := t.Field(name)
		if err != nil {
			return nil, err
		}
		f := t.Fields[i]
		if seen[i] {
			return nil, fmt.Errorf("%s is given twice", names.Quote(f.Name))
		}
		seen[i] = true
		var before any
		if old != nil {
			before = old.Values[i]
		}
		out.Values[i], err = f.Type.Assign(before, given.Values[j])
		if err == nil && f.ReadOnly && old != nil && !Equal(before, out.Values[i]) {
			err = errReadOnly
		}
		if err != nil {
			return nil, At(names.Member(f.Name), err)
		}
	}

	for i, f := range t.Fields {
		if seen[i] {
			continue
		}
		switch {
		case old != nil && (f.ReadOnly || f.Type.Kind == KindOpaque):
			out.Values[i] = old.Values[i]
		case old != nil:
			out.Values[i] = f.Type.keepReadOnly(old.Values[i], f.Initial())
		default:
			out.Values[i] = f.Initial()
		}
	}
	return out, nil
}

// keepReadOnly returns v with its read-only and opaque fields taken from old, at any depth of
// nested structs.
func (t *Type) keepReadOnly(old, v any) any {
	was, _ := old.(*Object)
	fresh, _ := v.(*Object)
	if t.Required().Kind != KindStruct || was == nil || fresh == nil {
		return v
	}
	out := &Object{Keys: fresh.Keys, Values: slices.Clone(was.Values)}
	for i, f := range t.Required().Fields {
		if !f.ReadOnly && f.Type.Kind != KindOpaque {
			out.Values[i] = f.Type.keepReadOnly(was.Values[i], fresh.Values[i])
		}
	}
	return out
}
