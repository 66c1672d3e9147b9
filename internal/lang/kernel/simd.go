package kernel

import (
	"unsafe"

	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/simd"
)

// This file connects vectors to the loops of package simd. Those loops compute every row of a page,
// and the rows that were not asked for then hold garbage.

// simdRows is the number of selected rows from which a vector loop over the whole page is quicker
// than a Go loop over those rows.
const simdRows = column.PageSize / 8

// suitsSIMD reports whether vector loops should compute the given rows from these vectors of
// numbers.
func suitsSIMD(rows *column.Mask, vectors ...*Vector) bool {
	for _, v := range vectors {
		if v.Stride != 0 && v.Stride != 8 && v.Stride != 16 {
			return false
		}
	}
	return simd.Enabled && rows.Count() >= simdRows
}

// operandStorage is the storage of one operand of a vector loop.
type operandStorage struct {
	simd.Operand
	repeated simd.Repeated
}

// operand returns v as an operand. suitsSIMD must hold for v.
func (m *Machine) operand(v *Vector) *simd.Operand {
	out := m.operands.get()
	var ahead unsafe.Pointer
	if v.nextPage.Stride == v.Stride {
		ahead = v.nextPage.Base
	}
	switch v.Stride {
	case 0:
		out.Operand = out.repeated.Constant(*(*uint64)(v.Base))
	case 8:
		out.Operand = simd.Column(v.Base, ahead)
	default:
		if ahead == nil {
			ahead = v.Base
		}
		packed := m.newVector(v.Kind, &v.Known)
		simd.Deinterleave(packed.Base, v.Base, ahead)
		out.Operand = simd.Column(packed.Base, nil)
	}
	return &out.Operand
}

// compareWithSIMD sets out to those of the rows in which a and b are in the relation r. Both hold
// floats if floats is set, and otherwise both hold integers.
func (m *Machine) compareWithSIMD(r relation, floats bool, a, b *Vector, rows, out *column.Mask) {
	x, y := m.operand(a), m.operand(b)
	var found simd.Bits
	switch {
	case floats && r == less:
		simd.LessFloats(&found, x, y)
	case floats && r == lessEq:
		simd.LessEqualFloats(&found, x, y)
	case floats:
		simd.EqualFloats(&found, x, y)
	case r == less:
		simd.GreaterInts(&found, y, x)
	case r == lessEq:
		simd.GreaterInts(&found, x, y)
		for i := range found {
			found[i] = ^found[i]
		}
	default:
		simd.EqualInts(&found, x, y)
	}
	for i := range out {
		out[i] = found[i] & rows[i]
	}
}

// numberLoop computes a binary operation for the given rows. It returns false to decline.
type numberLoop func(m *Machine, out, a, b *Vector, rows *column.Mask) bool

// scalarOnly returns the numberLoop for an operation that has no vector loop.
func scalarOnly(scalar binaryLoop) numberLoop {
	return func(m *Machine, out, a, b *Vector, rows *column.Mask) bool {
		return scalar(out.Strided, a.Strided, b.Strided, m.List(rows))
	}
}

// floatsEitherWay returns the numberLoop that picks the quicker of two loops over floats.
func floatsEitherWay(scalar binaryLoop, vector func(out unsafe.Pointer, a, b *simd.Operand)) numberLoop {
	return func(m *Machine, out, a, b *Vector, rows *column.Mask) bool {
		if !suitsSIMD(rows, a, b) {
			return scalar(out.Strided, a.Strided, b.Strided, m.List(rows))
		}
		vector(out.Base, m.operand(a), m.operand(b))
		return true
	}
}

// intsEitherWay is floatsEitherWay for integers. The result declines if one of the rows overflows.
func intsEitherWay(scalar binaryLoop, vector func(out unsafe.Pointer, a, b *simd.Operand, overflows *simd.Bits)) numberLoop {
	return func(m *Machine, out, a, b *Vector, rows *column.Mask) bool {
		if !suitsSIMD(rows, a, b) {
			return scalar(out.Strided, a.Strided, b.Strided, m.List(rows))
		}
		overflows := m.masks.get()
		vector(out.Base, m.operand(a), m.operand(b), (*simd.Bits)(overflows))
		overflows.And(rows)
		return overflows.Empty()
	}
}

// floatFunc is a function of one float, with a vector loop that gives the same results if there is
// one.
type floatFunc struct {
	scalar func(float64) float64
	vector func(out unsafe.Pointer, a *simd.Operand)
}
