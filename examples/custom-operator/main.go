// This is tidemark with three additions: an operator, a watermark strategy and an aggregate.
package main

import (
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/typed"
)

var (
	risingOperator   = typed.Operator("rising", "Alerts when a sensor's temperature keeps rising.", Rising{For: 10 * time.Second})
	learningStrategy = typed.Strategy("learning", "Waits as long as the worst straggler so far needed.", Learning{AtMost: time.Minute})
	spreadAggregate  = typed.Aggregate[*Spread]("spread", "The distance from the lowest value to the highest.")
)

func main() { tidemark.Main(risingOperator, learningStrategy, spreadAggregate) }

// Reading is the columns that the operator uses.
type Reading struct {
	Sensor  string
	Celsius float64
}

// Alert is the operator's output.
type Alert struct {
	Sensor   string
	Since    time.Time
	From, To float64
}

// Rising holds the operator's settings.
type Rising struct {
	For time.Duration `setting:"for" doc:"How long a temperature must keep rising."`
}

// Build is called for each instance. What it declares is checkpointed and rescaled.
func (s Rising) Build(b *typed.Builder) error {
	if s.For <= 0 {
		return operator.At("for").Errorf("a rise takes time; give a duration such as 10s")
	}
	b.InEventTimeOrder()
	alerts := typed.NewOutput[Alert](b, "")
	last := typed.NewValue[float64](b, "last", typed.ExpireAfter(24*time.Hour))
	rise := typed.NewValue[Alert](b, "rise")

	due := typed.NewTimer(b, "due", func(c *typed.Context) error {
		// If the input ended first, nobody knows whether the rise went on.
		if alert, rising := rise.Get(c); rising && !c.Ended() {
			alerts.Emit(c, alert)
		}
		rise.Clear(c)
		return nil
	})

	typed.Handle(b, "input", func(c *typed.Context, r Reading) error {
		previous, seen := last.Get(c)
		last.Set(c, r.Celsius)
		if !seen || r.Celsius <= previous {
			rise.Clear(c)
			due.Clear(c)
			return nil
		}
		alert, rising := rise.Get(c)
		if !rising {
			alert = Alert{Sensor: r.Sensor, Since: c.Time(), From: previous}
			due.Set(c, c.Time().Add(s.For))
		}
		alert.To = r.Celsius
		rise.Set(c, alert)
		return nil
	}).KeyBy("sensor")
	return nil
}

// Learning holds the strategy's settings.
type Learning struct {
	AtMost time.Duration `setting:"at_most" doc:"The longest that it learns to wait."`
}

// Disorder is what the strategy knows of one partition.
type Disorder struct {
	Highest time.Time
	Worst   time.Duration
}

// OnEvent goes by the rows alone, so every run has the same late rows.
func (s Learning) OnEvent(d *Disorder, _ struct{}, at time.Time) time.Time {
	if at.After(d.Highest) {
		d.Highest = at
	}
	d.Worst = min(max(d.Worst, d.Highest.Sub(at)), s.AtMost)
	return d.Highest.Add(-d.Worst)
}

// Spread is the aggregate's state.
type Spread struct {
	Seen            bool
	Lowest, Highest float64
}

// Add takes in one value.
func (s *Spread) Add(value float64) { s.Merge(&Spread{true, value, value}) }

// Merge takes in another part of the window.
func (s *Spread) Merge(other *Spread) {
	if !s.Seen {
		*s = *other
	}
	s.Lowest, s.Highest = min(s.Lowest, other.Lowest), max(s.Highest, other.Highest)
}

// Result is the aggregate's value.
func (s *Spread) Result() float64 { return s.Highest - s.Lowest }
