package transform

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// Sieve picks rows by a condition's verdicts. It holds only scratch memory.
type Sieve struct {
	kept []int32
	runs []stretch
}

// Keep returns the rows whose verdict is true, or nil. It copies only if some are left out.
func (s *Sieve) Keep(rows *batch.Batch, verdicts *batch.Column) *batch.Batch {
	if verdicts.Nulls == nil {
		var kept int
		if s.runs, kept = findRuns(s.runs[:0], verdicts.Ints); kept > 0 {
			return takeRuns(rows, s.runs, kept)
		}
	}
	// Writing every position and advancing by the verdict leaves no branch to guess.
	s.kept = slices.Grow(s.kept[:0], rows.Len)[:rows.Len]
	count, kept, nulls := 0, s.kept, verdicts.Nulls
	for row, verdict := range verdicts.Ints {
		kept[count] = int32(row)
		if nulls == nil || !nulls[row] {
			count += int(verdict)
		}
	}
	switch count {
	case 0:
		return nil
	case rows.Len:
		return rows
	}
	return rows.Take(kept[:count])
}
