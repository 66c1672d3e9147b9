package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// The cache comes into use only after many rows, so this test numbers the same page repeatedly. Its
// values include some that share an entry of the cache.
func TestCachedNumbersIdentifyTheirTuples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	floats := []any{nil, 0.0, math.Copysign(0, -1), 0.25, 1.0, -1.0, 97.0, 16384.0, 1e300}
	ints := []any{nil, 0, 1, -1, 97, 16384, int64(math.MinInt64)}
	var first, second []any
	for range column.PageSize {
		first = append(first, floats[random.IntN(len(floats))])
		second = append(second, ints[random.IntN(len(ints))])
	}
	f := newFixture()
	m := f.start(t, f.column(floatType, first...), f.column(intType, second...))
	keys := m.EvalAll(f.rows())

	var numbering Numbering
	var numbers [column.PageSize]int32
	for range minRowsForCache / column.PageSize {
		clear(numbers[:])
		for _, key := range keys {
			numbering.Extend(&numbers, key, m.List(f.rows()))
		}
	}
	if numbering.small == nil {
		t.Fatal("the cache is not in use")
	}
	for i := range numbers {
		for j := range i {
			sameTuple := identical(first[i], first[j]) && second[i] == second[j]
			if sameTuple != (numbers[i] == numbers[j]) {
				t.Fatalf("(%v, %v) has the number %d, and (%v, %v) has %d", first[i], second[i], numbers[i], first[j], second[j], numbers[j])
			}
		}
	}
}
