package state

import (
	"context"
	"encoding/binary"
	"slices"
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

// locate goes by a hash's low bits, since a file has a narrow range of its high ones.
func (f filter) locate(hash uint64) (line *[lineWords]uint64, positions uint64) {
	return &f[uint64(uint32(hash))*uint64(len(f))>>32], (hash ^ hash>>29) * 0x9e3779b97f4a7c15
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
	if f.filter != nil || f.filterBytes > 0 && !r.makeRoom(f.filterBytes, in) {
		return f.filter, nil
	}
	entries, err := f.open(ctx, r.table.layout, &r.pool)
	if err != nil {
		return nil, err
	}
	var loaded filter
	for more := entries.seek([]byte{filterEntry}, false); more; more = entries.next() {
		if loaded == nil {
			lines := int64(binary.BigEndian.Uint32(entries.key[1:]))
			if f.filterBytes == 0 && !r.makeRoom(lines*lineBytes, in) {
				f.filterBytes = lines * lineBytes
				return nil, entries.close()
			}
			f.filterBytes, loaded = lines*lineBytes, make(filter, 0, lines)
		}
		for text := range slices.Chunk(entries.value, lineBytes) {
			var line [lineWords]uint64
			for i := range line {
				line[i] = binary.LittleEndian.Uint64(text[8*i:])
			}
			loaded = append(loaded, line)
		}
	}
	f.filter = loaded
	return loaded, entries.close()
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
