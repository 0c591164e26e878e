//go:build !purego

package format

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func findMarks(text *blockText, length int, delimiter byte, starts *startList) (count int, ascii bool) {
	if hasVectors {
		return findMarksByVector(text, length, delimiter, starts)
	}
	return findMarksByWord(text, length, delimiter, starts)
}

// findMarksByVector is findMarksByWord in AVX2. The length is at most maxBlockBytes.
//
//go:noescape
func findMarksByVector(text *blockText, length int, delimiter byte, starts *startList) (count int, ascii bool)
