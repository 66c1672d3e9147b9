package kernel

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/column"
)

// relation is one of the comparisons from which the others follow.
type relation uint8

const (
	less relation = iota
	lessEq
	equal
)

// variant picks a branch of a generic loop by its length. The compiler makes a copy of
// the loop for each, in which the switch is gone; a func parameter would be called for every row.
type variant interface {
	[0]byte | [1]byte | [2]byte | [3]byte
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func holds[T cmp.Ordered](r relation, a, b T) uint64 {
	switch r {
	case less:
		return bit(a < b)
	case lessEq:
		return bit(a <= b)
	}
	return bit(a == b)
}

// crowded is how many of a word's 64 rows make it quicker to compare them all.
const crowded = 20

func compareNumbers[T int64 | uint64 | float64, V variant](a, b column.Strip, rows, out *column.Mask) {
	var v V
	for i, word := range rows {
		first := uint16(i * 64)
		if bits.OnesCount64(word) >= crowded {
			out[i] = word & compareWord[T, V](column.At[T](a, first+63), -int(a.Stride), column.At[T](b, first+63), -int(b.Stride))
			continue
		}
		var found uint64
		for ; word != 0; word &= word - 1 {
			slot := first + uint16(bits.TrailingZeros64(word))
			found |= word & -word & -holds(relation(len(v)), *column.At[T](a, slot), *column.At[T](b, slot))
		}
		out[i] = found
	}
}

func step[T any](p *T, by int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), by)) }

// compareWord compares 64 rows, from the last to the first.
func compareWord[T int64 | uint64 | float64, V variant](a *T, aStep int, b *T, bStep int) (found uint64) {
	var v V
	r := relation(len(v))
	for left := 16; ; a, b = step(a, aStep), step(b, bStep) {
		four := holds(r, *a, *b)
		a, b = step(a, aStep), step(b, bStep)
		four = 2*four + holds(r, *a, *b)
		a, b = step(a, aStep), step(b, bStep)
		four = 2*four + holds(r, *a, *b)
		a, b = step(a, aStep), step(b, bStep)
		four = 2*four + holds(r, *a, *b)
		if found, left = found<<4|four, left-1; left == 0 {
			return found
		}
	}
}

func compareAs[T int64 | uint64 | float64](r relation, a, b column.Strip, rows, out *column.Mask) {
	switch r {
	case less:
		compareNumbers[T, [less]byte](a, b, rows, out)
	case lessEq:
		compareNumbers[T, [lessEq]byte](a, b, rows, out)
	default:
		compareNumbers[T, [equal]byte](a, b, rows, out)
	}
}

func testStrings(test func(a, b string) bool, a, b column.Strip, slots []uint16, out *column.Mask) {
	*out = column.Mask{}
	for _, slot := range slots {
		out[slot>>6] |= bit(test(*column.At[string](a, slot), *column.At[string](b, slot))) << (slot & 63)
	}
}

var stringRelations = [...]func(a, b string) bool{
	less:   func(a, b string) bool { return a < b },
	lessEq: func(a, b string) bool { return a <= b },
	equal:  func(a, b string) bool { return a == b },
}

// compare makes out those of the rows, all known, in which a relation holds. It returns false to decline.
func (m *Machine) compare(r relation, a, b *Vector, rows, out *column.Mask) bool {
	switch {
	case a.Kind == b.Kind && (a.Kind == Int || a.Kind == Entity):
		compareAs[int64](r, a.Strip, b.Strip, rows, out)
	case a.Kind.number() && b.Kind.number():
		if a, b = m.floats(a, rows), m.floats(b, rows); a == nil || b == nil {
			return false
		}
		compareAs[float64](r, a.Strip, b.Strip, rows, out)
	case a.Kind == String && b.Kind == String:
		testStrings(stringRelations[r], a.Strip, b.Strip, m.List(rows), out)
	case r != equal:
		return false
	case a.Kind == Bool && b.Kind == Bool:
		for i := range out {
			out[i] = rows[i] &^ (a.True[i] ^ b.True[i])
		}
	default:
		*out = column.Mask{}
	}
	return true
}

// all reports whether a relation is sure to hold in all the rows.
func (m *Machine) all(r relation, a, b *Vector, rows *column.Mask) bool {
	found := m.masks.get()
	return m.compare(r, a, b, rows, found) && *found == *rows
}

// comparison returns the operation that is a relation between two of its arguments.
func comparison(r relation, left, right int) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if out := m.fresh(Bool, rows); m.compare(r, args[left], args[right], rows, &out.True) {
			return out
		}
		return nil
	}
}

func unequal(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if same := m.masks.get(); m.compare(equal, args[0], args[1], rows, same) {
		return m.except(rows, same)
	}
	return nil
}

func not(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind != Bool {
		return nil
	}
	return m.except(rows, &args[0].True)
}

func textTest(test func(text, part string) bool) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if args[0].Kind != String || args[1].Kind != String {
			return nil
		}
		out := m.fresh(Bool, rows)
		testStrings(test, args[0].Strip, args[1].Strip, m.List(rows), &out.True)
		return out
	}
}

func in(m *Machine, n *node, rows *column.Mask) *Vector {
	v, list := m.eval(n.args[0], rows), n.args[1]
	if v == nil || list.value == nil {
		return nil
	}
	out, same := m.fresh(Bool, rows), m.masks.get()
	out.Known.And(&v.Known)
	out.Known.And(&list.value.Known)
	vectors, words := m.vectors.used, m.words.used
	for _, item := range list.items {
		if !m.compare(equal, v, item, &out.Known, same) {
			return nil
		}
		out.True.Or(same)
		m.vectors.used, m.words.used = vectors, words
	}
	return out
}

func inRange(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v, lo, hi := args[0], args[1], args[2]
	out, whole, above := m.fresh(Bool, rows), m.masks.get(), m.masks.get()
	floor := m.round(math.Floor, v, rows)
	if floor != nil && lo.Kind == Int && hi.Kind == Int && m.compare(equal, v, floor, rows, whole) &&
		m.compare(lessEq, lo, v, whole, above) && m.compare(lessEq, v, hi, above, &out.True) {
		return out
	}
	return nil
}

// Prune removes rows whose keys in v sort after bound, or with orEqual level with it. It may leave some.
func (m *Machine) Prune(rows *column.Mask, v, bound *Vector, descending, orEqual bool) {
	if bound.Kind != Nil || orEqual {
		rows.And(&v.Known)
	}
	r, worse := less, m.masks.get()
	if orEqual {
		r = lessEq
	}
	if descending {
		v, bound = bound, v
	}
	if v.Kind != Nil && bound.Kind != Nil && m.compare(r, bound, v, rows, worse) {
		rows.AndNot(worse)
	}
}
