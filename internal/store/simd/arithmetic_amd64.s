#include "textflag.h"
#include "operand_amd64.h"

// BINARY is the body of a function that applies one instruction to two operands.
#define BINARY(instruction) \
	MOVQ out+0(FP), DI;         \
	MOVQ a+8(FP), AX;           \
	OPERAND(SI, R8, R9);        \
	MOVQ b+16(FP), AX;          \
	OPERAND(BX, R10, R11);      \
	XORQ CX, CX;                \
next:                               \
	READ(SI, R8, R9, Y0, Y1);   \
	READ(BX, R10, R11, Y2, Y3); \
	instruction Y2, Y0, Y0;     \
	instruction Y3, Y1, Y1;     \
	WRITE(Y0, Y1);              \
	REPEAT(next)

// CHECKED is BINARY for integers. The macro compute also sets the sign bits of a where it overflows.
#define CHECKED(compute) \
	MOVQ out+0(FP), DI;         \
	MOVQ a+8(FP), AX;           \
	OPERAND(SI, R8, R9);        \
	MOVQ b+16(FP), AX;          \
	OPERAND(BX, R10, R11);      \
	MOVQ overflows+24(FP), R12; \
	XORQ CX, CX;                \
next:                               \
	READ(SI, R8, R9, Y0, Y1);   \
	READ(BX, R10, R11, Y2, Y3); \
	compute(Y0, Y2, Y4);        \
	compute(Y1, Y3, Y5);        \
	WRITE(Y4, Y5);              \
	SIGNS(Y0, Y1, R12);         \
	REPEAT(next)

// A sum overflows if its sign differs from the signs of both operands.
#define ADD_INTS(a, b, sum) \
	VPADDQ b, a, sum; \
	VPXOR  sum, a, a; \
	VPXOR  sum, b, b; \
	VPAND  b, a, a

// A difference overflows if the sign of a differs from the signs of both b and the result.
#define SUBTRACT_INTS(a, b, difference) \
	VPSUBQ b, a, difference; \
	VPXOR  a, b, b;          \
	VPXOR  difference, a, a; \
	VPAND  b, a, a

// UNARY is the body of a function that applies the macro compute to one operand.
#define UNARY(compute) \
	MOVQ out+0(FP), DI;       \
	MOVQ a+8(FP), AX;         \
	OPERAND(SI, R8, R9);      \
	XORQ CX, CX;              \
next:                             \
	READ(SI, R8, R9, Y0, Y1); \
	compute(Y0);              \
	compute(Y1);              \
	WRITE(Y0, Y1);            \
	REPEAT(next)

#define FLOOR(a) VROUNDPD $1, a, a
#define CEIL(a) VROUNDPD $2, a, a
#define SQRT(a) VSQRTPD a, a
#define ABS(a) VPSLLQ $1, a, a; VPSRLQ $1, a, a

// func AddFloats(out unsafe.Pointer, a, b *Operand)
TEXT ·AddFloats(SB), NOSPLIT, $0-24
	BINARY(VADDPD)

// func SubtractFloats(out unsafe.Pointer, a, b *Operand)
TEXT ·SubtractFloats(SB), NOSPLIT, $0-24
	BINARY(VSUBPD)

// func MultiplyFloats(out unsafe.Pointer, a, b *Operand)
TEXT ·MultiplyFloats(SB), NOSPLIT, $0-24
	BINARY(VMULPD)

// func DivideFloats(out unsafe.Pointer, a, b *Operand)
TEXT ·DivideFloats(SB), NOSPLIT, $0-24
	BINARY(VDIVPD)

// func AddInts(out unsafe.Pointer, a, b *Operand, overflows *Bits)
TEXT ·AddInts(SB), NOSPLIT, $0-32
	CHECKED(ADD_INTS)

// func SubtractInts(out unsafe.Pointer, a, b *Operand, overflows *Bits)
TEXT ·SubtractInts(SB), NOSPLIT, $0-32
	CHECKED(SUBTRACT_INTS)

// func Floor(out unsafe.Pointer, a *Operand)
TEXT ·Floor(SB), NOSPLIT, $0-16
	UNARY(FLOOR)

// func Ceil(out unsafe.Pointer, a *Operand)
TEXT ·Ceil(SB), NOSPLIT, $0-16
	UNARY(CEIL)

// func Sqrt(out unsafe.Pointer, a *Operand)
TEXT ·Sqrt(SB), NOSPLIT, $0-16
	UNARY(SQRT)

// func Abs(out unsafe.Pointer, a *Operand)
TEXT ·Abs(SB), NOSPLIT, $0-16
	UNARY(ABS)

// func AddProduct(out unsafe.Pointer, a, b, c *Operand)
TEXT ·AddProduct(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), AX
	OPERAND(SI, R8, R9)
	MOVQ b+16(FP), AX
	OPERAND(BX, R10, R11)
	MOVQ c+24(FP), AX
	OPERAND(DX, R12, R13)
	XORQ CX, CX

next:
	READ(SI, R8, R9, Y0, Y1)
	READ(BX, R10, R11, Y2, Y3)
	READ(DX, R12, R13, Y4, Y5)
	VMULPD Y4, Y2, Y2
	VMULPD Y5, Y3, Y3
	VADDPD Y2, Y0, Y0
	VADDPD Y3, Y1, Y1
	WRITE(Y0, Y1)
	REPEAT(next)
