package typed

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// SinkSettings is the settings struct of a sink.
type SinkSettings[Row any] interface {
	// Open makes the writer of one instance. It may block.
	Open(ctx context.Context, instance operator.Instance) (Writer[Row], error)
}

// Writer is one instance of a sink. Its methods may block, and are called one at
// a time. It may be an io.Closer, but Close may never be called. Unless it is a Transactor, rows must be safe
// when Write returns, and after a restart some are written again.
type Writer[Row any] interface {
	Write(ctx context.Context, rows []Row) error
}

// Transactor is a Writer that publishes each row exactly once, in two phases.
type Transactor interface {
	// Prepare makes the rows written since the last Prepare durable but not visible,
	// and names them. It is called only if there are any.
	Prepare(ctx context.Context, checkpoint uint64) (transaction string, err error)
	// Commit publishes a transaction that a checkpoint covers. After a restart, one
	// instance is asked to commit those of all, some perhaps for a second time.
	Commit(ctx context.Context, transaction string) error
	// DiscardBefore follows those commits on that instance. It drops all else that any
	// instance left in earlier attempts, and must spare what others are writing in this one.
	DiscardBefore(ctx context.Context, attempt uint64) error
}

// Sink defines a type of sink. Revisions of a window's result may reach different
// instances, so let the highest revision win.
func Sink[S SinkSettings[Row], Row any](name, summary string, defaults S) operator.Definition {
	mustBeStruct(name, defaults)
	return operator.Definition{Type: name, Summary: summary, Inputs: []string{"input"}, Settings: func() operator.Settings {
		return &sinkSettings[S, Row]{Own: defaults}
	}}
}

type sinkSettings[S SinkSettings[Row], Row any] struct {
	Own S `setting:",inline"`
}

func (s *sinkSettings[S, Row]) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := validate(&s.Own); err != nil {
		return nil, err
	}
	layout, err := rowReader[Row](p.Inputs[0].Schema)
	if err != nil {
		return nil, operator.At("input").Wrap(err)
	}
	return &operator.Plan{AcceptsRevisions: true, New: func(ctx operator.Context) (operator.Operator, error) {
		ctx = plannedContext{ctx, p}
		made := &sink[Row]{ctx: ctx, layout: layout}
		instance := ctx.Instance()
		if err := ctx.Await(func(c context.Context) (err error) { made.writer, err = s.Own.Open(c, instance); return err }); err != nil {
			return nil, err
		}
		if err := made.recover(); err != nil {
			_ = made.Close() // The first error is the one to report.
			return nil, err
		}
		return made, nil
	}}, nil
}

const preparedTable = "prepared"

type transaction struct {
	checkpoint uint64
	name       string
}

type sink[Row any] struct {
	ctx        operator.Context
	layout     *structs.Layout
	writer     Writer[Row]
	transactor Transactor
	written    bool
	prepared   []transaction
}

func (s *sink[Row]) recover() error {
	var restored []string
	for _, rows := range s.ctx.Restored(preparedTable) {
		for row := range rows.Len {
			restored = append(restored, string(rows.Columns[0].Text(row)))
		}
	}
	s.transactor, _ = s.writer.(Transactor)
	if s.transactor == nil && (hasMethod(reflect.TypeOf(s.writer), "Prepare", "Commit", "DiscardBefore") || len(restored) > 0) {
		return bug("%T needs all three methods of typed.Transactor, and Open must return a pointer if they take one", s.writer)
	}
	instance := s.ctx.Instance()
	if s.transactor == nil || instance.Index > 0 {
		return nil
	}
	return s.ctx.Await(func(ctx context.Context) error {
		for _, name := range restored {
			if err := s.transactor.Commit(ctx, name); err != nil {
				return err
			}
		}
		return s.transactor.DiscardBefore(ctx, instance.Attempt)
	})
}

func (s *sink[Row]) Process(_ int, rows *batch.Batch) error {
	values := make([]Row, rows.Len)
	for row := range values {
		if err := s.layout.Read(&values[row], rows.Columns, row); err != nil {
			if place := rows.Place(row); place != "" {
				return fmt.Errorf("%s: %w", place, err)
			}
			return err
		}
	}
	s.written = true
	return s.ctx.Await(func(ctx context.Context) error { return s.writer.Write(ctx, values) })
}

func (s *sink[Row]) Prepare(checkpoint uint64) error {
	if s.transactor == nil || !s.written {
		return nil
	}
	next := transaction{checkpoint: checkpoint}
	err := s.ctx.Await(func(ctx context.Context) (err error) {
		next.name, err = s.transactor.Prepare(ctx, checkpoint)
		return err
	})
	s.written, s.prepared = false, append(s.prepared, next)
	return err
}

func (s *sink[Row]) Snapshot() ([]operator.Table, error) {
	if len(s.prepared) == 0 {
		return nil, nil
	}
	rows := batch.New(batch.Schema{{Name: "transaction", Type: batch.String}})
	for _, t := range s.prepared {
		rows.Columns[0].AppendString(t.name)
		rows.Len++
	}
	return []operator.Table{{Name: preparedTable, Rows: rows}}, nil
}

func (s *sink[Row]) Commit(checkpoint uint64) error {
	for len(s.prepared) > 0 && s.prepared[0].checkpoint <= checkpoint {
		name := s.prepared[0].name
		if err := s.ctx.Await(func(ctx context.Context) error { return s.transactor.Commit(ctx, name) }); err != nil {
			return err
		}
		s.prepared = slices.Delete(s.prepared, 0, 1)
	}
	return nil
}

func (s *sink[Row]) Close() error {
	if closer, ok := s.writer.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
