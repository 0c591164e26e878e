// Package keys hashes rows by their key columns and shares the keys out among
// an operator's instances.
package keys

import (
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
)

// Groups is the number of key groups, and so the highest parallelism.
const Groups = 1 << groupBits

const (
	groupBits = 10
	nullHash  = 0x6a09e667f3bcc909
)

// Hash returns the hash of each of the first rows of key, reusing dst's memory.
// Checkpoints depend on it: it must give the same values in every release.
func Hash(dst []uint64, key []batch.Column, rows int) []uint64 {
	dst = slices.Grow(dst[:0], rows)[:rows]
	clear(dst)
	for i := range key {
		column := &key[i]
		switch {
		case column.Nulls == nil && column.Type.Layout() == batch.InBytes:
			for row := range dst {
				dst[row] = chain(dst[row], xxh3.Hash(column.Text(row)))
			}
		default:
			for row := range dst {
				dst[row] = chain(dst[row], hashValue(column, row))
			}
		}
	}
	return dst
}

// Group returns a hash's key group. It uses the top bits, leaving the rest to hash tables.
func Group(hash uint64) int { return int(hash >> (64 - groupBits)) }

// FirstHash returns the lowest hash in a key group.
func FirstHash(group int) uint64 { return uint64(group) << (64 - groupBits) }

// Owner returns which of an operator's instances owns a key group. Each owns one range.
func Owner(group, parallelism int) int { return group * parallelism / Groups }

// Range returns the first and the last key group of an instance.
func Range(instance, parallelism int) (first, last int) {
	return (instance*Groups + parallelism - 1) / parallelism, ((instance+1)*Groups - 1) / parallelism
}

func hashValue(column *batch.Column, row int) (hash uint64) {
	if column.IsNull(row) {
		return nullHash
	}
	switch column.Type.Layout() {
	case batch.InInts:
		hash = scramble(uint64(column.Ints[row]))
	case batch.InFloats:
		hash = scramble(canonicalBits(column.Floats[row]))
	case batch.InWides:
		hash = scramble(chain(scramble(uint64(column.Wides[row].High)), column.Wides[row].Low))
	case batch.InBytes:
		hash = xxh3.Hash(column.Text(row))
	case batch.InItems:
		from, to := column.Offsets[row], column.Offsets[row+1]
		hash = scramble(uint64(to - from))
		for item := from; item < to; item++ {
			hash = chain(hash, hashValue(column.Items, int(item)))
		}
	case batch.InFields:
		for i := range column.Fields {
			hash = chain(hash, hashValue(&column.Fields[i], row))
		}
	}
	return hash
}

// canonicalBits gives one pattern to floats that batch.Compare finds equal.
func canonicalBits(value float64) uint64 {
	switch {
	case value == 0:
		return 0
	case math.IsNaN(value):
		return math.MaxUint64
	}
	return math.Float64bits(value)
}

func chain(hash, next uint64) uint64 { return bits.RotateLeft64(hash, 23)*0x9e3779b97f4a7c15 ^ next }

// scramble is the SplitMix64 finaliser.
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
