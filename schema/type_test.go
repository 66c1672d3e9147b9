package schema_test

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/ecsctl/ecsctl/schema"
)

var (
	anyType = &schema.Type{Kind: schema.KindAny}
	boolean = &schema.Type{Kind: schema.KindBool}
	text    = &schema.Type{Kind: schema.KindString}
	entity  = &schema.Type{Kind: schema.KindEntity}
	opaque  = &schema.Type{Kind: schema.KindOpaque, Name: "func()"}
	integer = signed(64)
	double  = float(64)
	mood    = enum(field("wander", nil), field("chase", nil))
	shape   = enum(field("circle", double), field("point", nil))
	health  = record(withDefault("hp", integer, int64(10)), field("max", ranged(integer, int64(1), int64(999))))
)

func signed(bits int) *schema.Type   { return &schema.Type{Kind: schema.KindInt, Bits: bits} }
func unsigned(bits int) *schema.Type { return &schema.Type{Kind: schema.KindUint, Bits: bits} }
func float(bits int) *schema.Type    { return &schema.Type{Kind: schema.KindFloat, Bits: bits} }

func listOf(t *schema.Type) *schema.Type { return &schema.Type{Kind: schema.KindList, Elem: t} }

func optional(t *schema.Type) *schema.Type { return &schema.Type{Kind: schema.KindOptional, Elem: t} }

func arrayOf(t *schema.Type, n int) *schema.Type {
	return &schema.Type{Kind: schema.KindArray, Elem: t, Len: n}
}

func mapOf(key, t *schema.Type) *schema.Type {
	return &schema.Type{Kind: schema.KindMap, Key: key, Elem: t}
}

func ranged(t *schema.Type, lo, hi any) *schema.Type {
	return &schema.Type{Kind: t.Kind, Bits: t.Bits, Min: lo, Max: hi}
}

func record(fields ...schema.Field) *schema.Type {
	return &schema.Type{Kind: schema.KindStruct, Fields: fields}
}

func enum(values ...schema.Field) *schema.Type {
	return &schema.Type{Kind: schema.KindEnum, Fields: values}
}

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

func withDefault(name string, t *schema.Type, v any) schema.Field {
	return schema.Field{Name: name, Type: t, Default: v}
}

