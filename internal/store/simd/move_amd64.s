#include "textflag.h"
#include "operand_amd64.h"

// Shifting a byte left by these amounts moves each of its eight bits into the sign of one row.
DATA toSigns<>+0(SB)/8, $63
DATA toSigns<>+8(SB)/8, $62
DATA toSigns<>+16(SB)/8, $61
DATA toSigns<>+24(SB)/8, $60
DATA toSigns<>+32(SB)/8, $59
DATA toSigns<>+40(SB)/8, $58
DATA toSigns<>+48(SB)/8, $57
DATA toSigns<>+56(SB)/8, $56
GLOBL toSigns<>(SB), RODATA|NOPTR, $64

// STREAM stores eight rows at DI without loading that memory into the cache, and advances DI.
#define STREAM(low, high) \
	VMOVNTDQ low, (DI);    \
	VMOVNTDQ high, 32(DI); \
	ADDQ     $64, DI

// EXCHANGE finishes eight rows, whose old values are in Y0 and Y1 and whose new ones are in Y2 and
// Y3. The rows lie just before SI. R14 points to the rows to store, and R15 to the result.
#define EXCHANGE \
	STREAM(Y0, Y1);               \
	VPBROADCASTB (R14)(CX*1), Y6; \
	VPSLLVQ      Y14, Y6, Y4;     \
	VPSLLVQ      Y13, Y6, Y5;     \
	VBLENDVPD    Y4, Y2, Y0, Y2;        \
	VBLENDVPD    Y5, Y3, Y1, Y3;        \
	VMOVDQU      Y2, -64(SI);     \
	VMOVDQU      Y3, -32(SI);     \
	VPCMPEQQ     Y2, Y0, Y0;      \
	VPCMPEQQ     Y3, Y1, Y1;      \
	VMOVMSKPD    Y0, AX;          \
	VMOVMSKPD    Y1, R9;          \
	SHLL         $4, R9;          \
	ORL          R9, AX;          \
	MOVB         AX, (R15)(CX*1)

// func Exchange(column, old unsafe.Pointer, values *Operand, rows, same *Bits)
TEXT ·Exchange(SB), NOSPLIT, $0-40
	VMOVDQU toSigns<>+0(SB), Y14
	VMOVDQU toSigns<>+32(SB), Y13
	MOVQ column+0(FP), SI
	MOVQ old+8(FP), DI
	MOVQ values+16(FP), AX
	OPERAND(BX, R10, R11)
	MOVQ rows+24(FP), R14
	MOVQ same+32(FP), R15
	XORQ CX, CX

next:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	ADDQ    $64, SI
	READ(BX, R10, R11, Y2, Y3)
	EXCHANGE
	REPEAT(next)

// func ExchangeProduct(column *Operand, old unsafe.Pointer, b, c *Operand, rows, same *Bits)
TEXT ·ExchangeProduct(SB), NOSPLIT, $0-48
	VMOVDQU toSigns<>+0(SB), Y14
	VMOVDQU toSigns<>+32(SB), Y13
	MOVQ column+0(FP), AX
	OPERAND(SI, R8, R9)
	MOVQ old+8(FP), DI
	MOVQ b+16(FP), AX
	OPERAND(BX, R10, R11)
	MOVQ c+24(FP), AX
	OPERAND(DX, R12, R13)
	MOVQ rows+32(FP), R14
	MOVQ same+40(FP), R15
	XORQ CX, CX

next:
	READ(SI, R8, $64, Y0, Y1)
	READ(BX, R10, R11, Y2, Y3)
	READ(DX, R12, R13, Y4, Y5)
	VMULPD Y4, Y2, Y2
	VMULPD Y5, Y3, Y3
	VADDPD Y2, Y0, Y2
	VADDPD Y3, Y1, Y3
	EXCHANGE
	REPEAT(next)

// func Stream(out unsafe.Pointer, a *Operand)
TEXT ·Stream(SB), NOSPLIT, $0-16
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), AX
	OPERAND(SI, R8, R9)
	XORQ CX, CX

next:
	READ(SI, R8, R9, Y0, Y1)
	STREAM(Y0, Y1)
	REPEAT(next)

// func Fence()
TEXT ·Fence(SB), NOSPLIT, $0-0
	SFENCE
	RET

// FOUR_ROWS loads four values that lie 16 bytes apart. Its second load starts 8 bytes before the
// third value, so that it reads nothing beyond the fourth.
#define FOUR_ROWS(offset, into) \
	VMOVDQU    offset(SI), into;                 \
	VPBLENDD   $0xcc, offset+24(SI), into, into; \
	VPERMQ     $0xd8, into, into;                \
	PREFETCHT1 offset(R8)

// func Deinterleave(out, values, ahead unsafe.Pointer)
TEXT ·Deinterleave(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ ahead+16(FP), R8
	XORQ CX, CX

next:
	FOUR_ROWS(0, Y0)
	FOUR_ROWS(64, Y1)
	ADDQ $128, SI
	ADDQ $128, R8
	WRITE(Y0, Y1)
	REPEAT(next)
