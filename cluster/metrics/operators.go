package metrics

import (
	"time"

	"github.com/tidemark/tidemark/cluster/worker"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/task"
)

// Prometheus keeps the label "job" for itself.
var byOperator = []string{"job_id", "operator"}

var rowCounters = map[operator.Counter]metric{
	operator.RowsIn:     counter("operator_rows_in", "Rows taken on this node, in this attempt.", byOperator...),
	operator.RowsOut:    counter("operator_rows_out", "Rows sent to the main output.", byOperator...),
	operator.Late:       counter("operator_rows_late", "Rows that came too late.", byOperator...),
	operator.Skipped:    counter("operator_rows_skipped", "Bad rows that were set aside.", byOperator...),
	operator.Filtered:   counter("operator_rows_filtered", "Rows that a condition dropped.", byOperator...),
	operator.Unassigned: counter("operator_rows_unassigned", "Rows that fell between windows.", byOperator...),
	operator.Duplicate:  counter("operator_rows_duplicate", "Rows that were dropped as repeats.", byOperator...),
	operator.Nulled:     counter("operator_rows_nulled", "Rows that a source kept, with null for a bad value.", byOperator...),
	operator.PassedOver: counter("operator_rows_passed_over", "Lines or records in which a source found no row.", byOperator...),
}

var (
	instances    = gauge("operator_instances", "Instances on this node.", byOperator...)
	blocked      = gauge("operator_blocked_instances", "Instances that are waiting for a slower reader: backpressure.", byOperator...)
	idle         = gauge("operator_idle_instances", "Instances whose inputs are all idle.", byOperator...)
	inMemory     = gauge("operator_state_memory_bytes", "An estimate of the state in this node's memory.", byOperator...)
	onDisk       = gauge("operator_state_disk_bytes", "The state in this node's spill folder.", byOperator...)
	watermark    = gauge("operator_watermark_seconds", "The watermark of the output on this node, since 1970.", byOperator...)
	watermarkLag = gauge("operator_watermark_lag_seconds", "How far that watermark is behind the clock.", byOperator...)
)

func (s scrape) addOperator(o worker.Operator, statuses []task.Status) {
	var progress []eventtime.Progress
	var waiting, silent float64
	var memoryBytes, diskBytes int64
	for _, status := range statuses {
		progress = append(progress, status.Progress)
		memoryBytes, diskBytes = memoryBytes+status.StateBytes, diskBytes+status.DiskBytes
		waiting, silent = waiting+oneIf(status.Blocked), silent+oneIf(status.Progress.State == eventtime.Idle)
	}
	for which, m := range rowCounters {
		var total int64
		for _, status := range statuses {
			total += status.Counts[which]
		}
		s.add(m, float64(total), o.Job, o.ID)
	}
	s.add(instances, float64(len(statuses)), o.Job, o.ID)
	s.add(blocked, waiting, o.Job, o.ID)
	s.add(idle, silent, o.Job, o.ID)
	s.add(inMemory, float64(memoryBytes), o.Job, o.ID)
	s.add(onDisk, float64(diskBytes), o.Job, o.ID)
	if micros := eventtime.Combine(progress).Watermark; micros >= eventtime.Earliest && micros <= eventtime.Latest {
		seconds := unixSeconds(time.UnixMicro(micros))
		s.add(watermark, seconds, o.Job, o.ID)
		s.add(watermarkLag, unixSeconds(time.Now())-seconds, o.Job, o.ID)
	}
}
