package typed

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// SourceSettings is the settings struct of a source. Its methods may block, and
// are called from several goroutines at once. If it has a method Bounded() bool
// that returns true, it may be a lookup's table.
type SourceSettings[Row, Position any] interface {
	// Partitions names the source's ordered parts, each of which gets a watermark.
	Partitions(ctx context.Context) ([]string, error)
	// Read emits a partition's rows from a position, at first the zero value, and
	// returns nil at its end. With each row goes the position to resume from after
	// it, which is checkpointed and must not be changed afterwards. Emit waits while
	// the job is behind; when it returns an error, or ctx ends, Read must return.
	//
	// Results are exactly once if a position always gives the same rows.
	Read(ctx context.Context, partition string, from Position, emit func(row Row, next Position) error) error
}

// Source defines a type of source, whose columns are Row's fields.
// It panics if the types cannot be stored.
func Source[S SourceSettings[Row, Position], Row, Position any](name, summary string, defaults S) operator.Definition {
	mustBeStruct(name, defaults)
	mustFit(name, structs.CheckStorable[Position]())
	layout, err := rowWriter[Row]()
	mustFit(name, err)
	return operator.Definition{Type: name, Summary: summary, Settings: func() operator.Settings {
		return &source[S, Row, Position]{Own: defaults, layout: layout}
	}}
}

type source[S SourceSettings[Row, Position], Row, Position any] struct {
	Own     S `setting:",inline"`
	layout  *structs.Layout
	planner *operator.Planner
}

func (s *source[S, Row, Position]) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := validate(&s.Own); err != nil {
		return nil, err
	}
	ends, says := any(&s.Own).(interface{ Bounded() bool })
	if s.planner = p; !says && hasMethod(reflect.TypeFor[S](), "Bounded") {
		return nil, bug("its Bounded method must take nothing and return a bool")
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: s.layout.Schema, Partitioned: true, Bounded: says && ends.Bounded()}}},
		Source:  &operator.SourcePlan{Source: s, Replayable: true},
	}, nil
}

func (s *source[S, Row, Position]) Partitions(ctx context.Context) ([]string, error) {
	return s.Own.Partitions(withPlanner(ctx, s.planner))
}

// place is a stored format. Rows counts those before it, to number them.
type place[Position any] struct {
	Rows int64
	Next Position
}

func (s *source[S, Row, Position]) Open(ctx context.Context, request operator.OpenRequest) (_ operator.Reader, err error) {
	r := &reader[Row, Position]{layout: s.layout, partition: request.Partition, batchRows: request.Instance.BatchRows}
	r.changed.L = &r.mutex
	if len(request.Position) > 0 {
		if r.place, err = structs.Load[place[Position]](request.Position); err != nil {
			return nil, err
		}
	}
	ctx, r.stop = context.WithCancel(withPlanner(context.WithoutCancel(ctx), s.planner))
	from := r.place.Next
	r.running.Go(func() {
		err := panics.Catch(func() error { return s.Own.Read(ctx, request.Partition, from, r.emit) })
		r.update(func() { r.ended, r.err = true, err })
	})
	return r, nil
}

// reader gathers what the user's Read emits, from a goroutine of its own, into batches.
type reader[Row, Position any] struct {
	layout    *structs.Layout
	partition string
	batchRows int
	stop      context.CancelFunc
	running   sync.WaitGroup

	mutex         sync.Mutex
	changed       sync.Cond
	current       Row
	rows          *batch.Batch
	place         place[Position]
	ended, closed bool
	err           error
}

func (r *reader[Row, Position]) update(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
	r.changed.Broadcast()
}

func (r *reader[Row, Position]) emit(row Row, next Position) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for r.rows != nil && r.rows.Len >= r.batchRows && !r.closed {
		r.changed.Wait()
	}
	if r.closed {
		return context.Canceled
	}
	if r.rows == nil {
		r.rows = batch.New(r.layout.Schema)
		r.rows.Origin.FirstLine = r.place.Rows + 1
		r.changed.Broadcast()
	}
	r.current = row
	if err := r.layout.Append(r.rows, &r.current); err != nil {
		return fmt.Errorf("%s:%d: %w", r.partition, r.place.Rows+1, err)
	}
	r.place = place[Position]{r.place.Rows + 1, next}
	return nil
}

func (r *reader[Row, Position]) Read(ctx context.Context) (chunk operator.Chunk, err error) {
	defer context.AfterFunc(ctx, func() { r.update(func() {}) })()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for r.rows == nil && !r.ended && ctx.Err() == nil {
		r.changed.Wait()
	}
	switch {
	case r.rows != nil:
	case r.err != nil:
		return chunk, r.err
	case !r.ended:
		return chunk, ctx.Err()
	}
	chunk.Rows, chunk.Ended, r.rows = r.rows, r.ended && r.err == nil, nil
	r.changed.Broadcast()
	chunk.Position, err = structs.Save(r.place)
	return chunk, err
}

func (r *reader[Row, Position]) Close() error {
	r.update(func() { r.closed = true })
	r.stop()
	r.running.Wait()
	return nil
}
