package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func supported() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT }

// LessFloats sets the bit of each row in which a < b.
//
//go:noescape
func LessFloats(out *Bits, a, b *Operand)

// LessEqualFloats sets the bit of each row in which a <= b.
//
//go:noescape
func LessEqualFloats(out *Bits, a, b *Operand)

// EqualFloats sets the bit of each row in which a == b.
//
//go:noescape
func EqualFloats(out *Bits, a, b *Operand)

// GreaterInts sets the bit of each row in which a > b, as signed integers.
//
//go:noescape
func GreaterInts(out *Bits, a, b *Operand)

// EqualInts sets the bit of each row in which a and b have the same bits.
//
//go:noescape
func EqualInts(out *Bits, a, b *Operand)

// AddFloats computes a + b.
//
//go:noescape
func AddFloats(out unsafe.Pointer, a, b *Operand)

// SubtractFloats computes a - b.
//
//go:noescape
func SubtractFloats(out unsafe.Pointer, a, b *Operand)

// MultiplyFloats computes a * b.
//
//go:noescape
func MultiplyFloats(out unsafe.Pointer, a, b *Operand)

// DivideFloats computes a / b.
//
//go:noescape
func DivideFloats(out unsafe.Pointer, a, b *Operand)

// AddProduct computes a + b*c, and rounds the product before it adds.
//
//go:noescape
func AddProduct(out unsafe.Pointer, a, b, c *Operand)

// AddInts computes a + b, and sets the bit of each row that overflows.
//
//go:noescape
func AddInts(out unsafe.Pointer, a, b *Operand, overflows *Bits)

// SubtractInts computes a - b, and sets the bit of each row that overflows.
//
//go:noescape
func SubtractInts(out unsafe.Pointer, a, b *Operand, overflows *Bits)

// Floor rounds each float of a down.
//
//go:noescape
func Floor(out unsafe.Pointer, a *Operand)

// Ceil rounds each float of a up.
//
//go:noescape
func Ceil(out unsafe.Pointer, a *Operand)

// Sqrt computes the square root of each float of a.
//
//go:noescape
func Sqrt(out unsafe.Pointer, a *Operand)

// Abs clears the sign of each float of a.
//
//go:noescape
func Abs(out unsafe.Pointer, a *Operand)

// Deinterleave copies a column whose values lie 16 bytes apart, and prefetches one at ahead.
//
//go:noescape
func Deinterleave(out, values, ahead unsafe.Pointer)

// Exchange copies column to old, stores the given rows of values in column, and sets the bit of each
// row whose value stayed the same. old must be aligned to 32 bytes. It is written past the CPU
// cache, so the caller must call [Fence] before another goroutine may read it.
//
//go:noescape
func Exchange(column, old unsafe.Pointer, values *Operand, rows, same *Bits)

// ExchangeProduct is [Exchange] for the new values column + b*c. The first operand is the column.
//
//go:noescape
func ExchangeProduct(column *Operand, old unsafe.Pointer, b, c *Operand, rows, same *Bits)

// Stream copies a column past the CPU cache, as [Exchange] writes old.
//
//go:noescape
func Stream(out unsafe.Pointer, a *Operand)

// Fence waits for the writes that went past the CPU cache.
func Fence()

// Compress copies the given rows of a column to the start of out. The rest of out holds garbage.
//
//go:noescape
func Compress(out *[Rows]uint64, values unsafe.Pointer, rows *Bits)

// compressions holds, for each set of four rows, the permutation of 32-bit lanes that moves those
// rows to the front.
//
//nolint:unused // select_amd64.s reads it.
var compressions = func() (table [16][8]uint32) {
	for set := range table {
		lanes := table[set][:0]
		for row := range uint32(4) {
			if set>>row&1 == 1 {
				lanes = append(lanes, 2*row, 2*row+1)
			}
		}
	}
	return table
}()

// List writes the numbers of the given rows to the start of out, followed by up to four numbers of
// garbage. There must be room for those.
//
//go:noescape
func List(out *[Rows]uint16, rows *Bits)
