package worker

import (
	"context"

	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/runtime/task"
)

// Operator names one operator of one job.
type Operator struct{ Job, ID string }

// Statuses returns those of the instances that the node is running.
func (w *Worker) Statuses(ctx context.Context) (map[Operator][]task.Status, error) {
	return transport.Ask(ctx, w.service, func(reply func(map[Operator][]task.Status, error)) {
		statuses := map[Operator][]task.Status{}
		for job, a := range w.attempts {
			for _, h := range a.hosts {
				operator := Operator{job, h.task.OperatorID()}
				statuses[operator] = append(statuses[operator], h.task.Status())
			}
		}
		reply(statuses, nil)
	})
}
