package kernel

import (
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// buildText returns a vector of the strings that write appends for each row. The strings of a page
// share one allocation. It declines if they come to more than maxText bytes.
func (m *Machine) buildText(rows *column.Mask, write func(text []byte, slot uint16) []byte) *Vector {
	slots := m.List(rows)
	text := m.textBuffer[:0]
	for i, slot := range slots {
		text = write(text, slot)
		if len(text) > maxText {
			return nil
		}
		m.textEnds[i] = int32(len(text))
	}
	m.textBuffer = text

	out := m.newVector(String, rows)
	all := string(text)
	out.joined = all
	var start int32
	for i, slot := range slots {
		*column.At[string](out.Strided, slot) = all[start:m.textEnds[i]]
		start = m.textEnds[i]
	}
	return out
}

// concatenate is + for two strings.
func concatenate(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	a, b := args[0], args[1]
	if a.Kind != String || b.Kind != String {
		return nil
	}
	return m.buildText(rows, func(text []byte, slot uint16) []byte {
		text = append(text, *column.At[string](a.Strided, slot)...)
		return append(text, *column.At[string](b.Strided, slot)...)
	})
}

var containsEach = textTest(strings.Contains)

// contains tests whether one string is part of another. If the strings lie side by side, it
// searches them all at once, which saves a call for each.
func contains(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v := args[0]
	if v.joined == "" || args[1].Kind != String || args[1].Stride != 0 {
		return containsEach(m, args, rows)
	}
	part := *column.At[string](args[1].Strided, 0)
	base := uintptr(unsafe.Pointer(unsafe.StringData(v.joined)))
	out := m.newVector(Bool, rows)

	next := -1 // where part next occurs in v.joined
	for _, slot := range m.List(rows) {
		text := *column.At[string](v.Strided, slot)
		if text == "" { // an empty string need not point into v.joined
			out.True[slot>>6] |= bit(part == "") << (slot & 63)
			continue
		}
		start := int(uintptr(unsafe.Pointer(unsafe.StringData(text))) - base)
		if next < start {
			distance := strings.Index(v.joined[start:], part)
			next = start + distance
			if distance < 0 {
				next = len(v.joined)
			}
		}
		out.True[slot>>6] |= bit(next+len(part) <= start+len(text)) << (slot & 63)
	}
	return out
}

// changeCase returns the kernel for upper or lower. It converts ASCII text itself, and leaves any
// other to convert.
func changeCase(convert func(string) string) operation {
	var table [256]byte
	for c := range byte(utf8.RuneSelf) {
		table[c] = convert(string(rune(c)))[0]
	}
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if len(args) != 1 || args[0].Kind != String {
			return nil
		}
		values := args[0].Strided
		return m.buildText(rows, func(text []byte, slot uint16) []byte {
			from := *column.At[string](values, slot)
			start := len(text)
			var allBits byte
			for i := range len(from) {
				allBits |= from[i]
				text = append(text, table[from[i]])
			}
			if allBits >= utf8.RuneSelf {
				return append(text[:start], convert(from)...)
			}
			return text
		})
	}
}

// textLength is len for a string, which counts characters.
func textLength(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind != String {
		return nil
	}
	out := m.newVector(Int, rows)
	for _, slot := range m.List(rows) {
		*column.At[int64](out.Strided, slot) = int64(utf8.RuneCountInString(*column.At[string](args[0].Strided, slot)))
	}
	return out
}

// trimAffix returns the kernel for trimPrefix or trimSuffix, with both arguments given.
func trimAffix(trim func(text, affix string) string) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if args[0].Kind != String || args[1].Kind != String {
			return nil
		}
		out := m.newVector(String, rows)
		for _, slot := range m.List(rows) {
			text, affix := *column.At[string](args[0].Strided, slot), *column.At[string](args[1].Strided, slot)
			*column.At[string](out.Strided, slot) = trim(text, affix)
		}
		return out
	}
}

// trimSpace is trim with one argument.
func trimSpace(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	return trimAffix(func(text, _ string) string { return strings.TrimSpace(text) })(m, []*Vector{args[0], args[0]}, rows)
}

// toString is string for integers and strings. It declines other values.
func toString(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v := args[0]
	switch v.Kind {
	case String:
		return m.withKnown(v, rows)
	case Int:
		return m.buildText(rows, func(text []byte, slot uint16) []byte {
			return strconv.AppendInt(text, *column.At[int64](v.Strided, slot), 10)
		})
	}
	return nil
}

// parseNumbers converts strings to numbers of the given kind. It declines if one is not a number.
func parseNumbers[T int64 | float64](m *Machine, kind Kind, v *Vector, rows *column.Mask, parse func(string) (T, error)) *Vector {
	out := m.newVector(kind, rows)
	for _, slot := range m.List(rows) {
		number, err := parse(strings.TrimSpace(*column.At[string](v.Strided, slot)))
		if err != nil {
			return nil
		}
		*column.At[T](out.Strided, slot) = number
	}
	return out
}