// object builds an object from keys and values in turn.
func object(pairs ...any) *schema.Object {
	o := &schema.Object{}
	for i := 0; i < len(pairs); i += 2 {
		o = o.With(pairs[i], pairs[i+1])
	}
	return o
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestSpellingAndZero(t *testing.T) {
	for _, test := range []struct {
		typ      *schema.Type
		spelling string
		zero     any
	}{
		{anyType, "any", nil},
		{boolean, "bool", false},
		{integer, "int", int64(0)},
		{signed(8), "int8", int64(0)},
		{unsigned(64), "uint64", int64(0)},
		{double, "float", 0.0},
		{float(32), "float32", 0.0},
		{ranged(integer, int64(3), int64(9)), "int(3..9)", int64(3)},
		{ranged(integer, nil, int64(-2)), "int(..-2)", int64(-2)},
		{ranged(double, -1.5, nil), "float(-1.5..)", 0.0},
		{text, "string", ""},
		{entity, "entity", nil},
		{mood, "enum(wander, chase)", "wander"},
		{shape, "enum(circle: float, point)", object("circle", 0.0)},
		{listOf(text), "[string]", []any{}},
		{arrayOf(boolean, 2), "[bool; 2]", []any{false, false}},
		{mapOf(text, integer), "map(int)", object()},
		{mapOf(entity, integer), "map(entity, int)", object()},
		{record(), "{}", object()},
		{health, "{ hp: int = 10, max: int(1..999) }", object("hp", int64(10), "max", int64(1))},
		{record(field("hit-points", boolean)), `{ "hit-points": bool }`, object("hit-points", false)},
		{optional(health.Fields[1].Type), "int(1..999)?", nil},
		{opaque, `opaque("func()")`, schema.Opaque{Text: "func()"}},
	} {
		if got := test.typ.String(); got != test.spelling {
			t.Errorf("spelled %s, want %s", got, test.spelling)
		}
		if got := test.typ.Zero(); !schema.Equal(got, test.zero) {
			t.Errorf("zero of %s = %#v, want %#v", test.typ, got, test.zero)
		}
		if err := field("f", test.typ).Check(); err != nil {
			t.Errorf("%s: %v", test.typ, err)
		}
	}
}

func TestCoerceAccepts(t *testing.T) {
	for _, test := range []struct {
		typ      *schema.Type
		in, want any
	}{
		{integer, 3.0, int64(3)},
		{signed(8), int64(-128), int64(-128)},
		{unsigned(32), int64(math.MaxUint32), int64(math.MaxUint32)},
		{unsigned(64), uint64(math.MaxUint64), uint64(math.MaxUint64)},
		{unsigned(64), float64(1 << 63), uint64(1 << 63)},
		{double, int64(2), 2.0},
		{double, math.NaN(), math.NaN()},
		{float(32), 0.1, 0.1},
		{float(32), 0.123456789, 0.12345679},
		{float(32), math.Inf(-1), math.Inf(-1)},
		{entity, nil, nil},
		{entity, schema.Entity(4), schema.Entity(4)},
		{optional(double), nil, nil},
		{optional(double), int64(1), 1.0},
		{anyType, []any{int64(1), "a"}, []any{int64(1), "a"}},
		{mood, "chase", "chase"},
		{shape, "circle", object("circle", 0.0)},
		{shape, object("circle", int64(2)), object("circle", 2.0)},
		{listOf(double), []any{int64(1)}, []any{1.0}},
		{mapOf(text, double), object("b", int64(1), "a", 2.0), object("a", 2.0, "b", 1.0)},
		{health, object("MAX", int64(999)), object("hp", int64(10), "max", int64(999))},
	} {
		if got, err := test.typ.Coerce(test.in); err != nil || !schema.Equal(got, test.want) {
			t.Errorf("%s into %s = %#v, %v; want %#v", schema.Format(test.in), test.typ, got, err, test.want)
		}
	}
}

func TestCoerceNamesFieldAndReason(t *testing.T) {
	for _, test := range []struct {
		typ  *schema.Type
		in   any
		want string
	}{
		{boolean, int64(1), "want bool, got 1"},
		{integer, nil, "want int, got nil"},
		{integer, "3", `want int, got "3"`},
		{integer, 1.5, "1.5 is not a whole number"},
		{integer, math.NaN(), "NaN is not a whole number"},
		{integer, math.Inf(1), "Inf overflows int64"},
		{integer, uint64(1 << 63), "9223372036854775808 overflows int64"},
		{signed(8), int64(128), "128 overflows int8"},
		{signed(16), int64(-32769), "-32769 overflows int16"},
		{unsigned(8), int64(256), "256 overflows uint8"},
		{unsigned(64), int64(-1), "-1 overflows uint64"},
		{unsigned(64), float64(1 << 64), "1.8446744073709552e+19 overflows uint64"},
		{float(32), 1e39, "1e+39 overflows float32"},
		{ranged(double, 0.0, nil), math.NaN(), "NaN is outside the range 0.."},
		{ranged(double, nil, 1.0), math.NaN(), "NaN is outside the range ..1"},
		{entity, int64(1), "want entity, got 1"},
		{mood, "Chase", "unknown enum value Chase"},
		{shape, object("point", 1.0), "point carries no data"},
		{shape, object("circle", "big"), `circle: want float, got "big"`},
		{arrayOf(boolean, 2), []any{true}, "want 2 items, got 1"},
		{mapOf(integer, text), object("a", "b"), `bad key: want int, got "a"`},
		{mapOf(float(32), text), object(0.1, "a", 0.100000000001, "b"), "the key 0.1 is given twice"},
		{opaque, "f", "it is read-only"},
		{health, object("max", int64(0)), "max: 0 is outside the range 1..999"},
		{health, object("maxx", int64(1)), "unknown field maxx"},
		{health, object("hp", int64(1), "HP", int64(2)), "hp is given twice"},
		{
			record(field("party", mapOf(text, listOf(health)))),
			object("party", object("a b", []any{object(), object("hp", true)})),
			`party["a b"][1].hp: want int, got true`,
		},
	} {
		if _, err := test.typ.Coerce(test.in); !strings.HasPrefix(message(err), test.want) {
			t.Errorf("%s into %s: got error %v, want %s", schema.Format(test.in), test.typ, err, test.want)
		}
	}
}

func TestAssignKeepsReadOnlyFields(t *testing.T) {
	typ := record(field("open", boolean), schema.Field{Name: "key", Type: integer, ReadOnly: true})
	old := object("open", false, "key", int64(7))
	if got, err := typ.Assign(old, object("open", true)); err != nil || !schema.Equal(got, old.With("open", true)) {
		t.Errorf("leaving the field out gave %s, %v", schema.Format(got), err)
	}
	var placed *schema.Error
	if _, err := typ.Assign(old, object("key", int64(8))); !errors.As(err, &placed) || placed.Path != ".key" {
		t.Errorf("changing the field gave %v", err)
	}
}

func TestCheckRefuses(t *testing.T) {
	deep := integer
	for range 40 {
		deep = listOf(deep)
	}
	for _, test := range []struct {
		name string
		typ  *schema.Type
		want string
	}{
		{"self", integer, `"self" cannot be the name of a component`},
		{"\xff", integer, `"\xff" cannot be the name of a component`},
		{"c", listOf(nil), "c: the type is missing"},
		{"c", optional(integer), "c: a whole component cannot be optional"},
		{"c", float(16), "c: there is no float of 16 bits"},
		{"c", enum(), "c: an enum needs at least one value"},
		{"c", record(field("a", text), field("a", text)), "c: a is listed twice"},
		{"c", record(field("a", ranged(integer, int64(2), int64(1)))), "c.a: the range 2..1 is empty"},
		{"c", ranged(signed(8), nil, int64(300)), "c: 300 cannot bound a range of int8"},
		{"c", record(withDefault("a", ranged(integer, int64(1), nil), int64(0))), "c.a: bad default: 0 is outside the range 1.."},
		{"c", arrayOf(arrayOf(integer, 1<<13), 1<<13), "c: an array holds from 0 to"},
		{"c", deep, "c: types nest at most 32 deep"},
	} {
		if err := (&schema.Component{Name: test.name, Type: test.typ}).Check(); !strings.HasPrefix(message(err), test.want) {
			t.Errorf("got error %v, want %s", err, test.want)
		}
	}
}

func TestCompareOrdersEveryValue(t *testing.T) {
	ascending := []any{
		false, true,
		math.Inf(-1), int64(math.MinInt64), -0.5, int64(0), 0.5, float64(1 << 53), int64(1<<53 + 1),
		int64(math.MaxInt64), float64(1 << 63), uint64(math.MaxUint64), float64(1 << 64), math.Inf(1), math.NaN(),
		"", "a", schema.Entity(1), schema.Entity(2), []any{}, []any{true}, object("a", 1.0), object("a", 2.0), nil,
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := schema.Compare(a, b); got != cmp.Compare(i, j) || schema.Equal(a, b) != (i == j) {
				t.Errorf("%s against %s: Compare %d, Equal %t", schema.Format(a), schema.Format(b), got, schema.Equal(a, b))
			}
		}
	}
	for _, pair := range [][2]any{
		{int64(1), 1.0},
		{0.0, math.Copysign(0, -1)},
		{object("a", true, "b", true), object("b", true, "a", true)},
	} {
		if schema.Compare(pair[0], pair[1]) != 0 || schema.Equal(pair[0], pair[1]) {
			t.Errorf("%#v should compare alike and be stored differently", pair)
		}
	}
}

