package ordered

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

const orderSetting = "order"

// EitherOrder is embedded in the settings of an operator that can also take rows as they come.
type EitherOrder struct {
	Order string `setting:"order" oneof:"time arrival" doc:"Whether rows are taken in order of event time (the default), or as they come, with lengths of time on the wall clock."`
	TimeOrder
}

// ByArrival reports whether rows are taken as they come.
func (s *EitherOrder) ByArrival() bool { return s.Order == "arrival" }

// PlanOrder is PlanSorting for either order.
func (s *EitherOrder) PlanOrder(input operator.Stream, key []string) (*operator.Plan, Sorting, error) {
	plan, how, err := s.PlanSorting(input, key)
	if err != nil || !s.ByArrival() {
		return plan, how, err
	}
	if len(s.ThenBy) > 0 || s.AllowedLateness != 0 {
		return nil, how, operator.At(orderSetting).Errorf("rows that are taken as they come have no ties and are never late; remove then_by and allowed_lateness")
	}
	plan.NeedsTime, plan.NeedsPositions, plan.Shape[orderSetting] = false, false, s.Order
	for i := range plan.Outputs {
		plan.Outputs[i].Timed = input.Timed
	}
	return plan, how, nil
}

// Taker is an operator on event time that can be given rows as they come.
type Taker interface {
	// TakeNow acts as if the rows had the times of clock, and emits them with their own.
	TakeNow(rows *batch.Batch, clock []int64) error
	Advance(watermark int64) (int64, error)
	Snapshot() ([]operator.Table, error)
	StateBytes() int64
}

// AsTheyCome runs a Taker on the wall clock, from a time that it has already seen. Watermarks pass it by.
func AsTheyCome(ctx operator.Context, taker Taker, latest int64) operator.Operator {
	return &arrivals{Taker: taker, now: ctx.Now, latest: latest}
}

type arrivals struct {
	Taker
	now    func() time.Time
	latest int64
}

func (a *arrivals) Process(_ int, rows *batch.Batch) error {
	a.latest = max(a.now().UnixMicro(), a.latest+1)
	return a.TakeNow(rows, slices.Repeat([]int64{a.latest}, rows.Len))
}

func (a *arrivals) Advance(watermark int64) (int64, error) {
	if watermark == eventtime.End {
		return a.Taker.Advance(watermark)
	}
	return watermark, nil
}
