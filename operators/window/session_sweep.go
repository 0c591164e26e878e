package window

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// sweepPays reports whether so much is due that reading all pieces is quicker than fetching those.
// Sessions with revisions stay after they fire, and so are swept only at the end of time.
func (s *sessions) sweepPays() bool {
	if s.revised() && s.watermark != eventtime.End {
		return false
	}
	return s.horizon < s.watermark && s.pieces.SpilledBytes() > int64(s.pageBytes) && s.index.ShareBefore(s.watermark) >= 0.5
}

// consolidate sweeps if sessions have come to be in many pieces each. The pieces are in
// the order of their keys' hashes, so the first are a fair sample.
func (s *sessions) consolidate() error {
	const piecesPerSession = 6
	if s.sampled == s.spills || s.revised() {
		return nil
	}
	if s.sampled = s.spills; s.pieces.SpilledBytes() < max(2*s.swept, 4*int64(s.pageBytes)) {
		return nil
	}
	sample, err := s.pieces.Scan().Next()
	if sample == nil || sample.Len < piecesPerSession*s.countSessions(sample) {
		return err
	}
	return s.sweep()
}

func (s *sessions) countSessions(pieces *state.Found) (count int) {
	key, own := pieces.Columns[:len(s.key)], pieces.Columns[len(s.key):]
	var last int64
	for row, end := range own[endColumn].Ints {
		if row == 0 || own[placeColumn].Ints[row] > last || batch.CompareRows(key, row-1, key, row) != 0 {
			count, last = count+1, end
		}
		last = max(last, end)
	}
	return count
}

// sweep reads all pieces in order, fires the sessions that are due, and stores the others anew, each as one piece.
// It holds few sessions at a time, and so never spills midway.
func (s *sessions) sweep() error {
	if err := s.store.Spill(); err != nil {
		return err
	}
	bytes := 0
	err := s.pieces.Scan().Each(func(found *state.Found) error {
		if err := s.absorb(found.Batch, false); err != nil {
			return err
		}
		if bytes += found.Size(); s.Len() <= mostSorted+1 && bytes <= s.pageBytes {
			return nil
		}
		bytes = 0
		// Sessions open in order, so only the newest can have more pieces.
		return s.settle(len(s.Nodes) - 1)
	})
	if err != nil {
		return err
	}
	if err := s.settle(len(s.Nodes)); err != nil {
		return err
	}
	s.pieces.DropSpilled()
	s.index.DropSpilled()
	s.handled = nil
	err = s.store.Spill()
	s.swept, s.sampled = s.pieces.SpilledBytes(), s.spills
	return err
}

// settle fires or stores the sessions below a number, and forgets them.
func (s *sessions) settle(below int) error {
	var due, open []int32
	for number := range int32(below) {
		if one := &s.Nodes[number]; one.Alive() && one.End < s.watermark {
			due = append(due, number)
		} else if one.Alive() {
			open = append(open, number)
		}
	}
	var err error
	putNow := func(t *state.Table, parts iter.Seq[*batch.Batch]) {
		for rows := range parts {
			err = cmp.Or(err, t.Put(rows))
		}
	}
	s.eachTable(s.identify(open, s.store.Serials(below)), &s.resident, putNow)
	s.results.items.PutWith(s.states, open, s.owners, putNow)
	for _, number := range open {
		s.remove(number, none)
	}
	for _, number := range due {
		s.drop(number)
	}
	due = slices.DeleteFunc(due, s.fired)
	if err = cmp.Or(err, s.emit(due, onTime), s.deleteRetired()); err == nil {
		s.compact(s.spec)
	}
	return err
}
