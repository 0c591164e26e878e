package ordered

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/keys"
)

// ranking is a top-n's checked settings.
type ranking struct {
	schema   batch.Schema
	n        int
	score    timeorder.Order
	keepTies bool
	key      []int
	// grouping has the columns that, with its time, decide which rows a row competes with.
	grouping []int
}

// groupOf returns those columns of some rows, and their times.
func (r ranking) groupOf(rows *batch.Batch) []batch.Column {
	return append(rows.Pick(r.grouping), batch.Column{Type: batch.Timestamp, Ints: rows.Times})
}

func (r ranking) newGroups() held.Keys {
	return held.NewKeys(append(r.schema.Pick(r.grouping), batch.Field{Type: batch.Timestamp}))
}

// byScore orders two rows, the better first.
func (r ranking) byScore(a *batch.Batch, i int, b *batch.Batch, j int) int {
	return r.score.Compare(&a.Columns[r.score.Column], i, &b.Columns[r.score.Column], j)
}

func (r ranking) sameGroup(a *batch.Batch, i int, b *batch.Batch, j int) bool {
	return a.Times[i] == b.Times[j] && !slices.ContainsFunc(r.grouping, func(column int) bool {
		return batch.Compare(&a.Columns[column], i, &b.Columns[column], j) != 0
	})
}

// ranker ranks rows that come group by group, the best first.
type ranker struct {
	*ranking
	// The row before is in previous, unless that is nil.
	previous         *batch.Batch
	row, place, rank int
}

func (r *ranker) next(rows *batch.Batch, row int) (rank int) {
	if r.previous == nil || !r.sameGroup(rows, row, r.previous, r.row) {
		r.place = 0
	}
	if r.place++; r.place == 1 || !r.keepTies || r.byScore(rows, row, r.previous, r.row) != 0 {
		r.rank = r.place
	}
	r.previous, r.row = rows, row
	return r.rank
}

// cutoffs has the nth best score of the groups that had n rows at the last pruning. Its zero value has none.
type cutoffs struct {
	groups held.Keys
	scores batch.Column
	// until is the time of the latest of them.
	until int64
}

// candidates returns those of some rows that are not below their groups' cutoffs. It reuses the list.
func (r ranking) candidates(from *batch.Batch, rows []int32, c *cutoffs) []int32 {
	if c.groups.Table == nil {
		return rows
	}
	ids, scores := c.groups.Find(r.groupOf(from), from.Len), &from.Columns[r.score.Column]
	return slices.DeleteFunc(rows, func(row int32) bool {
		return ids[row] != keys.Absent && r.score.Compare(scores, int(row), &c.scores, int(ids[row])) > 0
	})
}

// winners returns those of some rows that are among the first n of their groups. It reuses the list.
func (r ranking) winners(from *batch.Batch, rows []int32) ([]int32, cutoffs) {
	type contender struct{ group, row int32 }
	groups := r.newGroups()
	ids := groups.Add(r.groupOf(from), from.Len, rows)
	sizes := make([]int32, groups.Len())
	for _, id := range ids {
		sizes[id]++
	}
	var contenders []contender
	won := rows[:0]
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
		if order := r.byScore(from, int(a.row), from, int(b.row)); order != 0 {
			return order
		}
		return batch.BreakTie(from, int(a.row), from, int(b.row))
	})
	var nth []int32
	for len(contenders) > 0 {
		group := contenders[:sizes[contenders[0].group]]
		last := group[r.n-1].row
		for place, c := range group {
			if place >= r.n && (!r.keepTies || r.byScore(from, int(c.row), from, int(last)) != 0) {
				break
			}
			won = append(won, c.row)
		}
		nth, contenders = append(nth, last), contenders[len(group):]
	}
	return won, r.cutoffsAt(from, nth)
}

// cutoffsAt takes one row of each group.
func (r ranking) cutoffsAt(from *batch.Batch, rows []int32) cutoffs {
	if len(rows) == 0 {
		return cutoffs{}
	}
	c := cutoffs{groups: r.newGroups(), scores: from.Columns[r.score.Column].Take(rows), until: eventtime.None}
	c.groups.Add(r.groupOf(from), from.Len, rows)
	for _, row := range rows {
		c.until = max(c.until, from.Times[row])
	}
	return c
}
