package window

import (
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/state"
)

// shelf says where the items of a session's large sets and lists are. They are stored under its key and
// the slot of any of its rows. A slot is a gap long, so no two sessions share one, and none moves in a merge.
type shelf struct {
	// slot is where it puts them.
	slot int64
	// firstCold is the first slot of the pieces that it has taken. By arrival it may since have
	// grown over a dropped session, whose items reads give until the next spill.
	firstCold int64
}

const noSlot = math.MaxInt64

func (s *spec) slotOf(time int64) int64 { return eventtime.Floor(time, s.gap) / s.gap }

func (s *sessions) owners(numbers []int32) []batch.Column {
	slots := make([]int64, len(numbers))
	for i, number := range numbers {
		slots[i] = s.shelves[number].slot
	}
	return append(s.keysOf(numbers), intColumn(slots))
}

func (s *sessions) locate(numbers []int32) aggregate.Source {
	q := state.Query{Ranges: len(numbers), Equal: s.keysOf(numbers)}
	for _, number := range numbers {
		q.From, q.To = append(q.From, s.shelves[number].firstCold), append(q.To, s.slotOf(s.Nodes[number].End-s.gap))
	}
	// One slot has no repeats, which makes counting quicker.
	if slices.Equal(q.From, q.To) {
		q.Equal, q.From, q.To = append(q.Equal, intColumn(q.From)), nil, nil
	}
	return aggregate.Source{Query: q}
}

// drop ends a session. Its bounds and state stay until the operator rests.
func (s *sessions) drop(number int32) {
	if s.remove(number, none); s.keepsItems {
		s.dropped = append(s.dropped, number)
	}
}

// deleteItems stands in for expiry, since a session's end is not known when its items are put.
// At the end of time Advance clears them all instead.
func (s *sessions) deleteItems() error {
	items, merged, dropped := s.results.items, s.merged, s.dropped
	if s.merged, s.dropped = nil, nil; len(merged)+len(dropped) == 0 || s.watermark == eventtime.End {
		return nil
	}
	if err := items.Delete(s.states, append(merged, dropped...), s.owners); err != nil {
		return err
	}
	cold := slices.DeleteFunc(dropped, func(number int32) bool { return !items.HasCold(s.states, number) })
	return items.DeleteCold(s.locate(cold).Query)
}
