package window

import (
	"math/bits"

	"github.com/tidemark/tidemark/operators/window/shape"
)

// sorter shares the rows of a batch out among panes, so that each takes its rows in one go.
type sorter struct {
	assigner *shape.Assigner
	// recent finds most rows' panes without a division. It is indexed by the bits
	// of a time above shift, which span a small part of a slice.
	recent [1024]*pane
	shift  uint8
	// filling lists the panes that have rows of the current batch.
	filling    []*pane
	spareLists [][]int32
}

func newSorter(of shape.Shape) sorter {
	s := sorter{assigner: shape.NewAssigner(of), shift: uint8(bits.Len64(uint64(min(of.Step(), of.Size()).Microseconds() / 128)))}
	s.forgetPanes()
	return s
}

func (s *sorter) forgetPanes() {
	nowhere := &pane{}
	for i := range s.recent {
		s.recent[i] = nowhere
	}
	clear(s.filling[:cap(s.filling)])
}

func (s *sorter) recentAt(t int64) **pane {
	return &s.recent[uint64(t>>(s.shift&63))%uint64(len(s.recent))]
}

// remember notes the pane for all buckets of a slice that holds t, unless the time alone does not decide that.
func (s *sorter) remember(target *pane, slice shape.Slice, t int64) {
	if !s.assigner.ByKey() {
		target.from, target.to = slice.From, slice.To
		*s.recentAt(t) = target
	}
}

func (s *sorter) assign(target *pane, row int) {
	if target.rows == nil {
		s.startFilling(target)
	}
	target.rows = append(target.rows, int32(row))
}

func (s *sorter) startFilling(target *pane) {
	s.filling = append(s.filling, target)
	if last := len(s.spareLists) - 1; last >= 0 {
		target.rows, s.spareLists = s.spareLists[last], s.spareLists[:last]
	}
}

// fill adds the assigned rows to their panes, and returns how many cells that made.
func (s *sorter) fill(g *groups) (made int, err error) {
	for _, target := range s.filling {
		before := target.keys.Len()
		if err := g.add(target.states, g.cellsFor(target.group, g.rowKeys, g.codes, target.rows), target.rows); err != nil {
			return 0, err
		}
		made += target.keys.Len() - before
		s.spareLists, target.rows = append(s.spareLists, target.rows[:0]), nil
	}
	s.filling = s.filling[:0]
	return made, nil
}
