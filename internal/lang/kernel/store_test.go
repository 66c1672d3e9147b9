package kernel

import (
	"slices"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

func TestEncodeAndStore(t *testing.T) {
	int8Type := &schema.Type{Kind: schema.KindInt, Bits: 8}
	uint16Type := &schema.Type{Kind: schema.KindUint, Bits: 16}
	float32Type := &schema.Type{Kind: schema.KindFloat, Bits: 32}
	percentType := &schema.Type{Kind: schema.KindInt, Bits: 64, Min: int64(0), Max: int64(100)}
	moodType := &schema.Type{Kind: schema.KindEnum, Fields: []schema.Field{{Name: "idle"}, {Name: "flee"}}}

	for _, c := range []struct {
		typ   *schema.Type
		value any
		want  any // nil if the kernels must decline
	}{
		{int8Type, -128, -128},
		{int8Type, 128, nil},
		{uint16Type, 65535, 65535},
		{uint16Type, -1, nil},
		{percentType, 100, 100},
		{percentType, 101, nil},
		{intType, 2.0, 2},
		{intType, 2.5, nil},
		{floatType, 3, 3.0},
		{float32Type, 0.1, 0.1},
		{float32Type, 1e39, nil},
		{boolType, true, true},
		{stringType, "a", "a"},
		{stringType, 1, nil},
		{moodType, "flee", "flee"},
		{moodType, "fight", nil},
	} {
		f := newFixture()
		place := f.column(c.typ, c.typ.Zero())
		target := NewTarget(place.Component.Part(nil))
		m := f.start(t)

		var got any
		if encoded, ok := m.Encode(target, Scalar(widen(c.value)), f.rows()); ok {
			target.Store(f.pages[place.Component], encoded, m.List(f.rows()))
			got = f.eval(t, place)[0]
		}
		if got != widen(c.want) {
			t.Errorf("storing %v in %v gave %v, want %v", c.value, c.typ, got, c.want)
		}
	}
}

func TestEncodedValuesDoNotAliasThePage(t *testing.T) {
	f := newFixture()
	source := f.column(intType, 1, 2, 3)
	place := f.column(intType, 1, 0, 3)
	page := f.pages[place.Component]
	target := NewTarget(place.Component.Part(nil))
	m := f.start(t, source)

	encoded, ok := m.Encode(target, m.Eval(0, f.rows()), f.rows())
	if !ok {
		t.Fatal("Encode declined")
	}
	f.pages[source.Component].Set(1, column.Whole, int64(99))

	unchanged := f.rows()
	target.KeepUnchanged(page, encoded, unchanged, m.List(f.rows()))
	if got := slices.Collect(unchanged.Slots()); !slices.Equal(got, []int{0, 2}) {
		t.Errorf("the unchanged slots are %v, want [0 2]", got)
	}
	target.Store(page, encoded, m.List(f.rows()))
	if got := f.eval(t, place); !sameValues(got, []any{1, 2, 3}) {
		t.Errorf("stored %v, want [1 2 3]", got)
	}
}
