package typed_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	. "github.com/tidemark/tidemark/operatortest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

func TestAMapKeyOfZeroHasNoSign(t *testing.T) {
	Run(t, Case{Operator: define(func(b *typed.Builder, say sayer) {
		table := typed.NewMap[float64, int](b, "map")
		typed.Handle(b, "input", func(c *typed.Context, e event) error {
			for key := range table.All(c) {
				say(c, "%v", key)
			}
			table.Set(c, math.Copysign(0, -1), e.N)
			return nil
		})
	}), Steps: []Step{row("a", 1, 0), row("a", 2, 0), said("0")}})
}

func TestARestoreRefusesStateThatIsNoLongerDeclared(t *testing.T) {
	nothing := func(*typed.Builder) rowHandler { return func(*typed.Context, reading) {} }
	for _, workload := range workloads {
		start := func(declare func(*typed.Builder) rowHandler) *harness.Harness {
			return harness.Start(t, planOf(t, keyedBy(declare)), operator.Instance{})
		}
		h := start(workload.declare)
		must(t, h.Operator.Process(0, addEvent(nil, "key", 1, 0)))
		must(t, h.Advance(1))
		if err := start(nothing).TryRestore(h.Snapshot()); err == nil || !strings.Contains(err.Error(), "no longer declares") {
			t.Errorf("%s: got %v", workload.name, err)
		}
		if workload.name == "timer" || workload.name == "expiring" {
			must(t, h.Advance(eventtime.End))
			must(t, start(nothing).TryRestore(h.Snapshot()))
		}
	}
}
