package state

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// entryOverhead is about what a row takes in a buffer beyond its columns.
const entryOverhead = 48

// buffer holds entries while they are sorted. Each has the lengths of its key and value before it.
type buffer struct {
	// pages never move, so that a buffer takes no more than it holds.
	pages   [][]byte
	entries []entry
	bytes   int64
	// touched keeps the compiler from dropping the loads of touch.
	touched byte
}

type entry struct {
	// word is the part of the key that it is being sorted by.
	word     uint64
	page, at uint32
}

const (
	lengthsBytes          = 8
	firstPage, fullPage   = 4 << 10, 1 << 20
	entryBytes, wordBytes = 16, 8
)

func (b *buffer) add(key, value []byte) {
	size, last := lengthsBytes+len(key)+len(value), len(b.pages)-1
	if last < 0 || cap(b.pages[last])-len(b.pages[last]) < size {
		b.pages, last = append(b.pages, make([]byte, 0, max(size, min(max(int(b.bytes), firstPage), fullPage)))), last+1
	}
	page := b.pages[last]
	b.entries = append(b.entries, entry{wordAt(key, 1), uint32(last), uint32(len(page))})
	page = binary.LittleEndian.AppendUint64(page, uint64(len(key))|uint64(len(value))<<32)
	b.pages[last], b.bytes = append(append(page, key...), value...), b.bytes+int64(size+entryBytes)
}

func (b *buffer) get(e entry) (key, value []byte) {
	text := b.pages[e.page][e.at:]
	lengths := binary.LittleEndian.Uint64(text)
	key = text[lengthsBytes:][:uint32(lengths)]
	return key, text[lengthsBytes+len(key):][:lengths>>32]
}

func (b *buffer) key(e entry) []byte {
	key, _ := b.get(e)
	return key
}

const touchedAtOnce = 64

// touch brings entries into the cache together, so that their misses overlap.
func (b *buffer) touch(entries []entry) {
	for _, e := range entries {
		b.touched += b.pages[e.page][e.at]
	}
}

func wordAt(key []byte, at int) uint64 {
	if at+wordBytes <= len(key) {
		return binary.BigEndian.Uint64(key[at:])
	}
	var padded [wordBytes]byte
	copy(padded[:], key[min(at, len(key)):])
	return binary.BigEndian.Uint64(padded[:])
}

// sort puts the entries in the order of their keys, and equal ones in the order that they came.
func (b *buffer) sort() { b.sortFrom(b.entries, make([]entry, len(b.entries)), 1) }

// sortFrom takes entries whose keys are equal before depth, and whose words start there.
func (b *buffer) sortFrom(entries, spare []entry, depth int) {
	const fewEntries, deepest = 8, 64
	sortByWord(entries, spare)
	for from, to := 0, 1; from < len(entries); from, to = to, to+1 {
		for to < len(entries) && entries[to].word == entries[from].word {
			to++
		}
		switch tied := entries[from:to]; {
		case len(tied) == 1:
		case len(tied) <= fewEntries || depth > deepest:
			slices.SortStableFunc(tied, func(x, y entry) int { return bytes.Compare(b.key(x), b.key(y)) })
		default:
			for i := range tied {
				tied[i].word = wordAt(b.key(tied[i]), depth+wordBytes)
			}
			b.sortFrom(tied, spare, depth+wordBytes)
		}
	}
}

// sortByWord is a stable radix sort, by the highest bits in which the words differ.
func sortByWord(entries, spare []entry) {
	const fewEntries, digitBits = 40, 8
	if len(entries) <= fewEntries {
		for i, moved := range entries {
			for ; i > 0 && entries[i-1].word > moved.word; i-- {
				entries[i] = entries[i-1]
			}
			entries[i] = moved
		}
		return
	}
	var differing uint64
	for _, e := range entries {
		differing |= e.word ^ entries[0].word
	}
	if differing == 0 {
		return
	}
	shift := max(bits.Len64(differing)-digitBits, 0)
	var ends [1 << digitBits]int32
	for _, e := range entries {
		ends[uint8(e.word>>shift)]++
	}
	var start int32
	for digit, count := range &ends {
		ends[digit], start = start, start+count
	}
	for _, e := range entries {
		digit := uint8(e.word >> shift)
		spare[ends[digit]] = e
		ends[digit]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range &ends {
		if end-start > 1 {
			sortByWord(entries[start:end], spare)
		}
		start = end
	}
}
