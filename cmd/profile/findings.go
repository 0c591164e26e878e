package profile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
)

const (
	// oddFactor is how many times its usual size something must be to be worth a mention.
	oddFactor = 30
	// longSilence is by the wall clock.
	longSilence = 5 * time.Second
)

// findings gives what an operator would have warned of in a run.
func (s *stage) findings() []Finding {
	var found []Finding
	if s.skipped > 0 {
		found = append(found, Finding{"skipped", s.node.ID, fmt.Sprintf("%s went to %s, such as %s", rowCount(s.skipped), s.Subject().Say(advice.ErrorsOutput), s.firstSkipped)})
	}
	// An assigner's warnings would be about a delay that the job does not have.
	if s.timeline == nil || !s.timeline.probed {
		for _, topic := range slices.Sorted(maps.Keys(s.warnings)) {
			if message := s.warnings[topic]; message != "" {
				found = append(found, Finding{"warning", s.node.ID, message})
			}
		}
	}
	return found
}

func (t *timeline) say(text advice.Text) string { return t.assigner.Subject().Say(text) }

// check looks for one kind of oddity in a partition. It returns no message if there is none.
type check func(c *clock) (gravity int64, message string)

// findings tells each kind once, of the partition where it is gravest, however many have it.
func (t *timeline) findings(w Watermark) []Finding {
	var found []Finding
	for _, kind := range []struct {
		name string
		check
	}{
		{"unit", t.misreadUnit}, {"future", t.inTheFuture}, {"reversed", newestFirst}, {"outlier", t.leap},
		{"empty", t.empty}, {"silence", t.silence}, {"gap", t.gap}, {"punctuation", t.unpunctuated},
	} {
		var worst string
		var most, others int64 = -1, -1
		for _, c := range t.clocks {
			if gravity, message := kind.check(c); message != "" {
				if others++; gravity > most {
					most, worst = gravity, message
				}
			}
		}
		if others > 0 {
			worst += fmt.Sprintf(" (%s of %s partitions are like this)", humanize.Comma(others+1), humanize.Comma(int64(len(t.clocks))))
		}
		if worst != "" {
			found = append(found, Finding{kind.name, w.ID, worst})
		}
	}
	if w.MaxLag >= second && w.MaxLag > oddFactor*w.P99Lag {
		s := w.Stragglers[0]
		found = append(found, Finding{"straggler", w.ID, fmt.Sprintf(
			"%s:%d is %s behind, though 99%% of the rows that are out of order are within %s; rather than wait for such rows, %s",
			s.Partition, s.Line, s.Lag.Rough(), w.P99Lag.Rough(), t.say(advice.ReadLateRows))})
	}
	if message := t.skew(w); message != "" {
		found = append(found, Finding{"skew", w.ID, message})
	}
	return found
}

func (t *timeline) misreadUnit(c *clock) (int64, string) {
	for i, scale := range [...]struct {
		factor  int64
		mistake string
	}{{1e3, "seconds read as milliseconds, or milliseconds as microseconds"}, {1e6, "seconds read as microseconds, or milliseconds as nanoseconds"}} {
		// Times that count up from zero pass through these ranges too.
		if m := c.misread[i]; m.rows > 0 && (c.likely > 0 || 10*m.rows >= 9*c.rows) {
			remedy := t.say(advice.CorrectUnit)
			if c.likely > 0 {
				remedy = "the other rows look right, so the input mixes units; " + t.say(advice.ConvertUnits)
			}
			return m.rows, fmt.Sprintf("%s:%d is at %s, which would be %s but for %s (%s); %s",
				c.Name, m.line, Time(m.time), Time(m.time*scale.factor), scale.mistake, rowCount(m.rows), remedy)
		}
	}
	return 0, ""
}

func (t *timeline) inTheFuture(c *clock) (int64, string) {
	if c.rows == 0 {
		return 0, ""
	}
	latest := c.times.highest
	if c.refuted > 0 {
		latest = max(latest, c.worst.to)
	}
	ahead := Span(latest - time.Now().UnixMicro())
	if ahead < 10*minute {
		return 0, ""
	}
	return int64(ahead), fmt.Sprintf("%s reaches %s, which is %s in the future; check its unit and time zone, or %s",
		c.Name, Time(latest), ahead.Rough(), t.say(advice.SetMaxFuture))
}

func newestFirst(c *clock) (int64, string) {
	if ascents := c.times.steps; c.descents < 4 || 10*c.descents < 9*(c.rows-1) || 10*ascents > c.rows {
		return 0, ""
	}
	return c.rows, c.Name + " has its newest rows first, so only a delay as long as all of it keeps them; sort it oldest first"
}

