//go:build !amd64

package simd

import "unsafe"

// On these processors [Enabled] is false, and the functions exist only so that their callers compile.

func supported() bool { return false }

const unsupported = "simd: this processor has no vector code"

// LessFloats must not be called.
func LessFloats(out *Bits, a, b *Operand) { panic(unsupported) }

// LessEqualFloats must not be called.
func LessEqualFloats(out *Bits, a, b *Operand) { panic(unsupported) }

// EqualFloats must not be called.
func EqualFloats(out *Bits, a, b *Operand) { panic(unsupported) }

// GreaterInts must not be called.
func GreaterInts(out *Bits, a, b *Operand) { panic(unsupported) }

// EqualInts must not be called.
func EqualInts(out *Bits, a, b *Operand) { panic(unsupported) }

// AddFloats must not be called.
func AddFloats(out unsafe.Pointer, a, b *Operand) { panic(unsupported) }

// SubtractFloats must not be called.
func SubtractFloats(out unsafe.Pointer, a, b *Operand) { panic(unsupported) }

// MultiplyFloats must not be called.
func MultiplyFloats(out unsafe.Pointer, a, b *Operand) { panic(unsupported) }

// DivideFloats must not be called.
func DivideFloats(out unsafe.Pointer, a, b *Operand) { panic(unsupported) }

// AddProduct must not be called.
func AddProduct(out unsafe.Pointer, a, b, c *Operand) { panic(unsupported) }

// AddInts must not be called.
func AddInts(out unsafe.Pointer, a, b *Operand, overflows *Bits) { panic(unsupported) }

// SubtractInts must not be called.
func SubtractInts(out unsafe.Pointer, a, b *Operand, overflows *Bits) { panic(unsupported) }

// Floor must not be called.
func Floor(out unsafe.Pointer, a *Operand) { panic(unsupported) }

// Ceil must not be called.
func Ceil(out unsafe.Pointer, a *Operand) { panic(unsupported) }

// Sqrt must not be called.
func Sqrt(out unsafe.Pointer, a *Operand) { panic(unsupported) }

// Abs must not be called.
func Abs(out unsafe.Pointer, a *Operand) { panic(unsupported) }

// Deinterleave must not be called.
func Deinterleave(out, values, ahead unsafe.Pointer) { panic(unsupported) }

// Exchange must not be called.
func Exchange(column, old unsafe.Pointer, values *Operand, rows, same *Bits) { panic(unsupported) }

// ExchangeProduct must not be called.
func ExchangeProduct(column *Operand, old unsafe.Pointer, b, c *Operand, rows, same *Bits) {
	panic(unsupported)
}

// Stream must not be called.
func Stream(out unsafe.Pointer, a *Operand) { panic(unsupported) }

// Fence must not be called.
func Fence() { panic(unsupported) }

// Compress must not be called.
func Compress(out *[Rows]uint64, values unsafe.Pointer, rows *Bits) { panic(unsupported) }

// List must not be called.
func List(out *[Rows]uint16, rows *Bits) { panic(unsupported) }
