package infer

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/schema"
)

// inferNumber gives s the type that holds all the values exactly. If there is none, the type stays any.
func (src Source) inferNumber(s *Shape, values []jsondoc.Ref) {
	var (
		hasFloat   bool
		hasInteger bool
		needsUint  bool // whether some integer is too large for an int64
		hasInexact bool // whether some integer would be rounded in a float64
		hasBigInt  bool
	)
	for n := range src.nodes(values) {
		if n.Is(jsondoc.Null) {
			continue
		}
		switch v := parseNumber(n.Raw()).(type) {
		case int64:
			hasInteger = true
			hasInexact = hasInexact || schema.Compare(v, float64(v)) != 0
			s.negative = s.negative || v < 0
		case uint64:
			hasInteger = true
			hasInexact = hasInexact || schema.Compare(v, float64(v)) != 0
			needsUint = true
		case string:
			hasBigInt = true
		default:
			hasFloat = true
			s.writesPointZero = s.writesPointZero || bytes.HasSuffix(n.Raw(), []byte(".0"))
		}
	}
	s.writesPointZero = s.writesPointZero && !hasInteger

	switch {
	case hasBigInt, hasFloat && hasInexact, !hasFloat && needsUint && s.negative:
		// No numeric type holds all the values.
	case hasFloat:
		s.Type = &schema.Type{Kind: schema.KindFloat, Bits: 64}
	case needsUint:
		s.Type = &schema.Type{Kind: schema.KindUint, Bits: 64}
	default:
		s.Type = &schema.Type{Kind: schema.KindInt, Bits: 64}
	}
}

// parseNumber returns the value of a JSON number, or its digits as a string if [isBigInt] holds.
func parseNumber(raw []byte) any {
	if !bytes.ContainsAny(raw, ".eE") && string(raw) != "-0" {
		if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(string(raw), 10, 64); err == nil {
			return n
		}
		if isBigInt(raw) {
			return string(raw)
		}
	}
	f, err := strconv.ParseFloat(string(raw), 64)
	if err != nil && !math.IsInf(f, 0) {
		return math.NaN() // The text is a NaN with a sign, as C prints it.
	}
	return f
}

// isBigInt reports whether raw is an integer that neither 64 bits nor a float can reproduce.
func isBigInt(raw []byte) bool {
	const minDigits = 19 // Every shorter integer fits in an int64.
	digits := bytes.TrimPrefix(raw, []byte("-"))
	if len(digits) < minDigits || len(bytes.Trim(digits, "0123456789")) > 0 {
		return false
	}
	text := string(raw)
	_, intErr := strconv.ParseInt(text, 10, 64)
	_, uintErr := strconv.ParseUint(text, 10, 64)
	f, _ := strconv.ParseFloat(text, 64)
	isPrintedFloat := text == strconv.FormatFloat(f, 'f', -1, 64) || text == strconv.FormatFloat(f, 'f', 0, 64)
	return intErr != nil && uintErr != nil && !isPrintedFloat
}

// encodeFloat returns the JSON of f. If pointZero is set, a whole number ends in ".0". NaN and the
// infinities are allowed only in a file that already has such a value.
func (w *Writer) encodeFloat(f float64, pointZero bool) (string, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		text := strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))
		if !w.Source.NonFinite {
			return "", fmt.Errorf("JSON cannot hold %s", text)
		}
		return text, nil
	}
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1<<53) {
		return w.respell(strconv.FormatFloat(f, 'e', -1, 64))
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if pointZero && f == math.Trunc(f) {
		text += ".0"
	}
	return text, nil
}

// isBigIntInFile reports whether text is a big integer that was loaded from the file as a string,
// and so must be written back without quotes.
func (w *Writer) isBigIntInFile(s *Shape, text string) bool {
	if s.is(schema.KindString) || !isBigInt([]byte(text)) {
		return false
	}
	if w.bigInts == nil {
		w.bigInts = map[string]bool{}
		w.collectBigInts(w.Source.Top)
	}
	return w.bigInts[text]
}

func (w *Writer) collectBigInts(n jsondoc.Node) {
	if n.Is(jsondoc.Number) && isBigInt(n.Raw()) {
		w.bigInts[n.Text()] = true
	}
	for child := range n.All {
		w.collectBigInts(child)
	}
}
