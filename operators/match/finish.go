package match

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// finish decides the candidates that have no deadline, at the end of the input.
func (m *match) finish(at int64) error {
	end := func(key *batch.Batch) error {
		ids, err := m.rows.open(key)
		if err != nil {
			return err
		}
		keys := m.rows.visit(ids)
		if m.matcher.ended = at; m.simple {
			if err := m.abandon(keys); err != nil {
				return err
			}
		}
		return m.search(keys, eventtime.End)
	}
	// The keys in memory are copied, since a rebuild or a spill renumbers them.
	resident := &batch.Batch{Len: len(m.rows.keys), Columns: m.rows.ids.Keys()}
	resident = resident.Take(held.All(resident))
	for first := 0; first < resident.Len; first += m.rows.batchRows {
		if err := m.tidyAfter(end, resident.Slice(first, min(first+m.rows.batchRows, resident.Len))); err != nil {
			return err
		}
	}
	return m.rows.table.Scan().Each(func(found *state.Found) error {
		return m.tidyAfter(end, &batch.Batch{Len: found.Len, Columns: found.Pick(m.rows.table.Key)})
	})
}

// abandon ends a simple pattern as Flink does: a match that waits for an earlier start to fail is never given.
func (m *match) abandon(keys []*keyState) error {
	if err := m.matcher.search(keys, eventtime.None); err != nil {
		return err
	}
	for _, k := range keys {
		if k.nextStart < k.end() || slices.ContainsFunc(k.candidates, func(c candidate) bool { return !c.match.isEmpty() }) {
			m.ctx.Warn("unfinished", "the input ended during a partial match, so later matches of its key that waited for its outcome are not given; "+
				advice.For(m.ctx, "").Say(advice.EndPartialMatches)+" to end such waits")
		}
		k.skipTo(k.end())
	}
	return nil
}
