package source

import (
	"errors"
	"hash/crc64"
	"io"
	"slices"
)

const (
	headBytes = 4096
	tailBytes = 1024
)

var sumTable = crc64.MakeTable(crc64.ECMA)

// mark knows a text by the sums of both ends of its first length bytes.
type mark struct {
	length     int64
	head, tail uint64
}

func sumOf(text io.ReaderAt, from, to int64) (uint64, error) {
	block := make([]byte, to-from)
	if n, err := text.ReadAt(block, from); n < len(block) {
		return 0, err
	}
	return crc64.Checksum(block, sumTable), nil
}

func markOf(text io.ReaderAt, length int64) (m mark, err error) {
	if m.head, err = sumOf(text, 0, min(length, headBytes)); err != nil {
		return mark{}, err
	}
	if length > headBytes {
		m.tail, err = sumOf(text, length-tailBytes, length)
	}
	m.length = length
	return m, err
}

type likeness uint8

const (
	differs likeness = iota
	// cutShort text has the head, and ends before the tail does.
	cutShort
	continues
)

func (m mark) compare(text io.ReaderAt) (likeness, error) {
	found, err := markOf(text, m.length)
	switch {
	case err == nil && found == m:
		return continues, nil
	case !errors.Is(err, io.EOF) && !errors.Is(err, errDamagedArchive):
		return differs, err
	case found.length > 0 && found.head == m.head:
		return cutShort, nil
	}
	return differs, nil
}

// heads finds the cursors whose text starts as another does, however many there are.
type heads struct {
	lengths []int
	bySum   map[uint64][]member
}

type member struct {
	*cursor
	log *log
}

func (h *heads) add(m member) {
	length := int(min(m.mark.length, headBytes))
	if at, known := slices.BinarySearch(h.lengths, length); !known && length > 0 {
		h.lengths = slices.Insert(h.lengths, at, length)
	}
	h.bySum[m.mark.head] = append(h.bySum[m.mark.head], m)
}

// matching returns the longest matches first.
func (h *heads) matching(head []byte) (found []member) {
	var sum uint64
	from := 0
	for _, length := range h.lengths {
		if length > len(head) {
			break
		}
		sum, from = crc64.Update(sum, sumTable, head[from:length]), length
		found = append(found, h.bySum[sum]...)
	}
	slices.Reverse(found)
	return found
}
