package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/proto/pb"
)

// watermarkPath is the way that a watermark comes to an instance that waits for it.
type watermarkPath struct {
	*analysis
	// steps leads upstream from that instance.
	steps []*Instance
	// needed is the watermark that the last step must reach.
	needed int64
}

// follow traces one instance's wait to its cause.
func (q *analysis) follow(waiter *Instance) *pb.Finding {
	t := &watermarkPath{analysis: q, steps: []*Instance{waiter}, needed: eventtime.None}
	id, watermark := q.id(waiter.Operator), eventtime.None
	if waiter.Inspection != nil {
		watermark = waiter.GetWatermark()
	}
	opening := id + " waits for its watermark to rise."
	if waiter.waits() && waiter.GetAwaited() != eventtime.None {
		t.needed, opening = waiter.GetAwaited(), fmt.Sprintf("%s waits for %s.", id, moment(waiter.GetAwaited()))
	}
	awaited := t.needed
	if awaited != eventtime.None && awaited <= watermark {
		opening = fmt.Sprintf("%s has yet to send its results for %s.", id, moment(awaited))
	}
	if t.needed == eventtime.None {
		t.needed = max(eventtime.Add(watermark, 1), eventtime.Earliest)
	}
	if isTime(watermark) {
		opening += " Its watermark is " + moment(watermark)
	} else {
		opening += " It has no watermark yet"
	}
	// Each cause's summary carries on from that.
	f := t.cause()
	f.Operator, f.WaitsFor, f.Watermark, f.Summary = id, Timestamp(awaited), Timestamp(watermark), opening+f.Summary
	for _, step := range t.steps {
		f.Path = append(f.Path, q.id(step.Operator))
	}
	if at := slices.Index(f.Path, f.Culprit); at >= 0 {
		f.Path = f.Path[:at+1]
	} else if f.Culprit != "" {
		f.Path = append(f.Path, f.Culprit)
	}
	return f
}

// because makes a finding that could stand alone into the end of a wait's.
func because(f *pb.Finding) *pb.Finding {
	f.Summary = ", because " + f.Summary
	return f
}

func (t *watermarkPath) cause() *pb.Finding {
	for {
		in := t.steps[len(t.steps)-1]
		if f := t.obstacle(in); f != nil {
			return because(f)
		}
		if p := t.slowest(func(p *partition) bool { return p.assigner == in }); p != nil {
			return t.heldBy(p)
		}
		if t.node(in).OnWallClock() {
			return cmp.Or(t.slowStep(), t.onWallClock(in))
		}
		next := t.sender(in)
		if next == nil {
			return t.deadEnd(in)
		}
		// An operator such as a dedupe with allowed_lateness passes on less than it has.
		if len(t.steps) > 1 && isTime(in.GetWatermark()) && isTime(in.Progress.Watermark) {
			// A retime may pass on more, on another zone's clock.
			if behind := in.GetWatermark() - in.Progress.Watermark; behind > 0 || t.node(in).Plan.Retiming != nil {
				t.needed += behind
			}
		}
		t.steps = append(t.steps, next)
	}
}

// limiting returns the position of the input that an instance's watermark comes from, or -1.
func (q *analysis) limiting(in *Instance) int {
	node := q.node(in)
	inputs := make([]eventtime.Progress, min(len(in.GetInputs()), len(node.Inputs)))
	for i := range inputs {
		if inputs[i] = progressOf(in.GetInputs()[i]); node.Route(node.Inputs[i]).Table {
			inputs[i].State = eventtime.Finished
		}
	}
	combined := eventtime.Combine(inputs)
	return slices.IndexFunc(inputs, func(p eventtime.Progress) bool {
		return p.State == combined.State && p.State != eventtime.Finished && (p.State == eventtime.Vacant || p.Watermark == combined.Watermark)
	})
}

func progressOf(input *pb.InspectedInput) eventtime.Progress {
	return eventtime.Progress{Watermark: input.GetWatermark(), State: eventtime.State(min(input.GetState(), uint32(eventtime.Finished)))}
}

func (t *watermarkPath) sender(in *Instance) *Instance {
	edge := t.limiting(in)
	if edge < 0 {
		return nil
	}
	senders := t.Instances[t.node(in).Inputs[edge].From]
	return senders[int(in.GetInputs()[edge].GetSender())%len(senders)]
}

func (t *watermarkPath) deadEnd(in *Instance) *pb.Finding {
	if f := t.slowStep(); f != nil {
		return f
	}
	if t.node(in).Plan.Source != nil && in.Progress.State != eventtime.Finished {
		if f := t.withoutInput(in.Operator); f != nil {
			return because(f)
		}
	}
	return t.onItsWay(in)
}

func (t *watermarkPath) onItsWay(from *Instance) *pb.Finding {
	f := t.blame(NotThereYet, from)
	f.Summary = fmt.Sprintf(", and a later one is on its way from %s.", t.id(from.Operator))
	return f
}

func (t *watermarkPath) onWallClock(in *Instance) *pb.Finding {
	if !isTime(in.Progress.Watermark) || in.Progress.Watermark >= t.needed {
		return t.onItsWay(in)
	}
	f := t.blame(NotThereYet, in)
	f.Summary = fmt.Sprintf(", from %s, which follows the wall clock and gets there in %s.", t.id(in.Operator), span(t.needed-in.Progress.Watermark))
	return f
}

// slowStep looks for backpressure, whose cause may lie on another branch.
func (t *watermarkPath) slowStep() *pb.Finding {
	for _, step := range t.steps {
		if f := t.slowFrom(step); f != nil {
			return because(f)
		}
	}
	return nil
}

// heldBy tells apart the reasons for which a partition has not got further.
func (t *watermarkPath) heldBy(p *partition) *pb.Finding {
	between := t.between(p)
	for _, in := range append(between, p.source) {
		if f := t.obstacle(in); f != nil {
			return because(f)
		}
	}
	t.steps = append(append(t.steps, between...), p.source)
	slow := t.slowStep()
	if p.watermark() >= t.needed {
		return cmp.Or(slow, t.onItsWay(p.assigner))
	}
	if slow.GetStuck() {
		return slow
	}
	furthest := slices.MaxFunc(append(t.feeding(), p), func(a, b *partition) int { return cmp.Compare(a.watermark(), b.watermark()) })
	f := cmp.Or(t.ifPaused(p), t.ifFiltered(p, between), t.ifUnpunctuated(p), t.ifSilent(p, furthest))
	if f == nil && slow != nil {
		return slow
	}
	f = cmp.Or(f, t.ifLagging(p, furthest), t.notThere(p))
	f.Summary = fmt.Sprintf(", held by %s, %s", t.name(p), f.Summary)
	return f
}

// between lists the instances that a partition's rows pass before its assigner, the last first.
func (t *watermarkPath) between(p *partition) (passed []*Instance) {
	index := slices.Index(t.Instances[p.source.Operator], p.source)
	for operator := p.assigner.Operator - 1; operator > p.source.Operator; operator-- {
		if instances := t.Instances[operator]; t.upstream(p.source.Operator, operator) && t.upstream(operator, p.assigner.Operator) {
			passed = append(passed, instances[index%len(instances)])
		}
	}
	return passed
}

// feeding lists the partitions that the waiting instance's watermark is the least of.
func (t *watermarkPath) feeding() []*partition {
	feeds := make([]bool, len(t.Graph.Nodes))
	for operator, node := range t.Graph.Nodes {
		feeds[operator] = node.Plan.Assigner != nil && t.upstream(operator, t.steps[0].Operator)
	}
	return t.timed(func(p *partition) bool { return feeds[p.assigner.Operator] })
}
