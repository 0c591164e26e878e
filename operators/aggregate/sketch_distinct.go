package aggregate

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/axiomhq/hyperloglog"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/runtime/keys"
)

// mostListed hashes take as much memory as the registers do.
const mostListed = 2048

// The first byte of a saved distinct.
const (
	savedHashes = iota
	savedRegisters
)

func bindApproxDistinct([]*expression.Program, batch.Schema) (Binding, error) {
	return Binding{Result: batch.Int, New: func() Accumulator { return &sketches[distinct]{kind: distinctSketch{}} }}, nil
}

// distinct is a sorted list of hashes until there are over mostListed, and then a
// HyperLogLog of 2^14 registers. The library has a sparse form of its own, but
// that sorts on every merge, and a sliding window merges for every result.
type distinct struct {
	hashes    []uint64
	registers *hyperloglog.Sketch
}

func (d *distinct) insert(hash uint64) {
	if d.registers != nil {
		d.registers.InsertHash(hash)
	} else if at, found := slices.BinarySearch(d.hashes, hash); !found {
		d.list(slices.Insert(d.hashes, at, hash))
	}
}

func (d *distinct) list(hashes []uint64) {
	if d.registers == nil && len(hashes) <= mostListed {
		d.hashes = hashes
		return
	}
	if d.hashes = nil; d.registers == nil {
		d.registers = hyperloglog.NewNoSparse()
	}
	for _, hash := range hashes {
		d.registers.InsertHash(hash)
	}
}

// union joins two sorted sets in new memory.
func union(a, b []uint64) []uint64 {
	both := make([]uint64, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		least := min(a[0], b[0])
		if both = append(both, least); a[0] == least {
			a = a[1:]
		}
		if b[0] == least {
			b = b[1:]
		}
	}
	return append(append(both, a...), b...)
}

type distinctSketch struct{}

func (distinctSketch) Create() *distinct { return &distinct{} }

func (distinctSketch) Inserter(values *batch.Column) func(*distinct, int32) error {
	hashes := keys.Hash(nil, []batch.Column{*values}, values.Len())
	return func(sketch *distinct, row int32) error {
		sketch.insert(hashes[row])
		return nil
	}
}

func (distinctSketch) Merge(into, from *distinct) error {
	if from.registers != nil {
		if into.registers != nil {
			return into.registers.Merge(from.registers)
		}
		into.registers = from.registers.Clone()
	}
	into.list(union(into.hashes, from.hashes))
	return nil
}

func (distinctSketch) Results(sketches []*distinct, cells []int32) batch.Column {
	return field(sketches, cells, func(cell **distinct) int64 {
		switch sketch := *cell; {
		case sketch == nil:
			return 0
		case sketch.registers == nil:
			return int64(len(sketch.hashes))
		default:
			return max(int64(sketch.registers.Estimate()), mostListed+1)
		}
	})
}

func (distinctSketch) Encode(dst []byte, sketch *distinct) []byte {
	if sketch.registers != nil {
		dst, _ = sketch.registers.AppendBinary(append(dst, savedRegisters)) // Only a zero Sketch fails.
		return dst
	}
	dst = append(dst, savedHashes)
	for _, hash := range sketch.hashes {
		dst = binary.LittleEndian.AppendUint64(dst, hash)
	}
	return dst
}

func (distinctSketch) Decode(encoded []byte) (*distinct, error) {
	sketch := &distinct{}
	switch {
	case len(encoded) > 0 && encoded[0] == savedRegisters:
		sketch.registers = &hyperloglog.Sketch{}
		return sketch, sketch.registers.UnmarshalBinary(encoded[1:])
	case len(encoded)%8 != 1 || encoded[0] != savedHashes:
		return nil, errors.New("a sketch of distinct values is malformed")
	}
	for hash := range slices.Chunk(encoded[1:], 8) {
		sketch.insert(binary.LittleEndian.Uint64(hash))
	}
	return sketch, nil
}
