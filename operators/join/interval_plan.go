package join

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
)

// longestReach keeps the width of an interval within a time.Duration.
const longestReach = 100 * 365 * 24 * time.Hour

type intervalSettings struct {
	Pairing
	Between []time.Duration `setting:"between,required" doc:"The least and the most by which the right row's time may exceed the left row's, such as [-2s, 5s]. Both ends count."`
	lateness.Allowance
}

func (s *intervalSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if len(s.Between) != 2 {
		return nil, operator.At("between").Errorf("between takes two durations, not %d; write the least and the most for right time minus left time, such as [0s, 5m]", len(s.Between))
	}
	for i, bound := range s.Between {
		if bound.Abs() > longestReach {
			return nil, operator.At("between", strconv.Itoa(i)).Errorf("%s is more than a century; use a shorter time, or a lookup for rows that never expire", eventtime.FormatDuration(bound))
		}
	}
	lower, upper := s.Between[0], s.Between[1]
	lowerText, upperText := eventtime.FormatDuration(lower), eventtime.FormatDuration(upper)
	if lower > upper {
		return nil, operator.At("between").Errorf("%s is above %s, so no rows could match; write [%[2]s, %[1]s]", lowerText, upperText)
	}
	plan, r, err := s.plan(p, nil)
	if err != nil {
		return nil, err
	}
	grace, err := s.Grace(plan)
	if err != nil {
		return nil, err
	}
	plan.Span, plan.Shape["between"] = max(upper, 0)-min(lower, 0), fmt.Sprintf("[%s, %s]", lowerText, upperText)
	// Every result then has the time of one of its rows.
	plan.Outputs[mainOutput].Windowed = lower == 0 && upper == 0 && p.Inputs[left].Windowed && p.Inputs[right].Windowed
	plan.Adapt["between"] = func(saved string) (string, bool) { return adaptBetween(saved, lower, upper) }
	plan.Holding.Reach = func(at int64) int64 { return at + max(upper, -lower, 0).Microseconds() }
	if r.where != nil && (r.tracksMatches(left) || r.tracksMatches(right)) {
		// The state says which rows have matched, and that decides which are still to go out.
		plan.Shape["where"] = r.where.String()
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		return newIntervalJoin(ctx, r, reachOf(lower, upper), grace)
	}
	return plan, nil
}

// reach is where a row's partners are, from its own time.
type reach struct{ from, to int64 }

func reachOf(lower, upper time.Duration) [2]reach {
	return [2]reach{{lower.Microseconds(), upper.Microseconds()}, {-upper.Microseconds(), -lower.Microseconds()}}
}

// tracksMatches reports whether a side's results depend on which of its rows have matched.
func (r rules) tracksMatches(side int) bool { return r.inputs[side].outer || r.semi && side == left }

// lag is how far before its own time a row may give a result, as a negative number or zero.
func (r rules) lag(reaches [2]reach) (lag int64) {
	if r.semi {
		return min(reaches[right].from, 0)
	}
	for side, in := range r.inputs {
		if in.outer {
			lag = min(lag, reaches[side].to)
		}
	}
	return lag
}

// parseBetween reads the setting as Plan.Shape has it.
func parseBetween(text string) (lower, upper time.Duration, ok bool) {
	lowerText, upperText, _ := strings.Cut(strings.Trim(text, "[]"), ", ")
	lower, lowerErr := eventtime.ParseDuration(lowerText)
	upper, upperErr := eventtime.ParseDuration(upperText)
	return lower, upper, lowerErr == nil && upperErr == nil
}

func adaptBetween(saved string, lower, upper time.Duration) (outcome string, allowed bool) {
	oldLower, oldUpper, ok := parseBetween(saved)
	if !ok {
		return "", false
	}
	outcome = "rows that arrive from now on pair by the new interval, with held rows too; results already given stand"
	if lower < oldLower || upper > oldUpper {
		outcome += "; rows that " + saved + " has let go do not come back, and two rows that are both held already are not paired anew, so for a while a row can miss a partner that only the new interval reaches"
	}
	if lower > oldLower || upper < oldUpper {
		outcome += "; held rows that can no longer match go at once, and an unmatched one gets no time behind the watermark already passed on"
	}
	return outcome, true
}

// promisedTable has one row for as long as a watermark passed on under an earlier between is ahead of the join's own.
const promisedTable = "promised"

// restorePromised returns that watermark, or eventtime.None. Readers may have had it from any instance.
func (j *intervalJoin) restorePromised() int64 {
	promised := eventtime.None
	for _, part := range j.ctx.Restored(promisedTable) {
		promised = max(promised, part.Columns[0].Ints[0])
	}
	if lower, upper, ok := parseBetween(j.store.Restore.Shape()["between"]); ok && reachOf(lower, upper) != j.reach {
		for old := range j.store.Restore.Predecessors() {
			promised = max(promised, min(eventtime.Add(old.GetWatermark(), j.lag(reachOf(lower, upper))-j.grace), eventtime.Latest))
		}
	}
	return promised
}

func (j *intervalJoin) savePromised() operator.Table {
	rows := batch.New(batch.Schema{{Type: batch.Timestamp}})
	if j.promised > j.passed() {
		rows.Columns[0].AppendInt(j.promised)
		rows.Len++
	}
	return operator.Table{Name: promisedTable, Rows: rows}
}
