package simulation

import (
	"context"
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// ledger is the outside system that sinks write to. It holds rows as JSON.
type ledger struct {
	// prepared is by transaction, and published by sink id.
	prepared, published map[string][]string
}

func (l ledger) publish(sink, transaction string) {
	l.published[sink] = append(l.published[sink], l.prepared[transaction]...)
	delete(l.prepared, transaction)
}

const transactionsTable = "transactions"

func (w *world) ledgerSink() operator.Definition {
	return define("ledger", []string{"input"}, func(p *operator.Planner) *operator.Plan {
		writer := batch.NewJSONWriter(p.Inputs[0].Schema)
		return &operator.Plan{AcceptsRevisions: true, New: func(ctx operator.Context) (operator.Operator, error) {
			for _, table := range ctx.Restored(transactionsTable) {
				for row := range table.Len {
					w.ledger.publish(p.ID, string(table.Columns[0].Text(row)))
				}
			}
			return &sink{world: w, ctx: ctx, writer: writer}, nil
		}}
	})
}

// sink publishes in two phases.
type sink struct {
	*world
	ctx     operator.Context
	writer  batch.JSONWriter
	lines   []string
	pending []transaction
}

type transaction struct {
	name       string
	checkpoint uint64
}

// write stands for I/O, which takes a few steps now and then, and all the time that the sink is stalled.
func (s *sink) write() error {
	if s.stalled == s.ctx.Instance().Operator || s.oneIn(4) {
		return s.ctx.Await(func(context.Context) error { return nil })
	}
	return nil
}

func (s *sink) Process(_ int, rows *batch.Batch) error {
	for row := range rows.Len {
		s.lines = append(s.lines, string(s.writer.AppendRow(nil, rows, row)))
	}
	return s.write()
}

func (s *sink) Prepare(checkpoint uint64) error {
	if len(s.lines) == 0 {
		return nil
	}
	instance := s.ctx.Instance()
	name := fmt.Sprint(instance.Operator, " ", instance.Index, instance.Attempt, checkpoint)
	s.ledger.prepared[name], s.lines = s.lines, nil
	s.pending = append(s.pending, transaction{name, checkpoint})
	return s.write()
}

func (s *sink) Snapshot() ([]operator.Table, error) {
	table := batch.New(batch.Schema{{Name: "name", Type: batch.String}})
	for _, t := range s.pending {
		table.Columns[0].AppendString(t.name)
		table.Len++
	}
	return []operator.Table{{Name: transactionsTable, Rows: table}}, nil
}

func (s *sink) Commit(checkpoint uint64) error {
	for len(s.pending) > 0 && s.pending[0].checkpoint <= checkpoint {
		if err := s.write(); err != nil {
			return err
		}
		s.ledger.publish(s.ctx.Instance().Operator, s.pending[0].name)
		s.pending = s.pending[1:]
	}
	return nil
}
