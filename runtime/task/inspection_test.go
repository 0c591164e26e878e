package task

import (
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// overflowing answers a watermark with one batch more than it has credit for, and already awaits the next.
type overflowing struct {
	ctx  operator.Context
	next int64
}

func (o *overflowing) Process(int, *batch.Batch) error { return nil }
func (o *overflowing) Awaits() int64                   { return o.next }

func (o *overflowing) Advance(watermark int64) (int64, error) {
	o.next = watermark + 10
	o.ctx.Emit(0, zeros(creditBytes/8))
	o.ctx.Emit(0, zeros(1))
	return watermark, nil
}

func TestResultsThatWaitForCreditAreStillAwaited(t *testing.T) {
	tasks, _ := startOperators(t, func(ctx operator.Context) operator.Operator { return &overflowing{ctx: ctx} })
	window := tasks[0]
	expect := func(round uint64, awaited int64) {
		t.Helper()
		window.Inspect(round)
		window.Deliver(Callback(func() {}))
		if got := window.TakeInspection().GetAwaited(); got != awaited {
			t.Errorf("it awaits %d, not %d", got, awaited)
		}
	}
	window.Deliver(&Envelope{Seq: 1, Progress: &eventtime.Progress{Watermark: 100}})
	expect(1, 100)
	reader := window.outputs.senders[0]
	window.Deliver(Credit{Channel{Peer: reader.to}, reader.sent})
	expect(2, 110)
}
