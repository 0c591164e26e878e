package typed

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// instance runs what one call of Build declared.
type instance struct {
	*Builder
	ctx       operator.Context
	bad       operator.BadRows
	timed     bool
	hasKeys   bool
	batchRows int
	current   Context

	// watermark has been acted on, and passed has been sent on.
	watermark, passed int64
	// lastTime is the highest event time that the job's input has reached.
	lastTime int64
	// restored is the watermark that an earlier attempt has already acted on.
	restored int64

	entries                 map[string]*entry
	eventAlarms, wallAlarms alarms
	// waiting and gates serve InEventTimeOrder, and have an entry for each input.
	waiting []*timeorder.Buffer
	gates   []lateness.Gate
	calls   []*call

	store *state.Store
	turns
	pressure
	// id is scratch space for the name of an item.
	id []byte
	// failure is the first error of the state, which ends the job.
	failure error
}

// event is one row of an input.
type event struct {
	input int
	rows  *batch.Batch
	row   int
	// place is where it was read, which a row that has waited cannot say for itself.
	place held.Place
}

func (e event) time() int64 { return e.rows.Times[e.row] }

func start(ctx operator.Context, b *Builder, onError operator.OnError) (operator.Operator, error) {
	in := &instance{
		Builder: b, ctx: ctx, bad: onError.BadRows(), hasKeys: b.stateful(), batchRows: ctx.Instance().BatchRows,
		timed:     !slices.ContainsFunc(b.streams, func(s operator.Stream) bool { return !s.Timed }),
		watermark: eventtime.None, passed: eventtime.None, lastTime: eventtime.None, restored: eventtime.None,
		entries: map[string]*entry{}, eventAlarms: alarms{floor: eventtime.None}, wallAlarms: alarms{floor: eventtime.None},
		turns: turns{turn: 1}, pressure: pressure{stepBytes: math.MaxInt},
	}
	var made operator.Operator = in
	if in.hasKeys {
		made = keyedInstance{in}
		if err := in.open(); err != nil {
			return nil, err
		}
	}
	if b.onStart != nil {
		if err := ctx.Await(b.onStart); err != nil {
			return nil, err
		}
	}
	in.send()
	return made, nil
}

func (in *instance) fail(err error) {
	if in.failure == nil {
		in.failure = err
	}
}

func (in *instance) Close() error {
	if in.stop != nil {
		in.stop()
	}
	if in.onClose == nil {
		return nil
	}
	return in.onClose()
}

func (in *instance) Process(input int, rows *batch.Batch) error {
	if in.ordered {
		in.waiting[input].Add(rows, in.gates[input].Admit(rows, rows.Times, in.watermark))
		return in.store.Grew(rows.Size())
	}
	rowBytes := rows.Size() / max(rows.Len, 1)
	for row := range rows.Len {
		in.grown += rowBytes
		if err := in.take(event{input, rows, row, held.PlaceOf(rows, row)}); err != nil {
			return err
		}
	}
	in.send()
	return in.reportGrowth()
}

func (in *instance) take(e event) error {
	w, err := in.inputs[e.input].read(e.rows.Columns, e.row)
	switch {
	case err != nil:
		return in.bad.Reject(in.show(e), e.place.String(), err)
	case w.call != nil:
		return in.startCall(e, w)
	}
	return in.handle(e, w.handle)
}

func (in *instance) show(e event) []byte {
	writer := batch.NewJSONWriter(in.streams[e.input].Schema)
	return writer.AppendRow(nil, e.rows, e.row)
}

type badRowError struct{ error }

func (e badRowError) Unwrap() error { return e.error }

// BadRow marks the error of a row's handler, or of its asynchronous call, as the
// row's fault, so that on_error: skip sends the row to the errors output instead.
func BadRow(err error) error {
	if err == nil {
		return nil
	}
	return badRowError{err}
}

// blame returns nil if it could set the row aside.
func (in *instance) blame(e event, err error) error {
	if _, bad := errors.AsType[badRowError](err); bad {
		return in.bad.Reject(in.show(e), e.place.String(), err)
	}
	return fmt.Errorf("%s: %w", cmp.Or(e.place.String(), fmt.Sprintf("in the row %.200s", in.show(e))), err)
}

func (in *instance) context(at, mark int64) *Context {
	in.current = Context{instance: in, time: at, mark: mark, keyText: in.current.keyText[:0]}
	return &in.current
}

func (in *instance) handle(e event, handler func(*Context) error) error {
	c := in.context(eventtime.None, eventtime.None)
	c.position, c.rows, c.input, c.row = e.rows.Position(e.row), e.rows, e.input, e.row
	if in.streams[e.input].Timed {
		c.time, c.mark = e.time(), e.rows.Mark(e.row)
		if c.time < in.passed && c.time >= c.mark {
			c.mark = in.passed
		}
	}
	if in.hasKeys {
		c.hasKey, c.keyText = true, encodeKey(c.keyText, e.rows.Columns, in.inputs[e.input].key, e.row)
	} else {
		c.partition, c.line = e.rows.Origin.Partition, e.rows.Line(e.row)
	}
	if err := c.run(handler); err != nil {
		if err = in.blame(e, err); err != nil {
			return err
		}
	}
	if err := in.makeRoom(); err != nil || in.ordered {
		return err
	}
	// A row that is behind may have set a timer that is already due.
	return in.runDue()
}
