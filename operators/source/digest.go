package source

import (
	"errors"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

const (
	digestBlock = 4096
	// rereadBlocks is the most that one read takes in just to sum it.
	rereadBlocks = 64
)

// digest sums all of a file's first length bytes. It goes by blocks, so that they
// can be summed as they are read, in any order, and so that it can be carried on.
type digest struct {
	length int64
	// blocks chains the sums of the whole blocks, and rest is the sum of what follows them.
	blocks, rest uint64
}

func (d *digest) chain(sums []uint64) {
	const oddNumber = 0x9e3779b185ebca87
	for _, sum := range sums {
		d.blocks = bits.RotateLeft64(d.blocks, 27)*oddNumber + sum
	}
}

// holdsFor reports whether a file starts with the bytes that were summed.
func (d digest) holdsFor(file io.ReaderAt) (bool, error) {
	found, err := (&summer{file: file}).extend(digest{}, d.length)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return found == d, err
}

// proof is the digest of what has been read, with the file's stamp when that was last known to hold.
type proof struct {
	digest
	stamp stamp
}

// summer sums the blocks that pass through ReadAt while they are in the processor's cache.
type summer struct {
	file io.ReaderAt

	lock sync.Mutex
	runs []blockRun
	// reached is the furthest offset that has been read.
	reached int64

	// scratch belongs to extend, whose calls must not overlap.
	scratch []byte
}

// blockRun holds the sums of the blocks from first.
type blockRun struct {
	first int64
	sums  []uint64
}

func sumBlocks(text []byte) []uint64 {
	sums := make([]uint64, len(text)/digestBlock)
	for i := range sums {
		sums[i] = xxh3.Hash(text[i*digestBlock:][:digestBlock])
	}
	return sums
}

func (s *summer) ReadAt(into []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(into, offset)
	first := (offset + digestBlock - 1) / digestBlock
	sums := sumBlocks(into[min(int64(n), first*digestBlock-offset):n])
	s.lock.Lock()
	defer s.lock.Unlock()
	if n > 0 {
		s.reached = max(s.reached, offset+int64(n))
	}
	if len(sums) > 0 {
		s.runs = append(s.runs, blockRun{first, sums})
	}
	return n, err
}

func (s *summer) furthest() int64 {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.reached
}

// summed returns the sums that it has from a block on, or else how many blocks it lacks, up to a limit.
func (s *summer) summed(block, limit int64) (sums []uint64, lacking int64) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.runs = slices.DeleteFunc(s.runs, func(run blockRun) bool { return run.first+int64(len(run.sums)) <= block })
	for _, run := range s.runs {
		if run.first <= block {
			sums = run.sums[block-run.first:]
			return sums[:min(int64(len(sums)), limit)], 0
		}
	}
	lacking = min(limit, rereadBlocks)
	for _, run := range s.runs {
		lacking = min(lacking, run.first-block)
	}
	return nil, lacking
}

// extend carries a digest on to a length, and reads what it has not seen. It gives io.EOF if the file is too short.
func (s *summer) extend(d digest, length int64) (digest, error) {
	if length <= d.length {
		return d, nil
	}
	whole := length / digestBlock
	for block := d.length / digestBlock; block < whole; {
		sums, lacking := s.summed(block, whole-block)
		if lacking > 0 {
			text, err := s.reread(block*digestBlock, lacking*digestBlock)
			if err != nil {
				return d, err
			}
			sums = sumBlocks(text)
		}
		d.chain(sums)
		block += int64(len(sums))
	}
	rest, err := s.reread(whole*digestBlock, length%digestBlock)
	d.length, d.rest = length, xxh3.Hash(rest)
	return d, err
}

func (s *summer) reread(offset, size int64) ([]byte, error) {
	s.scratch = slices.Grow(s.scratch[:0], int(size))[:size]
	_, err := io.ReadFull(io.NewSectionReader(s.file, offset, size), s.scratch)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return s.scratch, err
}
