package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// pairer is what the joins of two streams are built on: the rows of each side
// by key and time, in memory and in the store, and the results that are about to be emitted.
type pairer struct {
	rules
	ctx       operator.Context
	store     *state.Store
	batchRows int
	// untimed is set if the times of rows and results mean nothing.
	untimed bool

	keys  held.Keys
	sides [2]side
	// keysLent is as side.lent, and rowless counts the keys that the last compaction kept without rows.
	keysLent bool
	rowless  int
	// tables has each side's rows. Those that reads see are cold, and not in memory.
	tables [2]*state.Table

	// candidates have equal keys and fitting times, and wait for the condition to be tested.
	results, candidates pairs
	// mostPairs is how many of either make a batch.
	mostPairs int
	// err is the first failure to compute results or to reach the store.
	err error
}

// newPairer opens tables with these columns beside the inputs', of which one may be their expiry.
func newPairer(ctx operator.Context, r rules, columns batch.Schema, expiry string) pairer {
	p := pairer{rules: r, ctx: ctx, store: state.Of(ctx), batchRows: ctx.Instance().BatchRows}
	for side, in := range r.inputs {
		p.tables[side] = p.store.Open(in.byKey(columns, expiry))
		p.sides[side].life = life{floor: eventtime.None, byBucket: len(columns) > lastVisitColumn}
	}
	p.forget()
	return p
}

// ok keeps the first error, and reports whether there has been none.
func (p *pairer) ok(err error) bool {
	if p.err == nil {
		p.err = err
	}
	return p.err == nil
}

// forget lets go of all rows and keys.
func (p *pairer) forget() {
	p.keys, p.keysLent, p.rowless = held.NewKeys(p.inputs[left].keySchema()), false, 0
	for side, in := range p.inputs {
		p.sides[side] = newSide(in.schema, p.sides[side].life)
	}
	p.fitPairs()
}

func (p *pairer) fitPairs() {
	p.mostPairs = pairsThatFit(p.sides[left].width+p.sides[right].width, p.batchRows)
}

// add copies rows to a side. It returns where the first now is, and each one's key.
// The caller then gives each its node, in order.
func (p *pairer) add(side int, from *batch.Batch, rows []int32) (first int32, ids []int32) {
	first = p.sides[side].add(from, rows, p.store.Serials(len(rows)))
	p.fitPairs()
	return first, p.addKeys(from.Pick(p.inputs[side].key), from.Len, rows)
}

func (p *pairer) addKeys(key []batch.Column, total int, rows []int32) []int32 {
	ids := p.keys.Add(key, total, rows)
	for side := range p.sides {
		p.sides[side].Grow(p.keys.Len())
	}
	return ids
}

// host adds stored rows to a side as guests. Results that have them must be flushed before they are dismissed.
func (p *pairer) host(side int, stored *batch.Batch) span {
	guests := p.sides[side].host(stored)
	p.fitPairs()
	return guests
}

// grew may spill. No result may be waiting.
func (p *pairer) grew(rows *batch.Batch) error {
	if p.err == nil {
		p.err = grew(p.store, rows, p.sides[left].rows, p.sides[right].rows)
	}
	return p.err
}

// crowded reports whether the next call of grew will spill. Until then, what is put in the store need not be remembered.
func (p *pairer) crowded() bool {
	p.store.Measure()
	return p.store.Crowded()
}

// canMatch is false for a key with a null in it.
func (p *pairer) canMatch(key int32) bool { return !hasNull(p.keys.Keys(), key) }

func (p *pairer) sparse() bool {
	l, r := &p.sides[left], &p.sides[right]
	stored, slack := l.rows.Len-1+r.rows.Len-1, p.batchRows+p.rowless
	return stored > slack && held.Sparse(stored, l.aboutAlive()+r.aboutAlive(), slack)
}

// compact drops dead rows, and the keys that have no others and are not wanted. It returns
// the old numbers of the keys that stay, in their new order, and each old key's new number.
func (p *pairer) compact(wanted func(key int32) bool) (kept, renumbered []int32) {
	renumbered = held.Extend(nil, p.keys.Len(), keys.Absent)
	var keysOfRows [2][]int32
	for side, in := range p.inputs {
		keysOfRows[side] = p.sides[side].compact(in.schema)
		for _, key := range keysOfRows[side] {
			if renumbered[key] == keys.Absent {
				renumbered[key], kept = int32(len(kept)), append(kept, key)
			}
		}
	}
	withRows := len(kept)
	for key := int32(0); wanted != nil && int(key) < len(renumbered); key++ {
		if renumbered[key] == keys.Absent && wanted(key) {
			renumbered[key], kept = int32(len(kept)), append(kept, key)
		}
	}
	values := (&batch.Batch{Columns: p.keys.Keys()}).Take(kept)
	if p.keysLent {
		p.keys = held.NewKeys(p.inputs[left].keySchema())
	}
	p.keys.Reset()
	p.keys.Add(values.Columns, values.Len, held.All(values))
	for side := range p.sides {
		p.sides[side].replant(keysOfRows[side], renumbered, len(kept))
	}
	p.keysLent, p.rowless = false, len(kept)-withRows
	p.fitPairs()
	return kept, renumbered
}

// emit adds a result made of a row of one side and its partner, which may be absent.
func (p *pairer) emit(side int, row, partner int32, time int64) {
	if p.results.add(side, row, partner, time); p.results.len() >= p.mostPairs {
		p.flush()
	}
}

func (p *pairer) flush() {
	if p.results.len() > 0 && p.err == nil {
		results := &batch.Batch{Len: p.results.len()}
		if !p.untimed {
			results.Times = slices.Clone(p.results.times)
		}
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
