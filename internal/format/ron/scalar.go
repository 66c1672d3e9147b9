package ron

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	integerPattern = regexp.MustCompile(`^([+-]?)(0x[[:xdigit:]_]+|0o[0-7_]+|0b[01_]+|\d[\d_]*)(?:[iu](?:8|16|32|64|128))?$`)
	floatPattern   = regexp.MustCompile(`^([+-]?(?:inf|NaN|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?[\d_]+)?))(?:f32|f64)?$`)
	rangePattern   = regexp.MustCompile(`^[\w.+-]*\.\.=?[\w.+-]*$`)
	plainName      = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	rawName        = regexp.MustCompile(`^[\pL\pN_.+-]+$`)
)

// parseNumber returns the kind and the value of a number. It reports whether text is one.
func parseNumber(text string) (kind Kind, value any, ok bool) {
	if match := integerPattern.FindStringSubmatch(text); match != nil {
		digits := strings.ReplaceAll(match[2], "_", "")
		base := 10
		if strings.ContainsAny(digits, "xob") {
			base = 0 // The prefix gives the base.
		}
		if n, err := strconv.ParseInt(match[1]+digits, base, 64); err == nil {
			return Integer, n, true
		}
		if n, err := strconv.ParseUint(digits, base, 64); err == nil && match[1] != "-" {
			return Integer, n, true
		}
		return Other, nil, true
	}
	if match := floatPattern.FindStringSubmatch(text); match != nil {
		if strings.HasSuffix(match[1], "NaN") {
			return Float, math.NaN(), true
		}
		f, err := strconv.ParseFloat(strings.ReplaceAll(match[1], "_", ""), 64)
		return Float, f, err == nil || errors.Is(err, strconv.ErrRange)
	}
	return Other, nil, rangePattern.MatchString(text)
}

// FormatFloat returns f as Rust writes it.
func FormatFloat(f float64) string {
	if math.IsInf(f, 0) {
		return strings.NewReplacer("+", "", "I", "i").Replace(fmt.Sprint(f))
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if f == math.Trunc(f) {
		text += ".0"
	}
	return text
}

var (
	escapePattern = regexp.MustCompile(`(?s)\\(?:u\{([[:xdigit:]]{1,6})\}|x([[:xdigit:]]{2})|.)`)
	simpleEscapes = map[string]string{`\n`: "\n", `\r`: "\r", `\t`: "\t", `\0`: "\x00", `\\`: `\`, `\"`: `"`, `\'`: `'`}
)

// unescape returns the text that the inside of a string or a character stands for.
func unescape(escaped string) (text string, err error) {
	text = escapePattern.ReplaceAllStringFunc(escaped, func(escape string) string {
		if simple, ok := simpleEscapes[escape]; ok {
			return simple
		}
		match := escapePattern.FindStringSubmatch(escape)
		code, codeErr := strconv.ParseUint(match[1]+match[2], 16, 32)
		if codeErr != nil || !utf8.ValidRune(rune(code)) {
			err = fmt.Errorf("%q is not an escape that RON has", escape)
		}
		if match[2] != "" {
			return string([]byte{byte(code)})
		}
		return string(rune(code))
	})
	return text, err
}

// Quote returns text, which must be valid UTF-8, between the quotes of a string or of a character.
func Quote(text string, quote rune) string {
	var out strings.Builder
	out.WriteRune(quote)
	for _, r := range text {
		switch {
		case r == quote || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\u{%02x}`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteRune(quote)
	return out.String()
}

// Name returns the name of a field or a variant as an identifier, which is a raw one if it has to be.
func Name(name string) string {
	if name == "" || plainName.MatchString(name) {
		return name
	}
	return "r#" + name
}
