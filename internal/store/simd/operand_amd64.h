// These macros are shared by the loops of this package. Every loop handles eight rows, which is one
// cache line of a column, in each of its 128 iterations. CX counts the iterations.

#define ITERATIONS 128

// OPERAND loads the fields of the Operand at AX into three registers.
#define OPERAND(values, ahead, step) \
	MOVQ 0(AX), values; \
	MOVQ 8(AX), ahead;  \
	MOVQ 16(AX), step

// READ loads the next eight rows of an operand into two registers, and advances the operand.
#define READ(values, ahead, step, low, high) \
	VMOVDQU    (values), low;    \
	VMOVDQU    32(values), high; \
	PREFETCHT1 (ahead);          \
	ADDQ       step, values;     \
	ADDQ       step, ahead

// WRITE stores eight rows at DI, and advances DI.
#define WRITE(low, high) \
	VMOVDQU low, (DI);    \
	VMOVDQU high, 32(DI); \
	ADDQ    $64, DI

// SIGNS stores the sign bits of eight rows in byte CX of bits. It overwrites AX and DX.
#define SIGNS(low, high, bits) \
	VMOVMSKPD low, AX;  \
	VMOVMSKPD high, DX; \
	SHLL      $4, DX;   \
	ORL       DX, AX;   \
	MOVB      AX, (bits)(CX*1)

// REPEAT jumps back to a label until the last iteration, and then returns.
#define REPEAT(label) \
	INCQ CX;              \
	CMPQ CX, $ITERATIONS; \
	JB   label;           \
	VZEROUPPER;           \
	RET
