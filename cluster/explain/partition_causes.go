package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/proto/pb"
)

// Each of these returns nil unless its cause is why a partition holds a watermark
// back. Their summaries follow the partition's name and a comma.

// leastLag is the event time by which partitions that keep pace may still differ.
const leastLag = 2 * time.Second

func (t *watermarkPath) ifPaused(p *partition) *pb.Finding {
	if !p.GetPaused() {
		return nil
	}
	return t.aligned(p)
}

func (t *watermarkPath) ifFiltered(p *partition, between []*Instance) *pb.Finding {
	unheard := p.clock.QuietNanos == nil || time.Duration(p.clock.GetQuietNanos()) > p.silence()+stuckAfter
	if p.GetRows() == 0 || !unheard {
		return nil
	}
	for _, in := range slices.Backward(append(between, p.source)) {
		if counts := t.Status.GetOperators()[in.Operator]; counts.GetFiltered()+counts.GetSkipped() > 0 {
			f := t.blame(AllFiltered, in)
			f.Partition, f.Stuck = quoted(p.GetName()), true
			f.Summary = fmt.Sprintf("whose rows are all being dropped by %s before they reach %s.", f.Culprit, t.id(p.assigner.Operator))
			f.Remedy = t.say(in.Operator, advice.FilterLater, t.id(p.assigner.Operator))
			if counts.GetFiltered() == 0 {
				f.Remedy = t.say(in.Operator, advice.ReadErrors)
			}
			return f
		}
	}
	return nil
}

func (t *watermarkPath) ifUnpunctuated(p *partition) *pb.Finding {
	when, highest := p.assigner.GetWhen(), p.clock.GetHighest()
	if when == "" && !p.assigner.GetCustomStrategy() || !isTime(highest) {
		return nil
	}
	// Until the rows themselves have got there, only a watermark that never began is a sign.
	arrived := highest-p.assigner.GetDelay() >= t.needed
	if !arrived && isTime(p.watermark()) {
		return nil
	}
	f := t.blame(NoPunctuation, p.assigner)
	f.Partition, f.Stuck = quoted(p.GetName()), arrived || p.silent()
	f.Summary = fmt.Sprintf("whose rows have reached %s with no punctuation to move it: no row that late has satisfied %s.", moment(highest), when)
	f.Remedy = fmt.Sprintf("Check `when` on %s, and that every partition sends such rows, or use strategy: bounded.", f.Culprit)
	if when == "" {
		f.Summary = fmt.Sprintf("whose rows have reached %s, but %s has given no watermark that late.", moment(highest), f.Culprit)
		f.Remedy = t.say(p.assigner.Operator, advice.CheckFollows)
	}
	return f
}

// ifSilent leaves out a stream that is silent as a whole, which idle_after would not move.
func (t *watermarkPath) ifSilent(p, furthest *partition) *pb.Finding {
	// A job can fill its memory before a silence has lasted long.
	silent := p.silent() || t.overLimit && p.silence() > 0 && p.watermark() < furthest.watermark()
	passed := furthest.watermark() >= t.needed
	if !silent || p.clock.GetIdle() || p.clock.GetMoving() {
		return nil
	}
	if !passed && !slices.ContainsFunc(t.feeding(), func(other *partition) bool { return !other.silent() && other != p }) {
		return nil
	}
	f, assigner := t.blamePartition(SilentPartition, p), p.assigner.Operator
	f.Summary, f.Remedy, f.Stuck = "silent for "+lasting(p.silence()), t.say(assigner, advice.SetIdleAfterOn)+".", passed || p.silence() >= stuckAfter
	if !isTime(p.watermark()) && p.GetRows() == 0 {
		f.Summary = "which has sent no row and has been " + f.Summary
	}
	f.Summary += "."
	others := slices.DeleteFunc(t.feeding(), func(other *partition) bool {
		return other == p || other.state() != partitionSilent || other.watermark() >= t.needed
	})
	if len(others) > 0 {
		f.Summary += fmt.Sprintf(" It would be held by %s as well.", counted(len(others), "more silent partition"))
	}
	if after := t.node(p.assigner).Plan.Assigner.IdleAfter; after > 0 {
		f.Remedy = fmt.Sprintf("It will be left out once it has been silent for %s; to wait less, %s.", eventtime.FormatDuration(after), t.say(assigner, advice.LowerIdleAfterOn))
		f.Stuck = f.Stuck && after-p.silence() > time.Minute
	}
	return f
}

func (t *watermarkPath) ifLagging(p, furthest *partition) *pb.Finding {
	if furthest.watermark() < t.needed || eventtime.Add(p.watermark(), leastLag.Microseconds()) > furthest.watermark() {
		return nil
	}
	f := t.blamePartition(LaggingPartition, p)
	f.Summary = fmt.Sprintf("which is being read but has no watermark yet, while %s is at %s.", t.name(furthest), moment(furthest.watermark()))
	if isTime(p.watermark()) {
		f.Summary = fmt.Sprintf("which is being read but lags %s behind %s.", span(furthest.watermark()-p.watermark()), t.name(furthest))
	}
	f.Remedy = fmt.Sprintf("Let it catch up, or check its producer and that one's clock. Meanwhile, %s keeps the others from piling up state.", t.say(furthest.assigner.Operator, advice.MaxDriftOn))
	return f
}

func (t *watermarkPath) notThere(p *partition) *pb.Finding {
	f, delay := t.blamePartition(NotThereYet, p), p.assigner.GetDelay()
	f.Summary = fmt.Sprintf("which has not got there: that takes a row at %s or later", moment(t.needed+delay))
	if p.clock.GetMoving() {
		f.Summary = fmt.Sprintf("which follows the wall clock and gets there in %s.", span(t.needed-max(p.watermark(), eventtime.Earliest)))
		return f
	}
	if delay > 0 {
		f.Summary += ", given the delay of " + span(delay)
	}
	f.Summary += "."
	if p.clock.GetDoubting() {
		f.Summary += " Its latest row is too far ahead to move the watermark until the next one bears it out."
	}
	if p.silent() {
		f.Summary += fmt.Sprintf(" Nothing has come for %s.", lasting(p.silence()))
		f.Remedy = t.say(p.assigner.Operator, advice.MoveEventTime)
		f.Stuck = p.silence() >= stuckAfter
	}
	return f
}
