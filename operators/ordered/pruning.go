package ordered

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

// cutoffs has the worst score that can still win, for the groups that had too many rows at the last pruning. Its zero value has none.
type cutoffs struct {
	groups held.Keys
	// scores has a row for each group, with only what byScore reads.
	scores *batch.Batch
	// until is the time of the latest of them.
	until int64
}

// candidates returns those of some rows that are not below their groups' cutoffs. It reuses the list.
func (r *ranking) candidates(from *batch.Batch, rows []int32, c *cutoffs) []int32 {
	if c.groups.Table == nil {
		return rows
	}
	ids := c.groups.Find(r.groupOf(from), from.Len)
	return slices.DeleteFunc(rows, func(row int32) bool {
		return ids[row] != keys.Absent && r.byScore(from, int(row), c.scores, int(ids[row])) > 0
	})
}

// winners returns those of some rows that are among the first n of their groups. It reuses the list.
func (r *ranking) winners(from *batch.Batch, rows []int32) ([]int32, cutoffs) {
	groups := r.newGroups()
	ids := groups.Add(r.groupOf(from), from.Len, rows)
	sizes := make([]int32, groups.Len())
	for _, id := range ids {
		sizes[id]++
	}
	pick := r.firstFew
	if r.n == 1 && !r.ties.shareRank() {
		pick = r.best
	}
	won, nth := pick(from, rows, ids, sizes)
	return won, r.cutoffsAt(from, nth)
}

// best is firstFew for when each group has one winner, and needs no sort.
func (r *ranking) best(from *batch.Batch, rows, ids, sizes []int32) (won, nth []int32) {
	const none = -1
	won = slices.Repeat([]int32{none}, len(sizes))
	for i, row := range rows {
		if leader := &won[ids[i]]; *leader == none || r.compare(from, row, *leader) < 0 {
			*leader = row
		}
	}
	for id, row := range won {
		if sizes[id] > 1 {
			nth = append(nth, row)
		}
	}
	return won, nth
}

// firstFew takes each row's group and each group's size. It also returns the last winner of each group that had losers.
func (r *ranking) firstFew(from *batch.Batch, rows, ids, sizes []int32) (won, nth []int32) {
	type contender struct{ group, row int32 }
	var contenders []contender
	won = rows[:0]
	for i, row := range rows {
		if int(sizes[ids[i]]) <= r.n {
			won = append(won, row)
		} else {
			contenders = append(contenders, contender{ids[i], row})
		}
	}
	slices.SortFunc(contenders, func(a, b contender) int {
		if a.group != b.group {
			return cmp.Compare(a.group, b.group)
		}
		return r.compare(from, a.row, b.row)
	})
	for len(contenders) > 0 {
		group, ranks := contenders[:sizes[contenders[0].group]], ranker{ranking: r}
		for _, c := range group {
			if ranks.nextInGroup(from, int(c.row)) > r.n {
				nth = append(nth, won[len(won)-1])
				break
			}
			won = append(won, c.row)
		}
		contenders = contenders[len(group):]
	}
	return won, nth
}

// cutoffsAt takes one row of each group.
func (r *ranking) cutoffsAt(from *batch.Batch, rows []int32) cutoffs {
	if len(rows) == 0 {
		return cutoffs{}
	}
	c := cutoffs{groups: r.newGroups(), scores: batch.New(r.schema), until: eventtime.None}
	c.groups.Add(r.groupOf(from), from.Len, rows)
	for _, order := range r.score {
		c.scores.Columns[order.Column] = from.Columns[order.Column].Take(rows)
	}
	if r.ties.byPosition() && from.Origin.Positions != nil {
		c.scores.Origin.Positions = held.AppendPicked(nil, from.Origin.Positions, rows)
	}
	for _, row := range rows {
		c.until = max(c.until, from.Times[row])
	}
	return c
}
