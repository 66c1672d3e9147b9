package codec_test

import (
	"bytes"
	"flag"
	"math"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func drawType(t *rapid.T, depth int) *schema.Type {
	out := &schema.Type{Kind: schema.Kind(rapid.IntRange(0, int(schema.KindOpaque)).Draw(t, "kind"))}
	switch out.Kind {
	case schema.KindInt, schema.KindUint, schema.KindFloat:
		out.Bits = pick(t, 32, 64)
	case schema.KindEnum, schema.KindStruct:
		for _, name := range []string{"$int", "a", "A", ""}[:pick(t, 1, 4)] {
			f := schema.Field{Name: name}
			if out.Kind == schema.KindStruct || pick(t, false, true) {
				f.Type = drawInner(t, depth)
				f.Default = pick(t, nil, drawValue(t, f.Type))
			}
			out.Fields = append(out.Fields, f)
		}
	case schema.KindMap:
		out.Key, out.Elem = drawInner(t, depth), drawInner(t, depth)
	case schema.KindArray:
		out.Len, out.Elem = pick(t, 0, 2), drawInner(t, depth)
	case schema.KindList, schema.KindOptional:
		out.Elem = drawInner(t, depth)
	}
	return out
}

func drawInner(t *rapid.T, depth int) *schema.Type {
	if depth == 0 {
		return &schema.Type{Kind: schema.KindString}
	}
	return drawType(t, depth-1)
}

func drawValue(t *rapid.T, typ *schema.Type) any {
	if typ.Nilable() && pick(t, false, false, true) {
		return nil
	}
	var v any
	switch typ.Kind {
	case schema.KindAny:
		v = drawValue(t, drawType(t, 1))
	case schema.KindBool:
		v = pick(t, false, true)
	case schema.KindInt, schema.KindUint:
		v = pick[any](t, int64(1), int64(-1), int64(1<<53+1), int64(math.MinInt64), uint64(math.MaxUint64))
	case schema.KindFloat:
		v = pick(t, 1, 0.1, 1e20, 1e21, 1e-7, math.Copysign(0, -1), math.NaN(), math.Inf(-1), rapid.Float64().Draw(t, "float"))
	case schema.KindString:
		v = pick(t, "", "NaN", "@1", "$map", "$bytes", "\xff", "\"\n\u009b\u2028")
	case schema.KindEntity:
		v = pick(t, 1, backend.Rewound|2, math.MaxUint64)
	case schema.KindOpaque:
		v = schema.Opaque{Text: "func()"}
	case schema.KindOptional:
		v = drawValue(t, typ.Elem)
	case schema.KindEnum:
		f := pick(t, typ.Fields...)
		v = f.Name
		if f.Type != nil {
			v = (&schema.Object{}).With(f.Name, drawValue(t, f.Type))
		}
	case schema.KindList, schema.KindArray:
		items := []any{}
		for range pick(t, 0, 2) {
			items = append(items, drawValue(t, typ.Elem))
		}
		v = items
	case schema.KindMap:
		o := &schema.Object{}
		for range pick(t, 0, 1, 3) {
			o = o.With(drawValue(t, typ.Key), drawValue(t, typ.Elem))
		}
		v = o
	case schema.KindStruct:
		o := &schema.Object{}
		for _, f := range typ.Fields {
			o = o.With(f.Name, drawValue(t, f.Type))
		}
		v = o
	}
	if fitted, err := typ.Coerce(v); err == nil {
		return fitted
	}
	return typ.Zero()
}

func TestTypesAndValuesRoundTrip(t *testing.T) {
	ids := backend.Sequential{}
	rapid.Check(t, func(t *rapid.T) {
		typ := drawType(t, 2)
		text, err := codec.Marshal(codec.ExportType(ids, typ))
		if err != nil {
			t.Fatal(err)
		}
		var exported codec.Type
		if err := json.Unmarshal(text, &exported); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, err := exported.Import(ids); err != nil || got.String() != typ.String() {
			t.Fatalf("%s came back from %s as %v, %v", typ, text, got, err)
		}

		v := drawValue(t, typ)
		for _, as := range []*schema.Type{typ, nil} {
			text := codec.Encoder{IDs: ids}.Append(nil, as, v)
			got, err := (&codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewReader(text)), IDs: ids}).Read(as)
			if err != nil || !schema.Equal(got, v) {
				t.Fatalf("%s of type %s came back from %s as %s, %v", schema.Format(v), typ, text, schema.Format(got), err)
			}
		}
	})
}
