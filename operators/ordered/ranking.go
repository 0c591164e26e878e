package ordered

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/timeorder"
)

// ties says how rows with equal scores are ranked.
type ties string

const (
	smallestWins ties = "break"
	firstWins    ties = "first"
	lastWins     ties = "last"
	shared       ties = "keep"
	sharedDense  ties = "dense"
)

func (t ties) byPosition() bool { return t == firstWins || t == lastWins }

func (t ties) shareRank() bool { return t == shared || t == sharedDense }

// ranking is the checked settings of a top-n, or of a limit that goes by position.
type ranking struct {
	schema batch.Schema
	// The ranks above skip and up to n are given out.
	skip, n int
	score   []timeorder.Order
	ties    ties
	// addsRank is false for a limit, whose results have neither a rank nor a time.
	addsRank bool
	key      []int
	// grouping has the columns that, with its time, decide which rows a row competes with.
	grouping []int
}

// groupOf returns those columns of some rows, and their times.
func (r *ranking) groupOf(rows *batch.Batch) []batch.Column {
	return append(rows.Pick(r.grouping), batch.Column{Type: batch.Timestamp, Ints: rows.Times})
}

func (r *ranking) newGroups() held.Keys {
	return held.NewKeys(append(r.schema.Pick(r.grouping), batch.Field{Type: batch.Timestamp}))
}

// byScore orders two rows, the better first. Their positions are part of it if those decide ties.
func (r *ranking) byScore(a *batch.Batch, i int, b *batch.Batch, j int) int {
	if r.ties.byPosition() {
		order := timeorder.Spec{By: r.score, LastFirst: r.ties == lastWins}
		return order.Compare(a, i, b, j)
	}
	return timeorder.Compare(r.score, a, i, b, j)
}

// compare orders two rows of one group as the buffer does.
func (r *ranking) compare(rows *batch.Batch, i, j int32) int {
	if order := r.byScore(rows, int(i), rows, int(j)); order != 0 {
		return order
	}
	return batch.BreakTie(rows, int(i), rows, int(j))
}

func (r *ranking) sameGroup(a *batch.Batch, i int, b *batch.Batch, j int) bool {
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
		r.place, r.rank = 0, 0
	}
	return r.nextInGroup(rows, row)
}

func (r *ranker) nextInGroup(rows *batch.Batch, row int) (rank int) {
	switch r.place++; {
	case r.place > 1 && r.ties.shareRank() && r.byScore(rows, row, r.previous, r.row) == 0:
	case r.ties == sharedDense:
		r.rank++
	default:
		r.rank = r.place
	}
	r.previous, r.row = rows, row
	return r.rank
}
