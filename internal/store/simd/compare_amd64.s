#include "textflag.h"
#include "operand_amd64.h"

// COMPARE is the body of a comparison. The macro test sets the sign bits of its first register.
#define COMPARE(test) \
	MOVQ out+0(FP), DI;         \
	MOVQ a+8(FP), AX;           \
	OPERAND(SI, R8, R9);        \
	MOVQ b+16(FP), AX;          \
	OPERAND(BX, R10, R11);      \
	XORQ CX, CX;                \
next:                               \
	READ(SI, R8, R9, Y0, Y1);   \
	READ(BX, R10, R11, Y2, Y3); \
	test(Y0, Y2);               \
	test(Y1, Y3);               \
	SIGNS(Y0, Y1, DI);          \
	REPEAT(next)

// The comparisons of floats are false if either side is NaN.
#define LESS_FLOATS(a, b) VCMPPD $0x11, b, a, a
#define LESS_EQUAL_FLOATS(a, b) VCMPPD $0x12, b, a, a
#define EQUAL_FLOATS(a, b) VCMPPD $0x00, b, a, a
#define GREATER_INTS(a, b) VPCMPGTQ b, a, a
#define EQUAL_INTS(a, b) VPCMPEQQ b, a, a

// func LessFloats(out *Bits, a, b *Operand)
TEXT ·LessFloats(SB), NOSPLIT, $0-24
	COMPARE(LESS_FLOATS)

// func LessEqualFloats(out *Bits, a, b *Operand)
TEXT ·LessEqualFloats(SB), NOSPLIT, $0-24
	COMPARE(LESS_EQUAL_FLOATS)

// func EqualFloats(out *Bits, a, b *Operand)
TEXT ·EqualFloats(SB), NOSPLIT, $0-24
	COMPARE(EQUAL_FLOATS)

// func GreaterInts(out *Bits, a, b *Operand)
TEXT ·GreaterInts(SB), NOSPLIT, $0-24
	COMPARE(GREATER_INTS)

// func EqualInts(out *Bits, a, b *Operand)
TEXT ·EqualInts(SB), NOSPLIT, $0-24
	COMPARE(EQUAL_INTS)
