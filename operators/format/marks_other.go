//go:build !amd64 || purego

package format

func findMarks(text *blockText, length int, delimiter byte, starts *startList) (count int, ascii bool) {
	return findMarksByWord(text, length, delimiter, starts)
}
