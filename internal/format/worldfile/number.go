package worldfile

import (
	"math"
	"math/bits"
	"strconv"
)

// readFloat returns the finite JSON number that text starts with, and its length, or 0 if there is none.
// strconv alone would take half the time of a load.
func readFloat(text []byte) (float64, int) {
	if f, n := readDecimal(text); n > 0 {
		return f, n
	}
	n := numberLength(text)
	f, err := strconv.ParseFloat(string(text[:n]), 64)
	if err != nil {
		return 0, 0
	}
	return f, n
}

// readDecimal is readFloat for a number with a point, no exponent and few enough digits for a uint64.
func readDecimal(text []byte) (f float64, n int) {
	const mostDigits = 19
	if len(text) > 0 && text[0] == '-' {
		n++
	}
	first, digits, scale := n, uint64(0), uint64(1)
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		digits = digits*10 + uint64(text[n]-'0')
	}
	point := n
	if point == first || point == len(text) || text[point] != '.' || (text[first] == '0' && point > first+1) {
		return 0, 0
	}
	n++
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		digits, scale = digits*10+uint64(text[n]-'0'), scale*10
	}
	if n == point+1 || n-first-1 > mostDigits || (n < len(text) && text[n]|' ' == 'e') {
		return 0, 0
	}
	f = quotient(digits, scale)
	if first > 0 {
		f = -f
	}
	return f, n
}

// quotient returns a/b, correctly rounded.
func quotient(a, b uint64) float64 {
	up, down := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	q, rest := bits.Div64(a<<up>>2, a<<up<<62, b<<down) // 62 or 63 bits
	if rest != 0 {
		q |= 1 // so that it is not taken for a tie
	}
	const bias, mantissa = 1023, 52
	return float64(int64(q)) * math.Float64frombits(uint64(bias+down-up-62)<<mantissa)
}

// numberLength returns the length of the JSON number that text starts with, or 0.
func numberLength(text []byte) (n int) {
	accept := func(a, b byte) bool {
		if n < len(text) && (text[n] == a || text[n] == b) {
			n++
			return true
		}
		return false
	}
	accept('-', '-')
	if !accept('0', '0') {
		n = skipDigits(text, n)
		if n == 0 {
			return 0
		}
	}
	if accept('.', '.') {
		n = skipDigits(text, n)
		if n == 0 {
			return 0
		}
	}
	if accept('e', 'E') {
		accept('+', '-')
		return skipDigits(text, n)
	}
	return n
}

// skipDigits returns the end of the digits at from, or 0 if there are none.
func skipDigits(text []byte, from int) int {
	n := from
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	if n == from {
		return 0
	}
	return n
}
