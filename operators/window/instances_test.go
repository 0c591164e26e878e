package window

import (
	"errors"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

// instances runs one window in parallel, sharing out rows and state as the runtime does.
type instances struct {
	t                *testing.T
	plan             *operator.Plan
	batchRows        int
	limits           harness.Limits
	watermark        int64
	running, stopped []*harness.Harness
}

func ownedRows(rows *batch.Batch, key []int, instance, parallelism int) *batch.Batch {
	var owned []int32
	for row, hash := range keys.Hash(nil, rows.Pick(key), rows.Len) {
		if keys.Owner(keys.Group(hash), parallelism) == instance {
			owned = append(owned, int32(row))
		}
	}
	return rows.Take(owned)
}

// rescale replaces the instances with new ones that start from their snapshots.
func (in *instances) rescale(parallelism int) {
	if in.plan.Single {
		parallelism = 1
	}
	var saved []operator.Table
	for _, h := range in.running {
		saved = append(saved, h.Snapshot()...)
	}
	in.stopped, in.running = append(in.stopped, in.running...), nil
	for i := range parallelism {
		var share []operator.Table
		for _, table := range saved {
			if len(table.Key) > 0 {
				table.Rows = ownedRows(table.Rows, table.Key, i, parallelism)
			}
			share = append(share, table)
		}
		h := harness.StartWith(in.t, in.plan, operator.Instance{Index: i, Parallelism: parallelism, BatchRows: in.batchRows}, in.limits)
		h.Restore(share)
		in.running = append(in.running, h)
	}
	if err := in.advance(in.watermark); err != nil {
		in.t.Fatal(err)
	}
}

func (in *instances) process(rows *batch.Batch) (err error) {
	for i, h := range in.running {
		err = errors.Join(err, h.Operator.Process(0, ownedRows(rows, in.plan.Routes[0].Key, i, len(in.running))))
	}
	return err
}

func (in *instances) advance(watermark int64) (err error) {
	in.watermark = watermark
	for _, h := range in.running {
		err = errors.Join(err, h.Advance(watermark))
	}
	return err
}

func (in *instances) sleep(d time.Duration) (err error) {
	for _, h := range in.running {
		err = errors.Join(err, h.Sleep(d))
	}
	return err
}
