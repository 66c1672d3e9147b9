package kernel

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

func TestNumberingMatchesTuples(t *testing.T) {
	// There are enough distinct tuples to make the hash table grow.
	var ints, texts []any
	for slot := range column.PageSize {
		ints = append(ints, slot%100)
		texts = append(texts, []any{"", "a", nil}[slot%3])
	}
	f := newFixture()
	m := f.start(t, f.column(intType, ints...), f.column(stringType, texts...))

	var numbering Numbering
	var numbers [column.PageSize]int32
	for _, v := range m.EvalAll(f.rows()) {
		numbering.Extend(&numbers, v, m.List(f.rows()))
	}

	tuples := map[int32][2]any{}
	for slot, number := range numbers {
		tuple := [2]any{ints[slot], texts[slot]}
		if other, ok := tuples[number]; ok && other != tuple {
			t.Fatalf("%v and %v share the number %d", tuple, other, number)
		}
		if int(number) >= numbering.Len() {
			t.Fatalf("the number %d is not below Len, which is %d", number, numbering.Len())
		}
		tuples[number] = tuple
	}
	if len(tuples) != 300 {
		t.Errorf("300 distinct tuples got %d numbers", len(tuples))
	}
}
