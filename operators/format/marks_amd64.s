//go:build !purego

#include "textflag.h"

// PLACE stores the place after the lowest mark in AX, and drops that mark. Places are
// stored whether or not marks are left, since a branch on their number is seldom predicted.
#define PLACE(slot) \
	TZCNTQ AX, DX      \
	ADDL   BX, DX      \
	BLSRQ  AX, AX      \
	MOVW   DX, slot(R9)

// MARKS gives a bit for each delimiter and control character in a vector.
#define MARKS(vector, mask) \
	VPCMPEQB  vector, Y0, Y5 \
	VPMINUB   vector, Y1, Y6 \
	VPCMPEQB  vector, Y6, Y6 \
	VPOR      Y5, Y6, Y5     \
	VPOR      vector, Y2, Y2 \
	VPMOVMSKB Y5, mask

// func findMarksByVector(text *blockText, length int, delimiter byte, starts *startList) (count int, ascii bool)
TEXT ·findMarksByVector(SB), NOSPLIT, $0-41
	MOVQ         text+0(FP), SI
	MOVQ         length+8(FP), CX
	MOVQ         starts+24(FP), DI
	MOVBLZX      delimiter+16(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVL         $0x1f, AX
	VMOVD        AX, X1
	VPBROADCASTB X1, Y1
	VPXOR        Y2, Y2, Y2

	// BX is one more than the offset of the next 64 bytes, and R8 the count.
	MOVL $1, BX
	MOVL $1, R8
	JMP  next

span:
	VMOVDQU -1(SI)(BX*1), Y3
	VMOVDQU 31(SI)(BX*1), Y4
	MARKS(Y3, AX)
	MARKS(Y4, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	LEAQ    (DI)(R8*2), R9
	POPCNTQ AX, DX
	ADDQ    DX, R8

places:
	PLACE(0)
	PLACE(2)
	PLACE(4)
	PLACE(6)
	PLACE(8)
	PLACE(10)
	PLACE(12)
	PLACE(14)
	PLACE(16)
	PLACE(18)
	ADDQ  $20, R9
	TESTQ AX, AX
	JNZ   places
	ADDQ  $64, BX

next:
	CMPQ      BX, CX
	JLE       span
	VPMOVMSKB Y2, AX
	VZEROUPPER
	MOVQ      R8, count+32(FP)
	TESTL     AX, AX
	SETEQ     ascii+40(FP)
	RET
