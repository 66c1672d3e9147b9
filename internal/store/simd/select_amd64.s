#include "textflag.h"
#include "operand_amd64.h"

// FOUR_ROWS appends to DI those of four rows whose bits are set in the low half of the byte in AX.
#define FOUR_ROWS(offset) \
	MOVL    AX, DX;             \
	ANDL    $15, DX;            \
	POPCNTL DX, R9;             \
	SHLL    $5, DX;             \
	VMOVDQU (R8)(DX*1), Y1;     \
	VPERMD  offset(SI), Y1, Y0; \
	VMOVDQU Y0, (DI);           \
	LEAQ    (DI)(R9*8), DI

// func Compress(out *[Rows]uint64, values unsafe.Pointer, rows *Bits)
TEXT ·Compress(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ rows+16(FP), BX
	LEAQ ·compressions(SB), R8
	XORQ CX, CX

next:
	MOVBLZX (BX)(CX*1), AX
	FOUR_ROWS(0)
	SHRL    $4, AX
	FOUR_ROWS(32)
	ADDQ    $64, SI
	REPEAT(next)

// LOWEST stores the number of the lowest row in AX, and removes that row from AX.
#define LOWEST(offset) \
	TZCNTQ AX, DX;         \
	ADDL   CX, DX;         \
	MOVW   DX, offset(BX); \
	BLSRQ  AX, AX

// func List(out *[Rows]uint16, rows *Bits)
TEXT ·List(SB), NOSPLIT, $0-16
	MOVQ out+0(FP), DI
	MOVQ rows+8(FP), SI
	XORQ CX, CX

	// Each word writes four numbers at a time, whether or not it has that many rows. The next word
	// overwrites the excess. The inner loop mostly runs once, so its branch is well predicted.
word:
	MOVQ    (SI), AX
	MOVQ    DI, BX
	POPCNTQ AX, DX
	LEAQ    (DI)(DX*2), DI

four:
	LOWEST(0)
	LOWEST(2)
	LOWEST(4)
	LOWEST(6)
	LEAQ 8(BX), BX
	JNZ  four

	ADDQ $8, SI
	ADDQ $64, CX
	CMPQ CX, $1024
	JB   word
	RET
