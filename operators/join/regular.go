package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

type regularSettings struct {
	Key    operator.Named[string]              `setting:"key" doc:"The columns that must be equal, as {left_column: right_column}. With none, every left row pairs with every right row."`
	Kind   string                              `setting:"kind" oneof:"inner semi" doc:"inner gives the pairs, and semi each left row that has a match, once. There are no others, since a row with no match may always get one later."`
	Where  *operator.Expression                `setting:"where" doc:"A further condition on a pair, such as right.paid >= left.due."`
	Select operator.Named[operator.Expression] `setting:"select" doc:"The result's columns, as {name: left.column} or any expression; by default, those of both sides."`
}

// digestColumns follow the input's in a regular join's tables. The digest is a hash of the whole
// row, and stands where the other joins have the time, so that a row can be found by its values.
var digestColumns = batch.Schema{timeColumn: {Name: "digest", Type: batch.Int}, serialColumn: storedColumns[serialColumn]}

func (s *regularSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	plan, r, err := new(Pairing(*s)).planUntimed(p, nil)
	if err != nil {
		return nil, err
	}
	if r.semi {
		planSemi(plan, r)
		return plan, nil
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		j := &regularJoin{pairer: newPairer(ctx, r, digestColumns, "")}
		j.untimed = true
		j.store.Attach(j)
		return j, nil
	}
	return plan, nil
}

// regularJoin keeps every row, and pairs each, as it comes, with those of the other side that came before it.
// In memory, all rows have the time 0. They outlast the inputs' end, since a restored job may have new inputs.
type regularJoin struct {
	pairer
	zeros []int64
}

// matchable counts the rows with a null in their key as filtered, and returns the others.
func (p *pairer) matchable(side int, rows *batch.Batch) []int32 {
	key := rows.Pick(p.inputs[side].key)
	return filter(p.ctx, held.All(rows), func(row int32) bool { return hasNull(key, row) })
}

func (j *regularJoin) Process(side int, rows *batch.Batch) error {
	matchable := j.matchable(side, rows)
	if own := &j.sides[side]; own.rows.Size() < j.store.Room() {
		own.reserve(rows)
	}
	j.zeros = held.Extend(j.zeros, rows.Len, 0)
	first, ids := j.add(side, &batch.Batch{Len: rows.Len, Columns: rows.Columns, Times: j.zeros[:rows.Len]}, matchable)
	for i, id := range ids {
		j.sides[1-side].Walk(id, 0, 0, func(partner int32) bool { return j.pair(side, first+int32(i), partner) })
		j.sides[side].Insert(id, 0, treap.Point{})
	}
	if j.finishPairs(); j.tables[1-side].Spilled() {
		j.matchCold(side, first, ids)
	}
	return j.grew(rows)
}

// pair takes two rows with equal keys, and reports whether nothing has failed.
func (j *regularJoin) pair(side int, row, partner int32) bool {
	if j.where == nil {
		j.emit(side, row, partner, 0)
	} else if j.candidates.add(side, row, partner, 0); j.candidates.len() >= j.mostPairs {
		j.testCandidates()
	}
	return j.err == nil
}

func (j *regularJoin) testCandidates() {
	c := &j.candidates
	found, ok := j.verdicts()
	for i := 0; ok && i < c.len(); i++ {
		if found.holds(i) {
			j.emit(left, c.rows[left][i], c.rows[right][i], 0)
		}
	}
	c.clear()
}

func (j *regularJoin) finishPairs() {
	j.testCandidates()
	j.flush()
}

// matchCold pairs the rows of a side from first on, which have these keys, with the other's cold rows. It reads each key once.
func (j *regularJoin) matchCold(side int, first int32, ids []int32) {
	// The rows of a key are a chain, from its entry in heads through next.
	var distinct, heads []int32
	next, places := make([]int32, len(ids)), make(map[int32]int, len(ids))
	for i, id := range ids {
		place, known := places[id]
		if !known {
			place, places[id] = len(distinct), len(distinct)
			distinct, heads = append(distinct, id), append(heads, absent)
		}
		next[i], heads[place] = heads[place], first+int32(i)
	}
	wanted := (&batch.Batch{Columns: j.keys.Keys()}).Take(distinct)
	for found := range j.chunks(j.tables[1-side].Fetch(wanted.Columns, len(distinct))) {
		guests := j.host(1-side, found.Batch)
		for i, place := range found.Range {
			for row := heads[place]; row != absent && j.pair(side, row, guests.first+int32(i)); {
				row = next[row-first]
			}
		}
		j.finishPairs()
		j.sides[1-side].dismiss()
	}
}

// save leaves the digests to the work beside the operator.
func (j *regularJoin) save() {
	for side, in := range j.inputs {
		rows, some := j.handOver(side)
		if !some {
			continue
		}
		j.tables[side].PutAll(func(yield func(*batch.Batch) bool) {
			for part := range rows.living() {
				digests := make([]int64, part.Len)
				for row, hash := range keys.Hash(nil, part.Columns[:len(in.schema)], part.Len) {
					digests[row] = int64(hash)
				}
				if part.Columns[len(in.schema)+timeColumn] = (batch.Column{Type: batch.Int, Ints: digests}); !yield(part) {
					return
				}
			}
		})
	}
}

func (j *regularJoin) Snapshot() ([]operator.Table, error) {
	j.save()
	return nil, nil
}

func (j *regularJoin) Spill() error {
	j.save()
	j.forget()
	return j.err
}
