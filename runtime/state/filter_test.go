package state

import (
	"math/rand/v2"
	"testing"
)

func TestAFilterKnowsItsHashesAndFewOthers(t *testing.T) {
	random, hashes := rand.New(rand.NewPCG(1, 1)), make([]uint64, 100_000)
	// A file's hashes have their high bits in common.
	next := func() uint64 { return random.Uint64() >> 12 }
	for i := range hashes {
		hashes[i] = next()
	}
	for rows, mostFalse := range map[int64]uint64{1e5: 250, 1e7: 700, 1e8: 2000} {
		f := newFilter(hashes, bitsPerKey(rows))
		var known, others uint64
		for _, hash := range hashes {
			known, others = known+f.has(hash), others+f.has(next())
		}
		if int(known) != len(hashes) || others > mostFalse {
			t.Errorf("in a run of %d rows, it has %d of its %d hashes, and %d others", rows, known, len(hashes), others)
		}
	}
}
