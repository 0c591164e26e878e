package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

const (
	sampledLines = 8
	// keyBytes is how much of a line tells it from others.
	keyBytes   = 1024
	lineBuffer = 64 << 10
)

type lineKey uint64

// keyOf overlooks what changes with line ends and holes. It returns 0 for a blank line.
func keyOf(line []byte) lineKey {
	isPrinting := func(c byte) bool { return ' ' < c && c < utf8.RuneSelf }
	// Few lines need the full trim, which is slow.
	if line = bytes.TrimRight(line, "\n"); len(line) > 0 && (!isPrinting(line[0]) || !isPrinting(line[len(line)-1])) {
		line = bytes.Trim(line, "\x00\r\n\t \ufeff")
	}
	if len(line) == 0 {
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
	// hasMiddle is set if it has a line that the other had just once, or is mostly lines that recur there.
	// A few of those prove nothing: a log prints the same stack trace again.
	hasMiddle bool
}

// eachLine passes on the key of each line that is not blank.
func eachLine(reader *bufio.Reader, hasHeader bool, visit func(lineKey)) error {
	for skip := hasHeader; ; {
		line, err := reader.ReadSlice('\n')
		key := keyOf(line)
		if key != 0 && !skip {
			visit(key)
		}
		// The rest of a long line is no line of its own.
		switch skip = false; {
		case err == nil:
		case errors.Is(err, bufio.ErrBufferFull):
			skip = key != 0
		case errors.Is(err, io.EOF) || errors.Is(err, errDamagedArchive):
			return nil
		default:
			return err
		}
	}
}

// overlapWith compares a text with a sample of another, and with what is remembered of that one's other lines.
func (s lineSample) overlapWith(text io.ReaderAt, hasHeader bool, seen lineSet) (o overlap, _ error) {
	found := map[lineKey]bool{}
	for _, key := range slices.Concat(s.first, s.last) {
		found[key] = false
	}
	var all, old, sampled, recurring int
	var hasUnique bool
	err := eachLine(bufio.NewReaderSize(io.NewSectionReader(text, 0, math.MaxInt64), lineBuffer), hasHeader, func(key lineKey) {
		all++
		if _, isSampled := found[key]; isSampled {
			found[key], old = true, old+1
		}
		if key&seen.mask != 0 {
			return
		}
		sampled++
		switch recurs, isSeen := seen.recurs[key]; {
		case !isSeen || slices.Contains(s.first, key):
		case recurs:
			recurring++
		default:
			hasUnique = true
		}
	})
	if err != nil {
		return o, err
	}
	hasHalf := func(keys []lineKey) bool {
		present := slices.DeleteFunc(slices.Clone(keys), func(key lineKey) bool { return !found[key] })
		return len(present) > 0 && 2*len(present) >= len(keys)
	}
	hasLate := slices.ContainsFunc(s.last, func(key lineKey) bool { return found[key] && !slices.Contains(s.first, key) })
	return overlap{hasStart: hasHalf(s.first), hasEnd: hasHalf(s.last), isMostlyOld: 2*old > all, hasLate: hasLate, hasMiddle: hasUnique || 2*recurring > sampled}, nil
}

func (s lineSample) startsWith(first []lineKey) bool {
	return len(first) > 0 && len(first) <= len(s.first) && slices.Equal(first, s.first[:len(first)])
}
