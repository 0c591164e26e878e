package state

import (
	"context"
	"encoding/binary"

	"github.com/tidemark/tidemark/internal/prefetch"
)

// filter is a Bloom filter of a file's hashes. Each hash has its bits in one cache line, so
// that a batch's probes overlap. Pebble's own would cost a seek for each key and file.
type filter [][lineWords]uint64

const (
	lineWords, lineBits = 8, 512
	lineBytes           = lineBits / 8
	probes, probeBits   = 6, 9
	// linesPerEntry keeps a stored filter from making one huge block.
	linesPerEntry = 512
)

// bitsPerKey gives small runs better filters: a false match costs as much in any run.
func bitsPerKey(rows int64) int {
	switch {
	case rows < 4<<20:
		return 16
	case rows < 16<<20:
		return 12
	}
	return 9
}

func newFilter(hashes []uint64, bitsPerKey int) filter {
	f := make(filter, len(hashes)*bitsPerKey/lineBits+1)
	for _, hash := range hashes {
		line, positions := f.locate(hash)
		for range probes {
			line[positions>>61] |= 1 << (positions >> 55 & 63)
			positions <<= probeBits
		}
	}
	return f
}

// line goes by a hash's low bits, since a file has a narrow range of its high ones.
func (f filter) line(hash uint64) int32 { return int32(uint64(uint32(hash)) * uint64(len(f)) >> 32) }

func (f filter) locate(hash uint64) (line *[lineWords]uint64, positions uint64) {
	return &f[f.line(hash)], (hash ^ hash>>29) * 0x9e3779b97f4a7c15
}

// mark sets the bits, from first on, of the hashes that the file may have. A nil filter may have any.
func (f filter) mark(set []uint64, first int, hashes []entry) {
	var lines [256]int32
	for i, e := range hashes {
		bit := uint64(1)
		if f != nil && i%len(lines) == 0 {
			ahead := lines[:min(len(lines), len(hashes)-i)]
			for j := range ahead {
				ahead[j] = f.line(hashes[i+j].word)
			}
			prefetch.Elements(f, ahead)
		}
		if f != nil {
			bit = f.has(e.word)
		}
		set[uint(first+i)/64] |= bit << (uint(first+i) % 64)
	}
}

// has returns 1 if the file may have a hash, and otherwise 0, with no branch to guess.
func (f filter) has(hash uint64) uint64 {
	line, p := f.locate(hash)
	return 1 & (line[p>>61] >> (p >> 55 & 63)) & (line[p>>52&7] >> (p >> 46 & 63)) & (line[p>>43&7] >> (p >> 37 & 63)) &
		(line[p>>34&7] >> (p >> 28 & 63)) & (line[p>>25&7] >> (p >> 19 & 63)) & (line[p>>16&7] >> (p >> 10 & 63))
}

// store gives the filter as entries, in order. Each key has the number of lines in all, and its own.
func (f filter) store(add func(key, value []byte) error) error {
	var value []byte
	for first := 0; first < len(f); first += linesPerEntry {
		value = value[:0]
		for _, line := range f[first:min(first+linesPerEntry, len(f))] {
			for _, word := range line {
				value = binary.LittleEndian.AppendUint64(value, word)
			}
		}
		if err := add(binary.BigEndian.AppendUint64([]byte{filterEntry}, uint64(len(f))<<32|uint64(first)), value); err != nil {
			return err
		}
	}
	return nil
}

// filterOf returns the filter of a file in one of runs, or nil if the budget has no room for it.
func (r *reading) filterOf(ctx context.Context, f *file, in *run) (filter, error) {
	if f.filter != nil || f.filterBytes > 0 && !r.reserve(f, in) {
		return f.filter, nil
	}
	entries, err := f.open(ctx, r.table.layout, &r.pool)
	if err != nil {
		f.dropFilter()
		return nil, err
	}
	more := entries.seek([]byte{filterEntry}, false)
	if more && f.filterBytes == 0 {
		f.filterBytes = int64(binary.BigEndian.Uint32(entries.key[1:])) * lineBytes
		more = r.reserve(f, in)
	}
	for ; more; more = entries.next() {
		lines := f.filter[binary.BigEndian.Uint32(entries.key[5:]):]
		for i := range len(entries.value) / 8 {
			lines[i/lineWords][i%lineWords] = binary.LittleEndian.Uint64(entries.value[8*i:])
		}
	}
	if err = entries.close(); err != nil {
		f.dropFilter()
	}
	return f.filter, err
}

// reserve gives a file an empty filter, if there is room.
func (r *reading) reserve(f *file, in *run) bool {
	if r.makeRoom(f.filterBytes, in) {
		f.filter = make(filter, f.filterBytes/lineBytes)
	}
	return f.filter != nil
}

// makeRoom reserves memory for a filter, if need be at the cost of those of much larger runs.
func (r *reading) makeRoom(bytes int64, in *run) bool {
	ledger := r.table.store.ledger
	if ledger.ReserveFilter(bytes) {
		return true
	}
	own := sizeOf([]run{*in})
	for i := range r.runs {
		if sizeOf(r.runs[i:i+1]) < 2*own {
			continue
		}
		for _, f := range r.runs[i].files {
			if f.dropFilter() && ledger.ReserveFilter(bytes) {
				return true
			}
		}
	}
	return false
}

func (f *file) dropFilter() (had bool) {
	if had = f.filter != nil; had {
		f.filter = nil
		f.store.ledger.ReserveFilter(-f.filterBytes)
	}
	return had
}