func TestFormat(t *testing.T) {
	for want, v := range map[string]any{
		`"\x1b[2J\xff"`:           "\x1b[2J\xff",
		`<a\nb>`:                  schema.Opaque{Text: "a\nb"},
		`@"Main Camera" (dead)`:   schema.Ref{ID: "@3", Name: "Main Camera", Dead: true},
		`{"a\tb": nil, (1): [2]}`: object("a\tb", nil, int64(1), []any{2.0}),
	} {
		if got := schema.Format(v); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got, want := schema.Brief(strings.Repeat("é", 1000)), `"`+strings.Repeat("é", 58)+"…"; got != want {
		t.Errorf("Brief gave %s", got)
	}
}

func TestAnOmittedFieldKeepsItsReadOnlyParts(t *testing.T) {
	type clock struct {
		Context struct {
			Step  int `ecs:",readonly"`
			Speed int `ecs:",default=1"`
		}
	}
	c, err := schema.FromGo(reflect.TypeFor[clock]())
	if err != nil {
		t.Fatal(err)
	}
	context := &schema.Object{Keys: []any{"step", "speed"}, Values: []any{int64(16), int64(5)}}
	got, err := c.Type.Assign(&schema.Object{Keys: []any{"context"}, Values: []any{context}}, &schema.Object{})
	if want := "{context: {step: 16, speed: 1}}"; err != nil || schema.Format(got) != want {
		t.Errorf("got %s and %v, want %s", schema.Format(got), err, want)
	}
}
