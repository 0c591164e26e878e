package state

import (
	"bytes"
	"slices"
)

// depth returns the most of some runs that a read of one row must look in. Runs that are in the order of
// a time mostly follow one another, while those in the order of hashes all cover the same keys.
func (t *Table) depth(runs []run) (most int) {
	if len(t.Before) == 0 {
		return len(runs)
	}
	var firsts, lasts [][]byte
	for _, r := range runs {
		if len(r.files) > 0 {
			firsts, lasts = append(firsts, r.files[0].first), append(lasts, r.files[len(r.files)-1].last)
		}
	}
	slices.SortFunc(firsts, bytes.Compare)
	slices.SortFunc(lasts, bytes.Compare)
	for begun, first := range firsts {
		ended, _ := slices.BinarySearchFunc(lasts, first, bytes.Compare)
		most = max(most, begun+1-ended)
	}
	return most
}

// worthMerging reports whether merging some runs would spare reads much, or do away with small files.
func (t *Table) worthMerging(runs []run) bool {
	const smallShare = 16
	return len(runs) >= fanIn && (sizeOf(runs) < int64(len(runs))*t.store.fileBytes()/smallShare || t.depth(runs) >= fanIn)
}
