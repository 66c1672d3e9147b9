// Package simd holds the loops that use vector instructions. Each works on a whole column of [Rows]
// 64-bit values. Packages column and kernel call them when [Enabled] is set, and otherwise run
// loops of their own that are written in Go and give the same bits.
//
// The only implementation is for amd64 with AVX2. It never fuses a multiplication with an
// addition, and never reorders a sum, because either would change how floats round.
package simd

import "unsafe"

// Rows is the number of values in a column.
const Rows = 1024

// Enabled says whether the functions of this package may be called. It is set at start-up if the
// processor supports them. Tests clear it to exercise the Go loops.
var Enabled = supported()

// Bits holds one bit for each row.
type Bits = [Rows / 64]uint64

// Operand is a column or a constant. The assembly code relies on the order of its fields.
type Operand struct {
	values unsafe.Pointer
	ahead  unsafe.Pointer // the memory to prefetch, in step with values
	step   uintptr        // the bytes from one group of eight rows to the next
}

// Column returns the operand for [Rows] consecutive values. If ahead is not nil, a loop that reads
// the operand also prefetches a column at that address.
func Column(values, ahead unsafe.Pointer) Operand {
	if ahead == nil {
		ahead = values
	}
	return Operand{values: values, ahead: ahead, step: 64}
}

// Repeated is the storage of a constant operand.
type Repeated [8]uint64

// Constant returns the operand that has the given bits in every row, and stores them in r.
func (r *Repeated) Constant(bits uint64) Operand {
	for i := range r {
		r[i] = bits
	}
	return Operand{values: unsafe.Pointer(r), ahead: unsafe.Pointer(r)}
}
