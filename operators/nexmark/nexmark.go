// Package nexmark generates the online auction of the Nexmark benchmark.
package nexmark

import (
	"math"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/timetext"
	"github.com/tidemark/tidemark/operator"
)

const (
	maxPartitions = 4096
	// minRate keeps the pause after the rarest row of the most partitions within a time.Duration.
	minRate = 0.001
)

// Definitions returns nexmark-source.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "nexmark-source",
		Summary:  "Makes up the people, auctions or bids of the Nexmark benchmark, the same ones every time.",
		Settings: func() operator.Settings { return defaults() },
	}}
}

type settings struct {
	Stream     string        `setting:"stream,required" oneof:"people auctions bids" doc:"Which of the three kinds of event to give."`
	Events     *int64        `setting:"events" doc:"How many events there are, of all three kinds together; endless by default."`
	Rate       *float64      `setting:"rate" doc:"Events per second, of all kinds and partitions together; one for each step by default, or unlimited if events is set."`
	Partitions int           `setting:"partitions" doc:"How many partitions take turns with the rows; 1 by default."`
	Start      string        `setting:"start" doc:"The event time of the first event; 2026-01-01T00:00:00Z by default."`
	Step       time.Duration `setting:"step" doc:"The event time from one event to the next; 100us by default."`
	Disorder   time.Duration `setting:"disorder" doc:"The most by which an event's time lags at random; 0 by default."`
	Seed       int64         `setting:"seed" doc:"Chooses the random values; 0 by default."`
}

func defaults() *settings {
	return &settings{Partitions: 1, Start: "2026-01-01T00:00:00Z", Step: 100 * time.Microsecond}
}

func (s *settings) Plan(*operator.Planner) (*operator.Plan, error) {
	start, err := timetext.Parse(s.Start)
	m := market{start: start, step: s.Step.Microseconds(), disorder: s.Disorder.Microseconds(), seed: scramble(uint64(s.Seed))}
	switch {
	case err != nil:
		return nil, operator.At("start").Errorf("%q is not a time; write one such as 2026-01-01T00:00:00Z", s.Start)
	case m.step < 1 || s.Step%time.Microsecond != 0:
		return nil, operator.At("step").Errorf("a step of %v does not fit timestamps; use a whole number of microseconds, 1us or more", s.Step)
	case s.Disorder < 0 || start-m.disorder < eventtime.Earliest:
		return nil, operator.At("disorder").Errorf("disorder is negative or reaches before the year 1; use 0s or more, with a later start")
	case s.Partitions < 1 || s.Partitions > maxPartitions:
		return nil, operator.At("partitions").Errorf("there cannot be %d partitions; use from 1 to %d", s.Partitions, maxPartitions)
	case s.Rate != nil && (!(*s.Rate >= minRate) || math.IsInf(*s.Rate, 0)):
		return nil, operator.At("rate").Errorf("%v is not a usable rate; give %v or more events per second, or leave it out", *s.Rate, minRate)
	case s.Events != nil && *s.Events < 0:
		return nil, operator.At("events").Errorf("events cannot be negative; give a count, or leave it out for no end")
	case s.Events != nil && *s.Events > m.capacity():
		return nil, operator.At("events").Errorf("the last auctions would end after the year 9999; use fewer events or a smaller step")
	}
	g := &generator{market: m, stream: streams[s.Stream], partitions: int64(s.Partitions), bounded: s.Events != nil}
	events, rate := m.capacity(), s.Rate
	if g.bounded {
		events = *s.Events
	} else if rate == nil {
		rate = new(max(minRate, 1/s.Step.Seconds()))
	}
	g.rows = g.stream.rowsBefore(events)
	if rate != nil {
		g.rate = new(*rate / round * float64(g.stream.share) / float64(s.Partitions))
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: g.stream.schema, Partitioned: true, Bounded: g.bounded}}},
		Source:  &operator.SourcePlan{Source: g, Replayable: true, Stored: true},
		Shape:   map[string]string{"stream": s.Stream, "partitions": strconv.Itoa(s.Partitions)},
	}, nil
}
