package lateness

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// Output is the side output for the late rows of an input.
func Output(name string, input operator.Stream, bounded bool) operator.Output {
	return operator.Output{Name: name, Stream: operator.Stream{Schema: input.Schema, Timed: true, Windowed: input.Windowed, Bounded: bounded}}
}

// Allowance is embedded in the settings of an operator that can wait longer than the watermark.
type Allowance struct {
	AllowedLateness time.Duration `setting:"allowed_lateness" doc:"How far behind the watermark a row may be and still count. Results that wait for the watermark wait this much longer."`
}

// Grace checks the setting, records it in the plan and returns it in microseconds.
func (a Allowance) Grace(plan *operator.Plan) (int64, error) {
	if a.AllowedLateness < 0 {
		return 0, operator.At("allowed_lateness").Errorf("a row cannot be late by less than nothing; give a length of time such as 1m, or remove allowed_lateness")
	}
	plan.Shape["allowed_lateness"] = eventtime.FormatDuration(a.AllowedLateness)
	return a.AllowedLateness.Microseconds(), nil
}
