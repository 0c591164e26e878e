package window

import (
	"errors"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// savingSessions is a snapshot that is under way. A session that is about to change is copied first.
type savingSessions struct {
	// unsaved has the sessions that had changed at its barrier and have not been copied. None is before word.
	unsaved bitmap
	word    int
	// serial has been set aside for session 0, and those after it for the others.
	serial int64
}

func (s *sessions) Snapshot() ([]operator.Table, error) {
	s.saving = &savingSessions{unsaved: s.clean.fill(len(s.Nodes)), serial: s.store.Serials(len(s.Nodes))}
	return []operator.Table{s.late.Table(), s.stored.Editions()}, nil
}

func (s *sessions) ContinueSnapshot() ([]operator.Table, bool) {
	var numbers []int32
	numbers, s.saving.word = s.saving.unsaved.drain(s.saving.word, s.sessionsAtOnce())
	if s.backfill(numbers); s.saving.word == len(s.saving.unsaved) {
		s.saving = nil
	}
	return nil, s.saving == nil
}

// sessionsAtOnce is how many make a batch that is not too large.
func (s *sessions) sessionsAtOnce() int {
	const mostBytes = 4 << 20
	return int(min(int64(2*s.results.limit), mostBytes*int64(len(s.Nodes))/max(s.store.Resident(), 1)+1))
}

// saveTouching gives an open snapshot the sessions that some spans touch. With no ends, each is as long as the gap.
func (s *sessions) saveTouching(keys []int32, starts, ends []int64) {
	if s.saving == nil {
		return
	}
	var touched []int32
	for i, key := range keys {
		end := starts[i] + s.gap
		if ends != nil {
			end = ends[i]
		}
		touched = s.appendTouching(touched, s.Roots[key], starts[i], end)
	}
	s.saveSessions(touched)
}

// saveSessions gives an open snapshot some sessions, before they change.
func (s *sessions) saveSessions(numbers []int32) {
	if s.saving == nil {
		return
	}
	var unsaved []int32
	for _, number := range numbers {
		if s.saving.unsaved.has(number) {
			s.saving.unsaved.remove(number)
			unsaved = append(unsaved, number)
		}
	}
	for part := range slices.Chunk(unsaved, s.sessionsAtOnce()) {
		s.backfill(part)
	}
}

func (s *sessions) backfill(numbers []int32) {
	changes := s.identify(numbers, s.saving.serial)
	pieces, entries := s.deletions(s.spec, changes.moved)
	s.pieces.BackfillDelete(pieces)
	s.index.BackfillDelete(entries)
	s.results.items.Backfill(s.states, changes.pieces, s.owners)
	s.eachTable(changes, &s.resident, func(t *state.Table, parts iter.Seq[*batch.Batch]) {
		for rows := range parts {
			t.Backfill(rows)
		}
	})
}

// sessionChanges lists the sessions that need a row in each table, and the pieces that they leave behind.
type sessionChanges struct {
	pieces, index, changed []int32
	moved                  []retiredPiece
}

// identify gives each living session a piece and a time in the index, unless those that it has will do. It reuses the list.
func (s *sessions) identify(numbers []int32, serial int64) sessionChanges {
	changes := sessionChanges{pieces: slices.DeleteFunc(numbers, func(number int32) bool { return !s.Nodes[number].Alive() })}
	s.saved = held.Extend(s.saved, len(s.Nodes), piece{})
	// No other instance has had this serial while it owned this group, so ids differ after any rescale.
	group, _ := keys.Range(s.store.Instance.Index, s.store.Instance.Parallelism)
	for _, number := range changes.pieces {
		one, stored := &s.Nodes[number], &s.saved[number]
		if stored.id != 0 && stored.start != one.Start {
			changes.moved, stored.id = append(changes.moved, retiredPiece{*stored, one.Key, one.End}), 0
		}
		if stored.id == 0 {
			*stored = piece{(serial+int64(number))*keys.Groups + int64(group), one.Start, unindexed}
		}
		if stored.due == unindexed && (!s.fired(number) || s.keepsItems) {
			changes.index, stored.due = append(changes.index, number), s.deadline(number)
		}
		if s.early > 0 && s.histories[number].changed {
			changes.changed = append(changes.changed, number)
		}
	}
	return changes
}

// eachTable gives put the rows of some changes, which are made only as they are taken.
func (s *sessions) eachTable(changes sessionChanges, from *resident, put func(*state.Table, iter.Seq[*batch.Batch])) {
	size, of, form := s.sessionsAtOnce(), s.spec, s.stored
	putRows := func(t *state.Table, numbers []int32, rows func([]int32) *batch.Batch) {
		if len(numbers) == 0 {
			return
		}
		put(t, func(yield func(*batch.Batch) bool) {
			for part := range slices.Chunk(numbers, size) {
				if !yield(rows(part)) {
					return
				}
			}
		})
	}
	putRows(s.pieces, changes.pieces, func(numbers []int32) *batch.Batch { return from.pieceRows(of, form, numbers) })
	entries := func(numbers []int32) *batch.Batch { return from.entryRows(of, numbers) }
	putRows(s.index, changes.index, entries)
	putRows(s.changed, changes.changed, entries)
}

// Spill reads nothing first: the pieces that it adds are merged with others when they come due.
func (s *sessions) Spill() error {
	unsaved, _ := s.clean.fill(len(s.Nodes)).drain(0, len(s.Nodes))
	changes := s.identify(unsaved, s.store.Serials(len(s.Nodes)))
	s.retired = append(s.retired, changes.moved...)
	if err := s.deleteRetired(); err != nil {
		return err
	}
	s.results.items.Put(s.states, changes.pieces, s.owners)
	s.eachTable(changes, new(s.resident), (*state.Table).PutAll)
	s.outlook, _ = s.OpenBuckets()
	s.resident, s.counting = s.newResident(), nil
	s.horizon, s.paged, s.ahead = eventtime.None, s.handled, s.ahead/4
	s.spills++
	return nil
}

// retire has a session's piece deleted, if it has one.
func (s *sessions) retire(number int32) {
	if int(number) < len(s.saved) && s.saved[number].id != 0 {
		s.retired = append(s.retired, retiredPiece{s.saved[number], s.Nodes[number].Key, s.Nodes[number].End})
	}
}

func (s *sessions) deleteRetired() error {
	if err := s.deleteItems(); err != nil || len(s.retired) == 0 {
		return err
	}
	pieces, entries := s.deletions(s.spec, s.retired)
	s.retired = nil
	return errors.Join(s.pieces.Delete(pieces), s.index.Delete(entries))
}
