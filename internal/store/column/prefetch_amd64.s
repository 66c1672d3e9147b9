#include "textflag.h"

// func prefetch(from unsafe.Pointer, bytes, step uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ from+0(FP), AX
	MOVQ bytes+8(FP), BX
	MOVQ step+16(FP), CX
	ADDQ AX, BX

next:
	PREFETCHT1 (AX)
	ADDQ       CX, AX
	CMPQ       AX, BX
	JB         next
	RET

// func prefetchRows(base unsafe.Pointer, stride uintptr, rows []uint16)
TEXT ·prefetchRows(SB), NOSPLIT, $0-40
	MOVQ base+0(FP), AX
	MOVQ stride+8(FP), BX
	MOVQ rows_base+16(FP), SI
	MOVQ rows_len+24(FP), CX
	LEAQ (SI)(CX*2), CX
	JMP  test

next:
	MOVWQZX    (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $2, SI

test:
	CMPQ SI, CX
	JB   next
	RET
