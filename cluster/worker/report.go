package worker

import (
	"strings"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/task"
)

// reportSoon may be called from any goroutine. Many calls make one report.
func (a *attempt) reportSoon() {
	if !a.reportQueued.Swap(true) {
		a.worker.service.Post(func() {
			a.reportQueued.Store(false)
			a.report()
		})
	}
}

func (a *attempt) report() {
	a.reports++
	report := &pb.Report{Job: a.job, Attempt: a.number, Node: a.worker.ID, Seq: a.reports, Stopped: a.stopping && a.unclosed == 0}
	for _, h := range a.hosts {
		inspection, status := h.task.TakeInspection(), h.task.Status()
		if status.Err != nil && (a.failure == nil || operator.IsTransient(a.failure) && !operator.IsTransient(status.Err)) {
			a.failure = status.Err
		}
		instance := a.instanceReport(h.position, status)
		instance.WorkingNanos = int64(h.task.Working())
		report.Instances = append(report.Instances, instance)
		if inspection != nil {
			inspection.Instance = instance.Instance
			for i, outage := range inspection.Outages {
				inspection.Outages[i] = a.conceal(outage)
			}
			report.Inspections = append(report.Inspections, inspection)
		}
	}
	if a.memory != nil {
		report.Excess = a.memory.Excess()
	}
	if a.failure != nil {
		report.Failure, report.Transient = marshallable(a.conceal(a.failure.Error())), operator.IsTransient(a.failure)
	}
	a.coordinator.Send(report)
}

func (a *attempt) instanceReport(position int, status task.Status) *pb.InstanceReport {
	report := &pb.InstanceReport{
		Instance: uint32(position), Counts: status.Counts[:], Progress: task.EncodeProgress(status.Progress), Blocked: status.Blocked,
		Saved: status.Saved.Checkpoint, SavedState: status.Saved.State, SavedCounts: status.Saved.Counts[:],
		Committed: status.Committed, StateBytes: status.StateBytes, DiskBytes: status.DiskBytes, Spills: status.Spills,
		Warnings: make(map[string]*pb.Warning, len(status.Warnings)),
	}
	for topic, warning := range status.Warnings {
		report.Warnings[marshallable(topic)] = &pb.Warning{Message: marshallable(a.conceal(warning.Message)), Outage: warning.Outage, Shortfall: warning.Shortfall}
	}
	if status.CloseErr != nil {
		report.CloseFailure = marshallable(a.conceal(status.CloseErr.Error()))
	}
	return report
}

// marshallable mends text that quotes users' data: a report with invalid UTF-8 would never be sent.
func marshallable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
