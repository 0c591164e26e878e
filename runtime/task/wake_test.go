package task

import (
	"context"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func (o *outbox) After(_ time.Duration, callback Callback) { o.timer = callback }

// sleeper asks for one wake-up, and starts work that returns before it.
type sleeper struct {
	ctx   operator.Context
	wakes *int
}

func (s sleeper) Process(int, *batch.Batch) error {
	s.ctx.WakeAt(s.ctx.Now().Add(time.Minute))
	s.ctx.Go(func(context.Context) error { return nil })
	return nil
}

func (s sleeper) Wake(time.Time) error {
	*s.wakes++
	return nil
}

func TestAWakeUpOutlastsWorkThatReturnsFirst(t *testing.T) {
	wakes := 0
	tasks, hosts := startOperators(t, func(ctx operator.Context) operator.Operator { return sleeper{ctx, &wakes} })
	tasks[0].Deliver(&Envelope{Seq: 1, Rows: harness.Rows(numbers, "[1]")})
	if tasks[0].Deliver(hosts[0].work()); wakes != 1 {
		t.Fatalf("woken %d times for the work", wakes)
	}
	if tasks[0].Deliver(hosts[0].timer); wakes != 2 {
		t.Error("not woken at the time that it asked for")
	}
}
