package worldfile

import (
	"math"
	"math/bits"
	"strconv"
)

// readFloat parses the finite JSON number at the start of text, and returns it with its length. The
// length is 0 if there is no such number. Simple decimals bypass strconv, which would otherwise
// take half the time of a load.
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

// readDecimal is the fast path of readFloat. It handles a number that has a decimal point, no
// exponent, and few enough digits to fit a uint64. For any other text, the length is 0.
func readDecimal(text []byte) (f float64, n int) {
	const maxDigits = 19
	if len(text) > 0 && text[0] == '-' {
		n++
	}

	// The number's magnitude is digits/scale.
	first := n
	digits := uint64(0)
	scale := uint64(1)
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		digits = digits*10 + uint64(text[n]-'0')
	}
	point := n
	if point == first || point == len(text) || text[point] != '.' {
		return 0, 0
	}
	if text[first] == '0' && point > first+1 { // JSON forbids leading zeros.
		return 0, 0
	}

	n++
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		digits = digits*10 + uint64(text[n]-'0')
		scale *= 10
	}
	hasExponent := n < len(text) && (text[n] == 'e' || text[n] == 'E')
	if n == point+1 || n-first-1 > maxDigits || hasExponent {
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
	// Scale both operands so that the integer quotient has 62 or 63 bits.
	aShift := bits.LeadingZeros64(a)
	bShift := bits.LeadingZeros64(b)
	q, remainder := bits.Div64(a<<aShift>>2, a<<aShift<<62, b<<bShift)
	if remainder != 0 {
		q |= 1 // This sticky bit keeps an inexact quotient from being rounded as a tie.
	}

	// Undo the scaling by multiplying with a power of two.
	const exponentBias = 1023
	const mantissaBits = 52
	return float64(int64(q)) * math.Float64frombits(uint64(exponentBias+bShift-aShift-62)<<mantissaBits)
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

// skipDigits returns the offset after the digits that start at from, or 0 if there are none.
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
