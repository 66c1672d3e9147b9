package kernel

import (
	"cmp"
	"math/bits"
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
)

// relation is a basic comparison. The other comparisons swap its operands or negate its result.
type relation uint8

const (
	less relation = iota
	lessEq
	equal
	// Only compareAs uses these two, to move a constant to the right side.
	greater
	greaterEq
)

// variant selects a branch of a generic loop at compile time, by the length of the array type. The
// compiler makes a copy of the loop for each type, in which the switch on the length is gone. A
// func parameter would cost a call for every row.
type variant interface {
	[0]byte | [1]byte | [2]byte | [3]byte | [4]byte
}

// bit returns 1 for true and 0 for false.
func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// holds returns 1 if a and b are in the relation r, and otherwise 0.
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

// denseRows is the number of selected rows from which it is quicker to compare the whole page.
const denseRows = column.PageSize / 4

// compareNumbers sets out to the rows in which the relation V holds. It reads in address order and
// never branches on a value, so that the processor can fetch many rows at once. That matters
// because the rows are not in the CPU cache after the game has run a frame.
func compareNumbers[T int64 | float64, V variant](m *Machine, a, b *Vector, rows, out *column.Mask) {
	if b.Stride == 0 && rows.Count() >= denseRows {
		for i, word := range rows {
			a.nextPage.Prefetch(i*64, 64)
			first := column.At[T](a.Strided, uint16(i*64))
			out[i] = word & compareWord[T, V](first, a.Stride, *column.At[T](b.Strided, 0))
		}
		return
	}

	var v V
	x, y := a.Strided, b.Strided
	slots := m.List(rows)
	if a.borrowed && len(slots) < denseRows {
		x.PrefetchRows(slots)
	}
	*out = column.Mask{}
	for _, slot := range slots {
		out[slot>>6&15] |= holds(relation(len(v)), *column.At[T](x, slot), *column.At[T](y, slot)) << (slot & 63)
	}
}

// advance returns p moved forward by a number of bytes.
func advance[T any](p *T, by uintptr) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), by)) }

// compareWord compares 64 rows with the constant b, and returns a bit for each row. The loop is
// unrolled to four rows, and ends before it would advance a past the end of the page.
func compareWord[T int64 | float64, V variant](a *T, stride uintptr, b T) (found uint64) {
	var v V
	r := relation(len(v))
	remaining := 64 / 4
	for ; ; a = advance(a, 4*stride) {
		third := advance(a, 2*stride)
		firstPair := 2*holds(r, *a, b) + holds(r, *advance(a, stride), b)
		secondPair := 2*holds(r, *third, b) + holds(r, *advance(third, stride), b)
		found = found<<4 | (4*firstPair + secondPair)
		remaining--
		if remaining == 0 {
			return bits.Reverse64(found)
		}
	}
}

// compareAs compares two vectors of T, with the copy of compareNumbers for the relation r.
func compareAs[T int64 | float64](m *Machine, r relation, a, b *Vector, rows, out *column.Mask) {
	if suitsSIMD(rows, a, b) {
		m.compareWithSIMD(r, a.Kind == Float || a.Kind == Mixed, a, b, rows, out)
		return
	}
	if a.Stride == 0 { // move the constant to the right side
		a, b = b, a
		r = [...]relation{less: greater, lessEq: greaterEq, equal: equal}[r]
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

// compare sets out to those of the rows in which a and b are in the relation r. None of the rows
// may be nil. Values of different kinds are unequal and have no order. It returns false to decline.
func (m *Machine) compare(r relation, a, b *Vector, rows, out *column.Mask) bool {
	switch {
	case a.Kind == b.Kind && (a.Kind == Int || a.Kind == Entity):
		compareAs[int64](m, r, a, b, rows, out)
	case a.Kind.isNumber() && b.Kind.isNumber():
		a, b = m.asFloats(a, rows), m.asFloats(b, rows)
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

// holdsForAll reports whether the relation r holds in all the rows. It is false if compare
// declines.
func (m *Machine) holdsForAll(r relation, a, b *Vector, rows *column.Mask) bool {
	found := m.masks.get()
	return m.compare(r, a, b, rows, found) && *found == *rows
}

// comparison returns the operation that tests the relation r between the arguments at left and
// right.
func comparison(r relation, left, right int) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if out := m.newVector(Bool, rows); m.compare(r, args[left], args[right], rows, &out.True) {
			return out
		}
		return nil
	}
}

func unequal(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if same := m.masks.get(); m.compare(equal, args[0], args[1], rows, same) {
		return m.trueExcept(rows, same)
	}
	return nil
}

func not(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	if args[0].Kind != Bool {
		return nil
	}
	return m.trueExcept(rows, &args[0].True)
}

// textTest returns the operation that applies test to two strings.
func textTest(test func(text, part string) bool) operation {
	return func(m *Machine, args []*Vector, rows *column.Mask) *Vector {
		if args[0].Kind != String || args[1].Kind != String {
			return nil
		}
		out := m.newVector(Bool, rows)
		testStrings(test, args[0].Strided, args[1].Strided, m.List(rows), &out.True)
		return out
	}
}

// in tests for membership of a constant list.
func in(m *Machine, n *node, rows *column.Mask) *Vector {
	v := m.eval(n.args[0], rows)
	list := n.args[1]
	if v == nil || list.value == nil {
		return nil
	}
	out := m.newVector(Bool, rows)
	same := m.masks.get()
	out.Known.And(&v.Known)
	out.Known.And(&list.value.Known)

	// Each comparison's temporary vectors are freed at once, so a long list takes no more memory.
	usedVectors, usedWords, usedFloats, usedOperands := m.vectors.used, m.words.used, m.floats.used, m.operands.used
	for _, item := range list.items {
		if !m.compare(equal, v, item, &out.Known, same) {
			return nil
		}
		out.True.Or(same)
		m.vectors.used = usedVectors
		m.words.used = usedWords
		m.floats.used = usedFloats
		m.operands.used = usedOperands
	}
	return out
}

// inRange is `v in lo..hi`, which holds only for whole numbers.
func inRange(m *Machine, args []*Vector, rows *column.Mask) *Vector {
	v, lo, hi := args[0], args[1], args[2]
	floor := m.mapKeepingIntegers(floorFunc, v, rows)
	if floor == nil || lo.Kind != Int || hi.Kind != Int {
		return nil
	}

	// Each comparison looks only at the rows that passed the one before.
	out := m.newVector(Bool, rows)
	whole := m.masks.get()
	atLeastLo := m.masks.get()
	ok := m.compare(equal, v, floor, rows, whole) &&
		m.compare(lessEq, lo, v, whole, atLeastLo) &&
		m.compare(lessEq, v, hi, atLeastLo, &out.True)
	if !ok {
		return nil
	}
	return out
}
