package task

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/graph"
)

// impliedSlack is how many rows a source may read beyond a drift that the job
// did not ask for. It keeps sparse files, where one batch spans many windows,
// from taking turns.
const impliedSlack = 1 << 17

// pacer is an assigner's half of watermark alignment: it tells the sources how
// far its partitions have got. A nil pacer belongs to no alignment.
type pacer struct {
	task      *Task
	alignment graph.Alignment
	// told holds each live partition's watermark, to within the alignment's step.
	told  map[batch.Partition]int64
	floor int64
	begun bool
}

func newPacer(t *Task) *pacer {
	if t.node.Plan.Assigner == nil {
		return nil
	}
	for _, alignment := range t.spec.Graph.Alignments() {
		if slices.Contains(alignment.Assigners, t.spec.Self.Node) {
			return &pacer{task: t, alignment: alignment, told: map[batch.Partition]int64{}, floor: eventtime.None}
		}
	}
	return nil
}

// begin is called once all partitions are known, and the floor has a meaning.
func (p *pacer) begin() {
	if p != nil {
		p.begun = true
		p.findFloor()
	}
}

func (p *pacer) move(partition batch.Partition, watermark int64) {
	if p == nil {
		return
	}
	before, known := p.told[partition]
	if known && watermark >= before && watermark <= eventtime.Add(before, p.alignment.Step.Microseconds()) {
		return
	}
	if watermark == eventtime.End {
		delete(p.told, partition)
	} else {
		p.told[partition] = watermark
	}
	if p.begun && (before == p.floor || watermark < p.floor) {
		p.findFloor()
	}
	if watermark == eventtime.End || watermark == eventtime.None {
		return
	}
	for _, source := range p.alignment.Sources {
		if node := p.task.spec.Graph.Nodes[source]; node.ID == partition.Source {
			owner := graph.Instance{Node: source, Index: partition.Slot % node.Parallelism}
			p.task.host.Send(owner, Pace{p.task.spec.Self, p.floor, partition.Name, watermark})
		}
	}
}

func (p *pacer) findFloor() {
	floor := eventtime.End
	for _, watermark := range p.told {
		floor = min(floor, watermark)
	}
	if floor != p.floor {
		p.floor = floor
		p.sendFloor(func(graph.Instance) bool { return true })
	}
}

// repeat makes up for a floor that the network lost, which would pause a source for good.
func (p *pacer) repeat() {
	if p != nil {
		p.sendFloor(func(source graph.Instance) bool { return p.task.host.NodeOf(source) != "" })
	}
}

func (p *pacer) sendFloor(wanted func(graph.Instance) bool) {
	for _, source := range p.alignment.Sources {
		for index := range p.task.spec.Graph.Nodes[source].Parallelism {
			if to := (graph.Instance{Node: source, Index: index}); wanted(to) {
				p.task.host.Send(to, Pace{Assigner: p.task.spec.Self, Floor: p.floor})
			}
		}
	}
}

// driftLimit is a source's half of alignment, for one assigner that it feeds.
type driftLimit struct {
	assigner int
	// drift is zero if this assigner never pauses the source.
	drift, step int64
	implied     bool
	// floors has an entry for each instance of each assigner in the alignment.
	floors map[graph.Instance]int64
	floor  int64
}

type driftLimits []*driftLimit

func newDriftLimits(g *graph.Graph, source int) driftLimits {
	var all driftLimits
	for _, alignment := range g.Alignments() {
		for _, assigner := range g.Assigners(source) {
			if !slices.Contains(alignment.Assigners, assigner) {
				continue
			}
			b := &driftLimit{assigner: assigner, step: alignment.Step.Microseconds(), floors: map[graph.Instance]int64{}, floor: eventtime.None}
			for _, limit := range alignment.Limits {
				if limit.Source == source && limit.Assigner == assigner {
					b.drift, b.implied = limit.Drift.Microseconds(), limit.Implied
				}
			}
			for _, instance := range g.Instances() {
				if slices.Contains(alignment.Assigners, instance.Node) {
					b.floors[instance] = eventtime.None
				}
			}
			all = append(all, b)
		}
	}
	return all
}

// update takes an assigner's news. The partition is nil if the news names none.
func (all driftLimits) update(pace Pace, p *partition) {
	for i, b := range all {
		if before, aligned := b.floors[pace.Assigner]; aligned && before != pace.Floor {
			b.floors[pace.Assigner], b.floor = pace.Floor, eventtime.End
			for _, floor := range b.floors {
				b.floor = min(b.floor, floor)
			}
		}
		if p != nil && b.assigner == pace.Assigner.Node {
			p.watermarks[i] = max(p.watermarks[i], pace.Watermark)
		}
	}
}

// ahead reports whether a partition is beyond a drift that the job asked for, or
// one that is implied. One that is among the slowest for any assigner is neither.
func (all driftLimits) ahead(p *partition) (asked, implied bool) {
	for i, b := range all {
		switch watermark := p.watermarks[i]; {
		case watermark <= eventtime.Add(b.floor, b.step):
			return false, false
		case b.drift > 0 && watermark > eventtime.Add(b.floor, b.drift):
			asked, implied = asked || !b.implied, implied || b.implied
		}
	}
	return asked, implied
}
