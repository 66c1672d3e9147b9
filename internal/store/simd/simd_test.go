package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// The kernels' own tests cover arithmetic and comparison. These cover the loops that move rows.

type words = [Rows]uint64

func requireSupport(t *testing.T) *rand.Rand {
	if !Enabled {
		t.Skip("this processor has no vector code")
	}
	return rand.New(rand.NewPCG(1, 2))
}

func randomColumn(random *rand.Rand) *words {
	out := new(words)
	for i := range out {
		out[i] = math.Float64bits(float64(random.IntN(4)) / 10)
	}
	return out
}

// randomRows returns a set that has each row with the given probability, and the list of its rows.
func randomRows(random *rand.Rand, probability float64) (rows *Bits, list []uint16) {
	rows = new(Bits)
	for i := range uint16(Rows) {
		if random.Float64() < probability {
			rows[i/64] |= 1 << (i % 64)
			list = append(list, i)
		}
	}
	return rows, list
}

func operandOf(values *words) *Operand { return new(Column(unsafe.Pointer(values), nil)) }

func TestCompressKeepsTheSelectedRowsInOrder(t *testing.T) {
	random := requireSupport(t)
	for _, probability := range []float64{0, 0.01, 0.5, 0.99, 1} {
		values := randomColumn(random)
		rows, list := randomRows(random, probability)
		var got words
		Compress(&got, unsafe.Pointer(values), rows)
		for i, row := range list {
			if got[i] != values[row] {
				t.Fatalf("with %d rows, value %d is not that of row %d", len(list), i, row)
			}
		}
	}
}

func TestListGivesTheNumbersOfTheRows(t *testing.T) {
	random := requireSupport(t)
	for _, probability := range []float64{0, 0.01, 0.1, 0.9} {
		rows, want := randomRows(random, probability)
		var got [Rows]uint16
		List(&got, rows)
		if !slices.Equal(got[:len(want)], want) {
			t.Errorf("got %v, want %v", got[:len(want)], want)
		}
	}
}

func TestDeinterleaveTakesEitherField(t *testing.T) {
	requireSupport(t)
	var pairs [Rows][2]uint64
	for i := range uint64(Rows) {
		pairs[i] = [2]uint64{i, Rows + i}
	}
	for field := range 2 {
		var got words
		first := unsafe.Pointer(&pairs[0][field])
		Deinterleave(unsafe.Pointer(&got), first, first)
		for i := range got {
			if got[i] != pairs[i][field] {
				t.Fatalf("field %d of row %d is %d, want %d", field, i, got[i], pairs[i][field])
			}
		}
	}
}

func TestExchangeProductStoresKeepsAndMarks(t *testing.T) {
	random := requireSupport(t)
	const factor = 0.3
	x, y := randomColumn(random), randomColumn(random)
	rows, list := randomRows(random, 0.5)

	before := *x
	want := *x
	for _, row := range list {
		product := float64(math.Float64frombits(y[row]) * factor)
		want[row] = math.Float64bits(math.Float64frombits(x[row]) + product)
	}

	old := randomColumn(random)
	constant := new(Repeated).Constant(math.Float64bits(factor))
	var same Bits
	ExchangeProduct(operandOf(x), unsafe.Pointer(old), operandOf(y), &constant, rows, &same)
	Fence()
	if *x != want || *old != before {
		t.Errorf("new values are right: %v; old values are right: %v", *x == want, *old == before)
	}
	for i := range want {
		if marked := same[i/64]>>(i%64)&1 == 1; marked != (want[i] == before[i]) {
			t.Fatalf("row %d is marked as the same: %v", i, marked)
		}
	}
}
