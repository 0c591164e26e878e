// Package explain works out why a job's results have not appeared, from what its
// instances have said of themselves. It asks nothing and keeps nothing.
package explain

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// The causes, most pressing first. Their text is part of the API.
const (
	JobEnded          = "job-ended"
	JobWaiting        = "job-waiting"
	JobRestarting     = "job-restarting"
	WaitingForService = "waiting-for-service"
	NoAnswer          = "no-answer"
	LoadingTable      = "loading-table"
	AllFiltered       = "all-filtered"
	SilentPartition   = "silent-partition"
	NoPunctuation     = "no-punctuation"
	Backpressure      = "backpressure"
	LaggingPartition  = "lagging-partition"
	Alignment         = "alignment"
	NoInput           = "no-input"
	NotThereYet       = "not-there-yet"
	Flowing           = "flowing"
)

var urgency = []string{
	JobEnded, JobWaiting, JobRestarting, WaitingForService, NoAnswer, LoadingTable, AllFiltered,
	SilentPartition, NoPunctuation, Backpressure, LaggingPartition, Alignment, NoInput, NotThereYet, Flowing,
}

// Job is all that is known of a job at one moment.
type Job struct {
	Status *pb.Job
	// Graph may be nil. Otherwise Status.Operators and Instances have an entry for each of its nodes.
	Graph *graph.Graph
	// Instances is nil unless the job has had an attempt.
	Instances [][]*Instance
	// Failures counts its restarts since its last checkpoint.
	Failures int
}

// Instance is one instance of one operator.
type Instance struct {
	// Inspection is its latest, or nil. Answered is set if that is fresh.
	*pb.Inspection
	Answered bool
	// Operator is a position in the graph's nodes, and Node a cluster node's name.
	Operator int
	Node     string
	// Progress is that of its output.
	Progress eventtime.Progress
	// Working is how long it has been at one piece of work.
	Working time.Duration
}

// analysis is one look at a job.
type analysis struct {
	Job
	partitions []*partition
	// overLimit means that the job has been stopped for its memory, so its backpressure means nothing.
	overLimit bool
}

func (j Job) inquire() *analysis {
	q := &analysis{Job: j}
	q.gatherPartitions()
	return q
}

// Explain follows every wait to its cause.
func (j Job) Explain() *pb.Explanation { return j.inquire().explain() }

func (q *analysis) explain() *pb.Explanation {
	findings := q.ofJob()
	if jobstate.Of(q.Status) == jobstate.Running && q.Instances != nil {
		findings = append(findings, q.ofWaits()...)
		// What a wait has already been traced to is not said twice.
		for _, f := range q.ofOperators() {
			if !slices.ContainsFunc(findings, func(other *pb.Finding) bool {
				return other.Culprit == f.Culprit && (other.Cause == f.Cause || f.Cause == NoInput)
			}) {
				findings = append(findings, f)
			}
		}
	} else {
		findings = append(findings, q.ofDropped()...)
	}
	if len(findings) == 0 {
		findings = append(findings, q.flowing())
	}
	slices.SortStableFunc(findings, func(a, b *pb.Finding) int {
		return cmp.Compare(slices.Index(urgency, a.Cause), slices.Index(urgency, b.Cause))
	})
	return &pb.Explanation{Job: q.Status.GetId(), State: q.Status.GetState(), Findings: findings, Stuck: slices.ContainsFunc(findings, (*pb.Finding).GetStuck)}
}

func (q *analysis) ofWaits() (findings []*pb.Finding) {
	for _, instances := range q.Instances {
		var first *Instance
		for _, in := range instances {
			if in.waits() && (first == nil || in.GetAwaited() < first.GetAwaited()) {
				first = in
			}
		}
		if first != nil {
			findings = append(findings, q.follow(first))
		}
	}
	return findings
}

func (in *Instance) waits() bool { return in.Inspection != nil && in.Awaited != nil }

// Holding says what holds back the watermark of an operator that was stopped for its size.
// It returns nil if that has no watermark to wait for.
func (j Job) Holding(operator int) *pb.Finding {
	if j.Instances == nil || !j.Graph.Nodes[operator].Plan.NeedsTime {
		return nil
	}
	q := j.inquire()
	q.overLimit = true
	return q.follow(slices.MinFunc(q.Instances[operator], func(a, b *Instance) int {
		if a.waits() != b.waits() {
			return cmp.Compare(flag(b.waits()), flag(a.waits()))
		}
		return cmp.Compare(a.GetAwaited(), b.GetAwaited())
	}))
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (q *analysis) node(in *Instance) *graph.Node { return q.Graph.Nodes[in.Operator] }

func (q *analysis) id(operator int) string { return q.Graph.Nodes[operator].ID }

// say gives advice about an operator. Without a graph, that is in a job file's terms.
func (q *analysis) say(operator int, text advice.Text, args ...any) string {
	if q.Graph == nil {
		return advice.Subject{ID: q.Status.GetOperators()[operator].GetId()}.Say(text, args...)
	}
	return q.Graph.Nodes[operator].Subject().Say(text, args...)
}

// upstream reports whether one operator's rows can reach another.
func (q *analysis) upstream(from, to int) bool {
	return slices.Contains(q.Graph.Downstream(from, func(*graph.Node, graph.Edge) bool { return true }), to)
}

// blame starts a finding whose cause lies at an instance.
func (q *analysis) blame(cause string, in *Instance) *pb.Finding {
	return &pb.Finding{Cause: cause, Culprit: q.id(in.Operator), Node: in.Node}
}
