package worldfile

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkFloat(t *testing.T, text string) {
	t.Helper()
	got, n := readFloat([]byte(text))
	want, err := strconv.ParseFloat(text, 64)
	if err != nil || n != len(text) || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%s gave %v after %d bytes, want %v, %v", text, got, n, want, err)
	}
}

func TestFloatsAreReadExactly(t *testing.T) {
	for _, text := range []string{
		"0.0", "-0.0", "0", "1e3", "1.5E-3", "0.000000000000000001", "999999999999999999.9", "9999999999999999999.9",
		"9007199254740993.0", "9007199254740993.001", "9007199254740995.0", "4503599627370496.5", "4503599627370497.5", // ties
	} {
		checkFloat(t, text)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		checkFloat(t, strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(24)-6), 'f', -1, 64))
		digits := strconv.FormatUint(r.Uint64()>>r.IntN(56)|128, 10)
		point := 1 + r.IntN(len(digits)-1)
		checkFloat(t, digits[:point]+"."+digits[point:])
	}
}
