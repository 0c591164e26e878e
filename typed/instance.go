package typed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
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
	waiting []*waitingRows
	gates   []lateness.Gate
	calls   []*call
	// heaviest lists the keys with the most state, of those that StateBytes has come across.
	heaviest []string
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
		entries: map[string]*entry{},
	}
	var made operator.Operator = in
	if in.hasKeys {
		made = keyedInstance{in}
		if err := in.restore(); err != nil {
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

func (in *instance) Close() error {
	if in.onClose == nil {
		return nil
	}
	return in.onClose()
}

func (in *instance) Process(input int, rows *batch.Batch) error {
	if in.ordered {
		in.waiting[input].Add(rows, in.gates[input].Admit(rows, rows.Times, in.watermark), nil)
		return nil
	}
	for row := range rows.Len {
		if err := in.take(event{input, rows, row, held.PlaceOf(rows, row)}); err != nil {
			return err
		}
	}
	in.send()
	return nil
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
	c.position = e.rows.Position(e.row)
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
	if in.ordered {
		return nil
	}
	// A row that is behind may have set a timer that is already due.
	return in.runDue()
}

func (in *instance) Advance(watermark int64) (int64, error) {
	if last := len(in.calls) - 1; last >= 0 {
		in.calls[last].watermark = watermark
		return in.passed, nil
	}
	err := in.advance(watermark)
	return in.passed, err
}

func (in *instance) advance(watermark int64) error {
	in.watermark = watermark
	if err := in.runDue(); err != nil {
		return err
	}
	at := watermark
	if watermark == eventtime.End {
		at = max(in.passed, eventtime.Add(in.lastTime, 1))
		if err := in.fireWallTimers(eventtime.End, at); err != nil {
			return err
		}
		if err := in.runDue(); err != nil {
			return err
		}
	}
	if in.onWatermark != nil && watermark > in.restored {
		if err := in.context(at, eventtime.None).run(in.onWatermark); err != nil {
			return err
		}
	}
	in.send()
	in.passed = watermark
	return nil
}

func (in *instance) Wake(now time.Time) error {
	if err := in.finishCalls(len(in.calls)); err != nil {
		return err
	}
	if err := in.fireWallTimers(now.UnixMicro(), in.watermark); err != nil {
		return err
	}
	err := in.runDue()
	in.send()
	return err
}

// send emits all that handlers have left, and asks to be woken for the next wall-clock timer.
func (in *instance) send() {
	for _, o := range in.outputs {
		o.send(in.ctx)
	}
	in.ctx.Emit(in.errorsOutput(), in.bad.Take())
	if at, ok := in.wallAlarms.earliest(); ok && in.watermark != eventtime.End {
		in.ctx.WakeAt(time.UnixMicro(at))
	}
}
