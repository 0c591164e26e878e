package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	sampledLines = 8
	// keyBytes is how much of a line tells it from others.
	keyBytes = 1024
)

type lineKey uint64

// keyOf overlooks what changes with line ends and holes. It returns 0 for a blank line.
func keyOf(line []byte) lineKey {
	if line = bytes.Trim(line, "\x00\r\n\t \ufeff"); len(line) == 0 {
		return 0
	}
	return lineKey(xxh3.Hash(line[:min(len(line), keyBytes)]))
}

// lineSample is some distinct lines from each end of a text, by which an edited version of it is known.
type lineSample struct{ first, last []lineKey }

func (s lineSample) isEmpty() bool { return len(s.first)+len(s.last) == 0 }

// sampleLines takes the text's head, and its tail unless the head is all of it.
func sampleLines(head, tail []byte, hasHeader bool) (s lineSample) {
	newline := []byte{'\n'}
	lines := bytes.Split(head, newline)
	if last := len(lines) - 1; len(lines[last]) < keyBytes {
		lines = lines[:last]
	}
	if hasHeader && len(lines) > 0 {
		lines = lines[1:]
	}
	s.first = distinctKeys(lines)
	if tail != nil {
		lines = bytes.Split(tail, newline)
		lines = lines[1:max(1, len(lines)-1)]
	}
	slices.Reverse(lines)
	s.last = distinctKeys(lines)
	return s
}

func distinctKeys(lines [][]byte) (keys []lineKey) {
	for _, line := range lines {
		if len(keys) == sampledLines {
			break
		}
		if key := keyOf(line); key != 0 && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// overlap says what a file has in common with a sample of another.
type overlap struct {
	// of is the file's stamp, and with is whose sample it was.
	of   stamp
	with *cursor
	// hasStart and hasEnd are set if it has half of those lines, and isMostlyOld if they are most of its own.
	hasStart, hasEnd, isMostlyOld bool
	// hasLate is set if it has any of the last lines that is not among the first, where a banner would be.
	hasLate bool
	// isExcerpt is set if the other file has half of the lines from either end of this one.
	isExcerpt bool
}

func (s lineSample) overlapWith(text io.ReaderAt, hasHeader bool) (o overlap, _ error) {
	found := map[lineKey]bool{}
	for _, key := range slices.Concat(s.first, s.last) {
		found[key] = false
	}
	var all, old int
	reader := bufio.NewReaderSize(io.NewSectionReader(text, 0, math.MaxInt64), 64<<10)
	for skip := hasHeader; ; {
		line, err := reader.ReadSlice('\n')
		if key := keyOf(line); key != 0 && !skip {
			all++
			if _, isSampled := found[key]; isSampled {
				found[key], old = true, old+1
			}
		}
		// The rest of a long line is no line of its own.
		skip = errors.Is(err, bufio.ErrBufferFull) && keyOf(line) != 0
		if errors.Is(err, io.EOF) || errors.Is(err, errDamagedArchive) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return o, err
		}
	}
	hasHalf := func(keys []lineKey) bool {
		present := slices.DeleteFunc(slices.Clone(keys), func(key lineKey) bool { return !found[key] })
		return len(present) > 0 && 2*len(present) >= len(keys)
	}
	hasLate := slices.ContainsFunc(s.last, func(key lineKey) bool { return found[key] && !slices.Contains(s.first, key) })
	return overlap{hasStart: hasHalf(s.first), hasEnd: hasHalf(s.last), isMostlyOld: 2*old > all, hasLate: hasLate}, nil
}

func (s lineSample) startsWith(first []lineKey) bool {
	return len(first) > 0 && len(first) <= len(s.first) && slices.Equal(first, s.first[:len(first)])
}