// leap finds a lone row far ahead of those around it.
func (t *timeline) leap(c *clock) (int64, string) {
	leap, usual := c.leap, oddFactor*c.times.usual()
	if c.times.steps == 0 && c.outOfOrder > 1 {
		leap, usual = step{c.runnerUp, c.times.first, c.times.firstLine}, Span(c.runnerUp-c.lowest)
	} else if c.times.steps == 1 && c.runnerUp != eventtime.None {
		usual = Span(c.runnerUp - c.lowest)
	}
	remedy := t.say(advice.UseMaxJump)
	if t.probe.MaxJump {
		remedy = "lower max_jump to set such rows aside"
	}
	switch {
	// A row that moves the watermark makes others late, so it is graver than any that does not.
	case leap.length() >= shortestLeap && leap.length() > max(usual, 2*c.calmLag):
		return int64(forever + leap.length()), fmt.Sprintf("%s:%d jumps to %s, %s ahead of the rows around it, and takes the watermark along; if its clock was wrong, %s",
			c.Name, leap.line, Time(leap.to), leap.length().Rough(), remedy)
	case c.refuted > 0:
		return int64(c.worst.length()), fmt.Sprintf("%s:%d is at %s, %s ahead of the next row, so it counts at that time but moves no watermark (%s like this); if its clock was wrong, %s",
			c.Name, c.worst.line, Time(c.worst.to), c.worst.length().Rough(), rowCount(c.refuted), remedy)
	}
	return 0, ""
}

func (t *timeline) empty(c *clock) (int64, string) {
	switch {
	case c.rows > 0:
		return 0, ""
	case c.silence > 0 && !t.probe.Idles:
		return 0, fmt.Sprintf("no row of %s got here, and until one does no window fires; %s", c.Name, t.say(advice.SetIdleAfter))
	}
	return 0, fmt.Sprintf("no row of %s got here", c.Name)
}

func (t *timeline) silence(c *clock) (int64, string) {
	if c.rows == 0 || c.silence < longSilence {
		return 0, ""
	}
	message := fmt.Sprintf("%s had nothing to read for %s", c.Name, SpanOf(c.silence).Rough())
	if !t.probe.Idles {
		message += ", and windows wait for as long as that lasts; " + t.say(advice.SetAnyIdling)
	}
	return int64(c.silence), message
}

func (t *timeline) gap(c *clock) (int64, string) {
	longest := c.times.longest
	if longest == c.leap || c.times.steps < 3 || longest.length() < second || longest.length() <= oddFactor*c.times.usual() {
		return 0, ""
	}
	return int64(longest.length()), fmt.Sprintf("%s is silent for %s after %s, though it usually moves on every %s; on a live stream results would wait that out, unless %s is set",
		c.Name, longest.length().Rough(), Time(longest.from), c.times.usual().Rough(), t.say(advice.AnyIdling))
}

func (t *timeline) unpunctuated(c *clock) (int64, string) {
	if c.rows == 0 || c.beats.highest != eventtime.None {
		return 0, ""
	}
	return c.rows, fmt.Sprintf("no row of %s satisfies when, so no window fires before it ends; check the condition", c.Name)
}

// skew compares the partitions furthest ahead and behind.
func (t *timeline) skew(w Watermark) string {
	clocks := slices.DeleteFunc(slices.Clone(t.clocks), func(c *clock) bool { return c.rows == 0 })
	if w.Skew < minute || w.Skew <= oddFactor*w.Step {
		return ""
	}
	byHighest := func(a, b *clock) int { return cmp.Compare(a.times.highest, b.times.highest) }
	back, front := slices.MinFunc(clocks, byHighest), slices.MaxFunc(clocks, byHighest)
	message := fmt.Sprintf("%s is %s behind %s; that makes no row late, but on a live stream results wait for the slowest partition, and %s bounds the state that piles up",
		back.Name, w.Skew.Rough(), front.Name, t.say(advice.MaxDrift))
	offset := (w.Skew + hour/2) / hour * hour
	near := func(s Span) bool { return max(s-offset, offset-s) <= minute }
	if offset > 0 && offset <= 14*hour && near(w.Skew) && near(Span(front.lowest-back.lowest)) {
		message += fmt.Sprintf("; they start %s apart too, so check their time zones", offset)
	}
	return message
}

func rowCount(rows int64) string {
	if rows == 1 {
		return "1 row"
	}
	return humanize.Comma(rows) + " rows"
}
