package window

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestSavedStateLevelsOffOnEverNewKeys(t *testing.T) {
	for name, s := range map[string]settings{
		"tumbling":   {Settings: tumbling(10 * time.Second)},
		"sliding":    {Settings: sliding(10*time.Second, 2*time.Second)},
		"cumulating": {Settings: shape.Settings{Cumulating: &shape.Cumulating{Size: 10 * time.Second, Step: 2 * time.Second}}},
		"session":    {Session: new(10 * time.Second)},
	} {
		for _, s.AllowedLateness = range []time.Duration{0, 5 * time.Second} {
			s.Key = []string{"key"}
			h := harness.Start(t, plan(t, s, false), operator.Instance{})
			var now int64
			savedAt := func(seconds int64) (rows int) {
				for ; now < seconds*second; now += second {
					row := event{key: strconv.FormatInt(now, 10), at: now, mark: eventtime.None}
					if err := errors.Join(h.Operator.Process(0, batchOf([]event{row})), h.Advance(now)); err != nil {
						t.Fatal(err)
					}
				}
				for _, table := range h.Snapshot() {
					rows += table.Rows.Len
				}
				for _, table := range h.Saved.GetTables() {
					for _, run := range table.GetRuns() {
						for _, file := range run.GetFiles() {
							rows += int(file.GetRows())
						}
					}
				}
				return rows
			}
			if soon, later := savedAt(100), savedAt(1000); soon < 10 || later != soon {
				t.Errorf("%s with a lateness of %s saves %d rows after 100 s and %d after 1000 s", name, s.AllowedLateness, soon, later)
			}
		}
	}
}
