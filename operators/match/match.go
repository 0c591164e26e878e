// Package match has the operator that finds patterns in each key's rows, as SQL's MATCH_RECOGNIZE does.
//
// Its state is only rows: those of each key from the first at which a match may yet start.
// Partial matches are worked out from them again after a spill or a restore.
package match

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

const (
	mainOutput = iota
	lateOutput
	timedOutOutput
	outputs
)

const lateName, timedOutName = "late", "timed_out"

// Definitions returns match.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type: "match", Summary: "Finds a pattern in each key's rows, in order of time, and gives a row for each match.", Inputs: []string{"input"},
		Settings: func() operator.Settings { return newSettings() },
	}}
}

type match struct {
	*spec
	ctx   operator.Context
	store *state.Store
	gate  lateness.Gate
	// watermark is behind the input's by the grace. latest is the highest time in the job's input.
	watermark, latest int64

	waiting *timeorder.Buffer
	// deadlines has a key for each row that is held, at the last time that is within its reach.
	deadlines *timeorder.Buffer
	rows      *heldRows
	matcher   *matcher
}

func (s *spec) open(ctx operator.Context) (_ operator.Operator, err error) {
	m := &match{spec: s, ctx: ctx, store: state.Of(ctx), gate: lateness.NewGate(ctx, lateOutput, lateName, s.grace), watermark: eventtime.None, latest: eventtime.None}
	for _, part := range ctx.Restored(latestTable) {
		m.latest = max(m.latest, slices.Max(part.Columns[0].Ints))
	}
	if m.waiting, err = timeorder.Open(m.store, timeorder.Spec{Name: waitingTable, Schema: s.input, Key: s.key, By: s.thenBy}); err != nil {
		return nil, err
	}
	deadlines := timeorder.Spec{Name: deadlinesTable, Schema: s.input.Pick(s.key)}
	for column := range s.key {
		deadlines.Key = append(deadlines.Key, column)
	}
	if m.deadlines, err = timeorder.Open(m.store, deadlines); err != nil {
		return nil, err
	}
	m.rows = openRows(s, m.store)
	m.matcher = newMatcher(s, ctx, m.rows)
	m.store.Attach(m)
	return m, nil
}

func (m *match) LateRule() lateness.Rule { return m.gate.Rule() }

func (m *match) Process(_ int, rows *batch.Batch) error {
	m.waiting.Add(rows, m.gate.Admit(rows, rows.Times, m.watermark))
	return m.store.Grew(rows.Size())
}

func (m *match) Reach(extent eventtime.Extent) error {
	m.latest = max(m.latest, extent.Last)
	return nil
}

func (m *match) Advance(watermark int64) (int64, error) {
	before := m.watermark
	m.watermark = eventtime.Add(watermark, -m.grace)
	// A key's rows apply the deadlines that come before them, so the rest can wait until all rows are in.
	if err := m.drain(m.waiting, m.take); err != nil {
		return 0, err
	}
	if err := m.drain(m.deadlines, m.expire); err != nil {
		return 0, err
	}
	if m.watermark == eventtime.End && before != eventtime.End && m.within == 0 {
		if err := m.finish(max(m.latest, before)); err != nil {
			return 0, err
		}
	}
	if m.within > 0 || m.watermark == eventtime.End {
		m.rows.table.DropBefore(eventtime.Add(m.watermark, -m.reach(0)))
	}
	return m.watermark, nil
}

func (m *match) drain(buffer *timeorder.Buffer, use func(*batch.Batch) error) error {
	for chunk, err := range timeorder.Due(m.watermark, buffer) {
		if err == nil {
			err = m.tidyAfter(use, chunk.Batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tidyAfter accounts for the rows that a use takes in or reads back, and may spill.
func (m *match) tidyAfter(use func(*batch.Batch) error, rows *batch.Batch) error {
	// Beside its values, a row may bring a key and a partial match.
	const rowOverhead = 100
	size, count := m.rows.pool.Size(), m.rows.pool.Len
	if err := use(rows); err != nil {
		return err
	}
	grown := m.rows.pool.Size() - size + rowOverhead*(m.rows.pool.Len-count)
	m.rows.rebuildIfSparse()
	for _, f := range m.matcher.folders {
		f.forgetIfSparse(m.rows.live)
	}
	return m.store.Grew(grown)
}

// take matches rows that come in order of time.
func (m *match) take(rows *batch.Batch) error {
	key := &batch.Batch{Len: rows.Len, Columns: rows.Pick(m.key)}
	ids, err := m.rows.open(key)
	if err != nil {
		return err
	}
	first := int32(m.rows.pool.Len)
	m.rows.add(rows, ids)
	if err := m.search(m.rows.visit(ids), eventtime.None); err != nil || m.within == 0 {
		return err
	}
	var kept []int32
	key.Times = make([]int64, rows.Len)
	for row, id := range ids {
		if places := m.rows.keys[id].rows; len(places) > 0 && places[0] <= first+int32(row) {
			kept, key.Times[row] = append(kept, int32(row)), eventtime.Add(rows.Times[row], m.within-1)
		}
	}
	m.deadlines.Add(key, kept)
	return nil
}

// expire applies the deadlines that the watermark has reached to some keys.
func (m *match) expire(key *batch.Batch) error {
	ids, err := m.rows.open(key)
	if err != nil {
		return err
	}
	return m.search(m.rows.visit(ids), m.watermark)
}

func (m *match) search(keys []*keyState, until int64) error {
	if err := m.matcher.search(keys, until); err != nil {
		return err
	}
	return m.rows.release(keys, func(k *keyState) int64 {
		needed := max(k.base, k.undecided()-m.lookBack)
		for len(k.candidates) == 0 && needed < k.end() && m.matcher.deadline(k, needed) <= until {
			needed++
		}
		return needed
	})
}

func (m *match) Snapshot() ([]operator.Table, error) {
	m.rows.save()
	m.waiting.Save()
	m.deadlines.Save()
	tables := []operator.Table{m.gate.Table()}
	if m.waitsForEnd() && m.latest != eventtime.None {
		tables = append(tables, operator.Table{Name: latestTable, Rows: &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Timestamp, Ints: []int64{m.latest}}}}})
	}
	return tables, nil
}

func (m *match) Spill() error {
	m.rows.save()
	m.rows.reset()
	m.matcher = newMatcher(m.spec, m.ctx, m.rows)
	m.waiting.Spill()
	m.deadlines.Spill()
	return nil
}

func (m *match) Awaits() int64 {
	return eventtime.Add(min(m.waiting.Awaits(), m.deadlines.Awaits()), m.grace)
}

func (m *match) StateBytes() int64 {
	return memory.Of(m.waiting, m.deadlines, m.rows, m.matcher.folders)
}
