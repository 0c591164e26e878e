package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// ofOperators finds what is wrong whether or not anything waits for a watermark.
func (q *analysis) ofOperators() []*pb.Finding {
	findings := q.ofDropped()
	for operator, instances := range q.Instances {
		for _, in := range instances {
			if f := cmp.Or(q.obstacle(in), q.slowFrom(in)); f != nil {
				findings = append(findings, f)
			}
		}
		if f := q.withoutInput(operator); f != nil {
			findings = append(findings, f)
		}
		if paused := q.timed(func(p *partition) bool { return p.source.Operator == operator && p.GetPaused() }); len(paused) > 0 {
			f := q.aligned(paused[0])
			f.Summary = q.name(paused[0]) + " is " + f.Summary
			if len(paused) > 1 {
				f.Summary += fmt.Sprintf(" In all, %s are paused.", counted(len(paused), "partition"))
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// obstacle returns what keeps an instance from doing anything, or nil.
func (q *analysis) obstacle(in *Instance) *pb.Finding {
	node := q.node(in)
	switch {
	case in.Progress.State == eventtime.Finished && len(in.GetOutages()) == 0:
	case !in.Answered && in.Working > 0:
		return q.slow(in)
	case !in.Answered:
		f := q.blame(NoAnswer, in)
		f.Summary = fmt.Sprintf("%s on node %s has not answered.", node.ID, in.Node)
		f.Remedy = "Ask again. If the node is overloaded or cut off, tidemark nodes and its log will say so."
		return f
	case len(in.GetOutages()) > 0:
		f := q.blame(WaitingForService, in)
		f.Summary, f.Remedy, f.Stuck = sentence(node.ID+" is "+in.GetOutages()[0]), "The job carries on by itself once that is there.", true
		return f
	case in.GetLoading() && node.Plan.Source == nil:
		table := node.Inputs[max(slices.IndexFunc(node.Inputs, func(edge graph.Edge) bool { return node.Route(edge).Table }), 0)].From
		f := q.blame(LoadingTable, in)
		f.Summary = fmt.Sprintf("%s takes no rows until it has all of its table, and %s has given it %s so far.",
			node.ID, q.id(table), counted(q.Status.GetOperators()[table].GetRowsOut(), "row"))
		f.Remedy = "Let it finish; the job takes no checkpoint until then. A smaller or faster table starts sooner."
		return f
	}
	return nil
}

// slowFrom follows backpressure downstream from an instance to its cause, or returns nil.
func (q *analysis) slowFrom(in *Instance) *pb.Finding {
	if q.overLimit {
		return nil
	}
	if in.Working >= stuckAfter {
		return cmp.Or(q.obstacle(in), q.slow(in))
	}
	if in.GetBackpressure() < heldUp || len(in.GetOutputs()) == 0 {
		return nil
	}
	worst := slices.MaxFunc(in.GetOutputs(), func(a, b *pb.InspectedOutput) int { return cmp.Compare(a.GetBackpressure(), b.GetBackpressure()) })
	if int(worst.GetReader()) <= in.Operator || int(worst.GetReader()) >= len(q.Instances) {
		return nil
	}
	reader := slices.MaxFunc(q.Instances[worst.GetReader()], func(a, b *Instance) int {
		return cmp.Compare(a.busy()+a.GetBackpressure(), b.busy()+b.GetBackpressure())
	})
	if f := cmp.Or(q.obstacle(reader), q.slowFrom(reader)); f != nil || reader.busy() < heldUp {
		// A reader that is not busy is waiting at a barrier, for a cause that is found from elsewhere.
		return f
	}
	return q.slow(reader)
}

func (in *Instance) busy() float64 {
	if !in.Answered && in.Working > 0 {
		return 1
	}
	return in.GetBusy()
}

func (q *analysis) slow(in *Instance) *pb.Finding {
	f, node := q.blame(Backpressure, in), q.node(in)
	how := fmt.Sprintf("is busy %.0f%% of the time", 100*in.busy())
	if f.Stuck = in.Working >= stuckAfter; f.Stuck {
		how = "has been at one piece of work for " + lasting(in.Working)
	}
	f.Summary = fmt.Sprintf("%s on node %s cannot keep up: it %s, and backpressure slows all that feeds it.", node.ID, in.Node, how)
	resting := slices.ContainsFunc(q.Instances[in.Operator], func(other *Instance) bool { return other.busy() < in.busy()/4 })
	switch {
	case node.Plan.Console:
		f.Remedy = "Check that whatever reads the job's output is still reading."
	case len(node.Plan.Outputs) == 0:
		f.Remedy = fmt.Sprintf("Check what %s writes to, or raise its parallelism.", node.ID)
	case node.Plan.Single:
		f.Remedy = fmt.Sprintf("%s runs as one instance; %s, or less to do.", node.ID, q.say(in.Operator, advice.GiveKey))
	case resting && node.Keyed():
		f.Remedy = "Some of its other instances have little to do, so look for a key that has most of the rows."
	case resting:
		f.Remedy = "Some of its other instances have little to do, so spread the input over more partitions."
	default:
		f.Remedy = q.say(in.Operator, advice.RaiseParallelism)
	}
	return f
}

// withoutInput returns nil unless the operator is a source that has nothing to give.
func (q *analysis) withoutInput(operator int) *pb.Finding {
	instances := q.Instances[operator]
	finished := !slices.ContainsFunc(instances, func(in *Instance) bool { return in.Progress.State != eventtime.Finished })
	if q.Graph.Nodes[operator].Plan.Source == nil || finished || slices.ContainsFunc(instances, func(in *Instance) bool { return q.obstacle(in) != nil }) {
		return nil
	}
	var silences []time.Duration
	for _, p := range q.partitions {
		if p.source.Operator == operator && !p.GetEnded() {
			silences = append(silences, p.silence())
		}
	}
	f := &pb.Finding{Cause: NoInput, Culprit: q.id(operator), Remedy: "Check that something writes where it reads, and from which position it starts."}
	switch {
	case slices.ContainsFunc(instances, (*Instance).GetLoading):
		f.Summary, f.Remedy = f.Culprit+" is still listing its partitions.", ""
	case len(silences) == 0:
		f.Summary, f.Stuck = f.Culprit+" has no partition to read, and waits for one to appear.", true
	case q.Status.GetOperators()[operator].GetRowsIn() == 0:
		f.Summary = fmt.Sprintf("%s has read no row, and has been silent for %s.", f.Culprit, lasting(slices.Min(silences)))
		f.Stuck = slices.Min(silences) >= stuckAfter
	default:
		return nil
	}
	return f
}
