package kernel

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// relation is one of the comparisons from which the others follow.
type relation uint8

const (
	less relation = iota
	lessEq
	equal
	// These two only put a constant on the right.
	greater
	greaterEq
)

// variant picks a branch of a generic loop by its length. The compiler makes a copy of
// the loop for each, in which the switch is gone; a func parameter would be called for every row.
type variant interface {
	[0]byte | [1]byte | [2]byte | [3]byte | [4]byte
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
	case greater:
		return bit(a > b)
	case greaterEq:
		return bit(a >= b)
	}
	return bit(a == b)
}

// crowded is how many of a page's rows make it quicker to compare them all.
const crowded = column.PageSize / 4

// compareNumbers reads upwards and never branches on a value, so that the
// processor can fetch many rows at once. After a frame, they are not in its cache.
func compareNumbers[T int64 | float64, V variant](m *Machine, a, b *Vector, rows, out *column.Mask) {
	if b.Stride == 0 && rows.Count() >= crowded {
		for i, word := range rows {
			a.ahead.Prefetch(i*64, 64)
			out[i] = word & compareWord[T, V](column.At[T](a.Strided, uint16(i*64)), a.Stride, *column.At[T](b.Strided, 0))
		}
		return
	}
	var v V
	x, y, slots := a.Strided, b.Strided, m.List(rows)
	if a.borrowed && len(slots) < crowded {
		x.PrefetchRows(slots)
	}
	*out = column.Mask{}
	for _, slot := range slots {
		out[slot>>6&15] |= holds(relation(len(v)), *column.At[T](x, slot), *column.At[T](y, slot)) << (slot & 63)
	}
}

func step[T any](p *T, by uintptr) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), by)) }

// compareWord compares 64 rows with a constant.
func compareWord[T int64 | float64, V variant](a *T, stride uintptr, b T) (found uint64) {
	var v V
	r := relation(len(v))
	left := 16
	for ; ; a = step(a, 4*stride) {
		third := step(a, 2*stride)
		four := 4*(2*holds(r, *a, b)+holds(r, *step(a, stride), b)) + (2*holds(r, *third, b) + holds(r, *step(third, stride), b))
		found, left = found<<4|four, left-1
		if left == 0 {
			return bits.Reverse64(found)
		}
	}
}

func compareAs[T int64 | float64](m *Machine, r relation, a, b *Vector, rows, out *column.Mask) {
	if a.Stride == 0 {
		a, b, r = b, a, [...]relation{less: greater, lessEq: greaterEq, equal: equal}[r]
	}
	switch r {
	case less:
		compareNumbers[T, [less]byte](m, a, b, rows, out)
	case lessEq:
		compareNumbers[T, [lessEq]byte](m, a, b, rows, out)
	case greater:
		compareNumbers[T, [greater]byte](m, a, b, rows, out)
	case greaterEq:
		compareNumbers[T, [greaterEq]byte](m, a, b, rows, out)
	default:
		compareNumbers[T, [equal]byte](m, a, b, rows, out)
	}
}

func testStrings(test func(a, b string) bool, a, b column.Strided, slots []uint16, out *column.Mask) {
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
		compareAs[int64](m, r, a, b, rows, out)
	case a.Kind.number() && b.Kind.number():
		a, b = m.floats(a, rows), m.floats(b, rows)
		if a == nil || b == nil {
			return false
		}
		compareAs[float64](m, r, a, b, rows, out)
	case a.Kind == String && b.Kind == String:
		testStrings(stringRelations[r], a.Strided, b.Strided, m.List(rows), out)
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
		testStrings(test, args[0].Strided, args[1].Strided, m.List(rows), &out.True)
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
