package window

import (
	"slices"

	"github.com/google/btree"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
)

// overlap combines the panes of sliding buckets at a cost for each key that does
// not depend on how many panes there are. It is two stacks for each key:
//
//   - The front is built from the panes that leave before the horizon, newest first.
//     Each of its cells combines a key's rows in one pane and the newer ones, so
//     the oldest pane leaves by being popped.
//   - The back combines the panes that stay at least until the horizon, when both
//     are built again.
//
// The horizon is half a window ahead, so that rows which have missed up to half of
// their buckets still fit the back. Stragglers that enter later than that fit neither.
// They are combined afresh for each bucket, until that has cost as much as a build.
//
// An aggregate that can remove a pane needs none of this, and keeps a running total.
type overlap struct {
	groups *groups
	// total has every key seen since the last build, and the current bucket's results.
	total   *group
	horizon int64
	// lastEnd holds the last bucket that each key is in.
	lastEnd []int64

	// stacked and removable are positions among the aggregates. The states below
	// are those of the stacked ones.
	stacked, removable []int
	front, back, loose aggregate.States
	// top holds each key's front cell. Cell 0 is empty.
	top        []int32
	stack      []frontCell
	stragglers []straggler
	looseCells int
	wasted     int

	cells, others []int32
}

type frontCell struct {
	last       int64
	key, below int32
}

// straggler is a copy of a pane's cells in overlap.loose.
type straggler struct {
	last        int64
	keys, cells []int32
}

func newOverlap(groups *groups) *overlap {
	o := &overlap{groups: groups, total: groups.take()}
	front, back, loose := aggregate.NewStates(groups.calls), aggregate.NewStates(groups.calls), aggregate.NewStates(groups.calls)
	for i, state := range o.total.states {
		if _, ok := state.(aggregate.Remover); ok {
			o.removable = append(o.removable, i)
			continue
		}
		o.stacked = append(o.stacked, i)
		o.front, o.back, o.loose = append(o.front, front[i]), append(o.back, back[i]), append(o.loose, loose[i])
	}
	return o
}

func (o *overlap) build(entered *btree.BTreeG[*pane], end int64) {
	o.total.keys.Reset()
	for _, states := range []aggregate.States{o.total.states, o.front, o.back, o.loose} {
		states.Reset()
	}
	o.lastEnd, o.top, o.stack = o.lastEnd[:0], o.top[:0], append(o.stack[:0], frontCell{})
	o.stragglers, o.looseCells, o.wasted = nil, 0, 0
	o.horizon = end + o.groups.shape.Size().Microseconds()/2
	cells := 1
	entered.AscendLessThan(&pane{span: span{last: o.horizon}, source: eventtime.None}, func(p *pane) bool {
		cells += p.keys.Len()
		return true
	})
	o.stack = slices.Grow(o.stack, cells)
	o.front.Grow(cells)
	entered.Descend(func(p *pane) bool {
		if p.last >= o.horizon {
			o.enter(p)
		} else {
			o.push(p)
		}
		return true
	})
}

// admit does what every arriving pane needs, and returns its keys' ids.
func (o *overlap) admit(p *pane) (ids []int32, all view) {
	all = o.groups.whole(p.group)
	ids = o.groups.insertKeys(o.total.keys, all)
	known := o.total.keys.Len()
	o.lastEnd, o.top = held.Extend(o.lastEnd, known, p.last), held.Extend(o.top, known, 0)
	for _, id := range ids {
		o.lastEnd[id] = max(o.lastEnd[id], p.last)
	}
	for _, i := range o.removable {
		o.total.states[i].Grow(known)
		o.total.states[i].Combine(ids, p.states[i], all.cells)
	}
	o.back.Grow(known)
	return ids, all
}

func (o *overlap) combineStacked(into aggregate.States, cells []int32, from view) {
	for position, i := range o.stacked {
		into[position].Combine(cells, from.states[i], from.cells)
	}
}

func (o *overlap) push(p *pane) {
	ids, all := o.admit(p)
	o.cells, o.others = o.cells[:0], o.others[:0]
	for _, id := range ids {
		cell := int32(len(o.stack))
		o.cells, o.others = append(o.cells, cell), append(o.others, o.top[id])
		o.stack = append(o.stack, frontCell{p.last, id, o.top[id]})
		o.top[id] = cell
	}
	o.combineStacked(o.front, o.cells, all)
	o.front.Combine(o.cells, o.front, o.others)
}

func (o *overlap) enter(p *pane) {
	ids, all := o.admit(p)
	if p.last >= o.horizon {
		o.combineStacked(o.back, ids, all)
		return
	}
	cells := make([]int32, len(ids))
	for i := range cells {
		cells[i] = int32(o.looseCells + i)
	}
	o.looseCells += len(cells)
	o.loose.Grow(o.looseCells)
	o.combineStacked(o.loose, cells, all)
	o.stragglers = append(o.stragglers, straggler{p.last, slices.Clone(ids), cells})
}

func (o *overlap) leave(p *pane) {
	for len(o.stack) > 1 && o.stack[len(o.stack)-1].last <= p.last {
		popped := o.stack[len(o.stack)-1]
		o.top[popped.key], o.stack = popped.below, o.stack[:len(o.stack)-1]
	}
	o.stragglers = slices.DeleteFunc(o.stragglers, func(s straggler) bool { return s.last <= p.last })
	if len(o.removable) == 0 {
		return
	}
	all := o.groups.whole(p.group)
	ids := o.groups.insertKeys(o.total.keys, all)
	for _, i := range o.removable {
		o.total.states[i].(aggregate.Remover).Remove(ids, p.states[i], all.cells)
	}
}

// spent reports whether the bucket after this one needs a new build.
func (o *overlap) spent(end int64) bool {
	return end >= o.horizon || o.wasted > len(o.stack)+len(o.top)
}

func (o *overlap) bucket(end int64) view {
	o.cells, o.others = o.cells[:0], o.others[:0]
	for id, last := range o.lastEnd {
		if last >= end {
			o.cells, o.others = append(o.cells, int32(id)), append(o.others, o.top[id])
		}
	}
	for position, i := range o.stacked {
		result := o.total.states[i]
		result.Reset()
		result.Grow(len(o.top))
		result.Combine(o.cells, o.front[position], o.others)
		result.Combine(o.cells, o.back[position], o.cells)
		for _, s := range o.stragglers {
			result.Combine(s.keys, o.loose[position], s.cells)
		}
	}
	for _, s := range o.stragglers {
		o.wasted += len(s.keys)
	}
	return view{o.total, o.cells}
}
