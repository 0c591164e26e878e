package coordinator

import (
	"context"
	"slices"
	"time"

	"github.com/tidemark/tidemark/cluster/explain"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/task"
)

const (
	// inspectionTimeout is how long instances get to answer.
	inspectionTimeout = time.Second
	// hintPeriod is the time between looks at a job that a client follows.
	hintPeriod      = 1500 * time.Millisecond
	checkpointsKept = 20
)

// Observe looks inside a job.
func (c *Coordinator) Observe(ctx context.Context, name string) (*pb.Observation, error) {
	var checkpoints []*pb.CheckpointRecord
	facts, err := c.examine(ctx, name, func(j *job) { checkpoints = slices.Clone(j.checkpointLog) })
	if err != nil {
		return nil, err
	}
	observation := facts.Observe(c.Registry)
	observation.Checkpoints = checkpoints
	return observation, nil
}

// Explain says why a job's results have not appeared.
func (c *Coordinator) Explain(ctx context.Context, name string) (*pb.Explanation, error) {
	facts, err := c.examine(ctx, name, func(*job) {})
	if err != nil {
		return nil, err
	}
	return facts.Explain(), nil
}

// examine returns facts that the actor will not change, so that they are worked on outside it.
func (c *Coordinator) examine(ctx context.Context, name string, also func(*job)) (explain.Job, error) {
	var definition *pb.JobDefinition
	var plan []byte
	facts, err := ask(ctx, c, func(reply func(explain.Job, error)) {
		j, err := c.find(name)
		if err != nil {
			reply(explain.Job{}, err)
			return
		}
		answer := func() {
			also(j)
			definition, plan = j.definition, j.plan
			reply(j.facts(), nil)
		}
		if j.state == jobstate.Running && j.attempt != nil {
			j.attempt.inspect(answer)
		} else {
			answer()
		}
	})
	if err == nil && facts.Graph == nil {
		// A job from an earlier epoch is shown without its graph if that no longer compiles.
		if g, err := c.compile(definition, plan); err == nil && len(g.Nodes) == len(facts.Status.GetOperators()) {
			facts.Graph = g
		}
	}
	return facts, err
}

func (j *job) facts() explain.Job {
	facts, a := explain.Job{Status: j.status(), Failures: j.failures}, j.shown
	switch {
	case j.unloaded:
		return facts
	case a == nil:
		facts.Graph = j.graph
		return facts
	}
	facts.Graph, facts.Instances = a.graph, make([][]*explain.Instance, len(a.graph.Nodes))
	for i, instance := range a.graph.Instances() {
		facts.Instances[instance.Node] = append(facts.Instances[instance.Node], &explain.Instance{
			Inspection: a.inspections[i], Answered: a.inspections[i].GetRound() == a.round,
			Operator: instance.Node, Node: a.peers[a.deployment.GetPlacement()[i]].name(),
			Progress: task.DecodeProgress(a.reports[i].GetProgress()), Working: time.Duration(a.reports[i].GetWorkingNanos()),
		})
	}
	return facts
}

// insight is what an attempt has learnt by asking its instances.
type insight struct {
	// inspections has an entry, nil at first, for each instance.
	inspections []*pb.Inspection
	round       uint64
	// askers wait for that round.
	askers []func()

	hinter explain.Hinter
	hints  []*pb.Finding
}

// inspect calls back once every instance has answered, or has had its chance.
func (a *attempt) inspect(then func()) {
	if a.askers = append(a.askers, then); len(a.askers) > 1 {
		return
	}
	a.round++
	a.sendAssignments()
	round := a.round
	a.job.coordinator.after(inspectionTimeout, func() {
		if a.round == round && !a.job.epoch.over() {
			a.answerAskers()
		}
	})
}

func (a *attempt) answerAskers() {
	askers := a.askers
	a.askers = nil
	for _, then := range askers {
		then()
	}
}

func (a *attempt) handleInspections(report *pb.Report) {
	for _, in := range report.GetInspections() {
		if i := int(in.GetInstance()); i < len(a.inspections) && in.GetRound() > a.inspections[i].GetRound() {
			a.inspections[i] = in
		}
	}
	if len(a.askers) > 0 && !slices.ContainsFunc(a.inspections, func(in *pb.Inspection) bool { return in.GetRound() < a.round }) {
		a.answerAskers()
	}
}

// watchForHints does nothing unless a client is following the job, or waiting on a command.
func (a *attempt) watchForHints() {
	j := a.job
	switch {
	case j.coordinator.ticks%transport.Ticks(hintPeriod) != 0:
	case len(j.waiters) == 0 || j.state != jobstate.Running:
		a.hints = nil
	default:
		a.inspect(func() { a.hints = a.hinter.Hints(j.facts().Explain(), time.Now()) })
	}
}

func (a *attempt) logCheckpoint() {
	j := a.job
	record := &pb.CheckpointRecord{Number: uint32(a.commit), Taken: explain.Timestamp(a.triggered.UnixMicro()), Seconds: time.Since(a.triggered).Seconds()}
	if j.store != nil {
		status := j.checkpointStatus()
		record.Bytes, record.NewBytes = status.GetBytes(), status.GetNewBytes()
	}
	j.checkpointLog = append(j.checkpointLog[max(0, len(j.checkpointLog)-checkpointsKept+1):], record)
}
