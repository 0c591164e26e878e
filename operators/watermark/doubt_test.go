package watermark

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// day is in seconds, and now is the harness's wall clock.
const day, now = 86400, 1_800_000_000

// highestSeen is a strategy that would remember a wrong time, if it were shown one.
type highestSeen struct{ highest int64 }

func (h *highestSeen) OnEvent(rows *batch.Batch, row int) (int64, error) {
	h.highest = max(h.highest, rows.Times[row])
	return h.highest, nil
}

func (h *highestSeen) OnPeriodic(time.Time) int64 { return h.highest }

func (h *highestSeen) Save() ([]byte, error) { return binary.AppendVarint(nil, h.highest), nil }

func (h *highestSeen) Load(saved []byte) error {
	h.highest, _ = binary.Varint(saved)
	return nil
}

func startWithStrategy(t *testing.T, s settings) *rig {
	p, err := plan(s)
	if err != nil {
		t.Fatal(err)
	}
	r := *start(t, s).Operator.(*assigner).rules
	r.generators = &Generators{New: func() Generator { return &highestSeen{} }}
	p.New = func(ctx operator.Context) (operator.Operator, error) { return newAssigner(ctx, &r) }
	made := &rig{Harness: harness.Start(t, p, operator.Instance{}), t: t, partitions: []string{"a"}}
	made.open()
	return made
}

func TestOneWrongClockLosesNothing(t *testing.T) {
	bounded := settings{Emit: perRecord, Delay: 2 * time.Second}
	punctuating := settings{Strategy: operator.Choice{Name: punctuated, Decode: func(any) error { return nil }}, When: "n > 0", Delay: 2 * time.Second}
	starts := map[string]func(*testing.T) *rig{
		"bounded":    func(t *testing.T) *rig { return start(t, bounded, "a") },
		"punctuated": func(t *testing.T) *rig { return start(t, punctuating, "a") },
		"strategy":   func(t *testing.T) *rig { return startWithStrategy(t, bounded) },
	}
	for name, c := range map[string]struct {
		times     []int
		rows      string
		watermark int64
		warned    string
	}{
		"a lone row":               {[]int{1, 2, 90000, 3, 4}, "1 2 90000 3 4", 2, "a:3 has the time 1970-01-02T01:00:00Z"},
		"a device among others":    {[]int{1, 90000, 2, 90001, 3}, "1 90000 2 90001 3", 1, "a:4"},
		"a real gap":               {[]int{1, 90000, 89000, 3}, "1 90000 89000 3<89998", 89998, ""},
		"just within the limit":    {[]int{1, day + 3, 2}, "1 86403 2<86401", day + 1, ""},
		"just past the limit":      {[]int{1, day + 4, 1}, "1 86404 1", -1, "a:2"},
		"only just borne out":      {[]int{1, day + 4, 2}, "1 86404 2", day + 2, ""},
		"a row for each week":      {[]int{1, 7 * day, 14 * day}, "1 604800 1209600", 7*day - 2, ""},
		"two wrong clocks":         {[]int{1, 9 * day, 5 * day, 2}, "1 777600 432000 2", 0, "a:3"},
		"a first row of tomorrow":  {[]int{now + day + 3, 5}, "1800086403 5", 3, "a:1"},
		"a first row of this hour": {[]int{now + 60, 5}, "1800000060 5<1800000058", now + 58, ""},
	} {
		for strategy, start := range starts {
			for cut := range len(c.times) + 1 {
				t.Run(fmt.Sprintf("%s/%s/restart after %d", name, strategy, cut), func(t *testing.T) {
					r := start(t)
					r.send("a", c.times[:cut]...)
					r.restart()
					r.send("a", c.times[cut:]...)
					r.wantRows(c.rows)
					r.wantSent(c.watermark, eventtime.Active)
					if warning := r.Warnings["clock"]; !strings.Contains(warning, c.warned) || c.warned == "" && warning != "" {
						t.Errorf("the warning is %q", warning)
					}
				})
			}
		}
	}
}

func TestAnIdlePartitionsLastRowIsBelieved(t *testing.T) {
	r := start(t, settings{Emit: perRecord, IdleAfter: new(time.Second)}, "a")
	r.send("a", 1, 90000)
	r.wantSent(1, eventtime.Active)
	r.notice(operator.Silent, "a", time.Second)
	r.wantSent(90000, eventtime.Idle)
	if len(r.Warnings) > 0 {
		t.Errorf("a gap drew the warnings %v", r.Warnings)
	}
}

func TestALastRowInTheFutureIsNamed(t *testing.T) {
	r := start(t, settings{}, "a")
	r.send("a", now, now+2*day)
	if r.notice(operator.Ended, "a", 0); !strings.Contains(r.Warnings["clock"], "a:2") {
		t.Errorf("the warnings are %v", r.Warnings)
	}
}

func TestMaxJumpStillSetsAWrongRowAside(t *testing.T) {
	r := start(t, settings{Emit: perRecord, MaxJump: new(time.Hour)}, "a")
	r.send("a", 1, 2, 90000, 3, 200000, 200001, 200002)
	r.wantRows("1 2 3 200000 200001 200002")
	r.wantSent(200002, eventtime.Active)
	if bad := r.Lines(errorsOutput); len(bad) != 1 || len(r.Warnings) > 0 {
		t.Errorf("set aside %v, with the warnings %v", bad, r.Warnings)
	}
}
