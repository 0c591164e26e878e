package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
)

// pairer is what both joins of two streams are built on: the rows of each side
// by key and time, and the results that are about to be emitted.
type pairer struct {
	rules
	ctx       operator.Context
	batchRows int
	watermark int64
	gates     [2]lateness.Gate

	keys  held.Keys
	sides [2]side

	// candidates have equal keys and fitting times, and wait for the condition to be tested.
	results, candidates pairs
	// mostPairs is how many of either make a batch.
	mostPairs int
	// err is the first failure to compute results.
	err error
}

// side holds one input's rows. Those that have expired stay until the next
// rebuild, at times that no search reaches.
type side struct {
	rows *batch.Batch
	// width is that of the widest of them.
	width int
	// The forest has a node for each of rows, under the same number.
	treap.Forest[treap.Point]
	// live has the rows that have not expired, by the last time at which they
	// matter. A session's rows have no such time, and are not in it.
	live held.Queue[int32]
}

func newPairer(ctx operator.Context, r rules, grace int64) pairer {
	p := pairer{rules: r, ctx: ctx, batchRows: ctx.Instance().BatchRows, watermark: eventtime.None}
	p.keys = held.NewKeys(r.inputs[left].keySchema())
	for side, in := range r.inputs {
		p.gates[side] = lateness.NewGate(ctx, mainOutput+1+side, in.lateName(), grace)
	}
	return p
}

func (p *pairer) LateRule() lateness.Rule { return p.gates[left].Rule() }

func (p *pairer) restored() [2][]*batch.Batch {
	return [2][]*batch.Batch{p.ctx.Restored(p.inputs[left].name), p.ctx.Restored(p.inputs[right].name)}
}

func (p *pairer) clear() {
	p.keys.Reset()
	for i, in := range p.inputs {
		p.sides[i].clear(in.schema)
	}
}

// clear keeps the side's memory, unless little of that was in use.
func (s *side) clear(schema batch.Schema) {
	if 4*len(s.Nodes) <= cap(s.Nodes) {
		*s = side{rows: newStore(schema), Forest: treap.New[treap.Point]()}
		return
	}
	for i := range s.rows.Columns {
		s.rows.Columns[i].Truncate(1)
	}
	s.rows.Len, s.rows.Times, s.width = 1, s.rows.Times[:1], 0
	s.Clear()
	s.live.Clear()
}

// admit returns the rows that are on time and could be part of a result.
func (p *pairer) admit(side int, rows *batch.Batch, deadlines []int64) []int32 {
	onTime := p.gates[side].Admit(rows, deadlines, p.watermark)
	if p.inputs[side].outer {
		return onTime
	}
	key := rows.Pick(p.inputs[side].key)
	// A row with no deadline is in no window, and has been counted as that.
	matchable := slices.DeleteFunc(onTime, func(row int32) bool { return deadlines[row] != never && hasNull(key, row) })
	if dropped := len(onTime) - len(matchable); dropped > 0 {
		p.ctx.Count(operator.Filtered, dropped)
	}
	return matchable
}

// store copies rows to a side. It returns where the first now is, and each one's key.
// The caller then gives each its node, in order.
func (p *pairer) store(side int, from *batch.Batch, rows []int32) (first int32, keys []int32) {
	first = int32(p.sides[side].rows.Len)
	held.Append(p.sides[side].rows, from, rows)
	p.sides[side].width = max(p.sides[side].width, widthOf(from))
	p.mostPairs = pairsThatFit(p.sides[left].width+p.sides[right].width, p.batchRows)
	keys = p.keys.Add(from.Pick(p.inputs[side].key), from.Len, rows)
	for i := range p.sides {
		p.sides[i].Grow(p.keys.Len())
	}
	return first, keys
}

// canMatch is false for a key with a null in it.
func (p *pairer) canMatch(key int32) bool { return !hasNull(p.keys.Keys(), key) }

func (p *pairer) liveRows() int { return p.sides[left].live.Len() + p.sides[right].live.Len() }

func (p *pairer) sparse(live int) bool {
	return held.Sparse(p.sides[left].rows.Len-1+p.sides[right].rows.Len-1, live, p.batchRows)
}

func (p *pairer) tables(saved [2][]*batch.Batch) []operator.Table {
	var tables []operator.Table
	for side, in := range p.inputs {
		tables = append(tables, p.gates[side].Table())
		for _, rows := range saved[side] {
			tables = append(tables, operator.Table{Name: in.name, Rows: rows, Key: in.key})
		}
	}
	return tables
}

// emit adds a result made of a row of one side and its partner, which may be absent.
func (p *pairer) emit(side int, row, partner int32, time int64) {
	if p.results.add(side, row, partner, time); p.results.len() >= p.mostPairs {
		p.flush()
	}
}

func (p *pairer) flush() {
	if p.results.len() > 0 && p.err == nil {
		results := &batch.Batch{Len: p.results.len(), Times: slices.Clone(p.results.times)}
		if results.Columns, p.err = p.selection.eval(results.Len, p.results.columns(&p.sides)); p.err == nil {
			p.ctx.Emit(mainOutput, results)
		}
	}
	p.results.clear()
}

// verdicts tests the candidates, unless there are none or something has failed.
func (p *pairer) verdicts() (found verdicts, ok bool) {
	if p.candidates.len() == 0 || p.err != nil {
		return found, false
	}
	found, p.err = p.where.test(p.candidates.len(), p.candidates.columns(&p.sides))
	return found, p.err == nil
}
