package operatortest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/typed"
)

type count struct{ N int }

// counter emits a running count, with one of two bugs.
type counter struct {
	Bug string `setting:"bug"`
	ctx operator.Context
	n   int64
}

func (c counter) Plan(p *operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{Outputs: []operator.Output{{Stream: p.Inputs[0]}}, New: func(ctx operator.Context) (operator.Operator, error) {
		return &counter{Bug: c.Bug, ctx: ctx}, nil
	}}, nil
}

func (c *counter) Process(_ int, rows *batch.Batch) error {
	out := batch.New(batch.Schema{{Name: "n", Type: batch.Int}})
	for range rows.Len {
		c.n++
		out.Columns[0].AppendInt(c.n)
		out.Len++
	}
	if c.Bug == "batches" {
		c.n = 0
	}
	c.ctx.Emit(0, out)
	return nil
}

type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Fatal(args ...any)                 { r.failure = fmt.Sprint(args...); runtime.Goexit() }
func (r *recorder) Fatalf(format string, args ...any) { r.Fatal(fmt.Sprintf(format, args...)) }

func failureOf(t *testing.T, c Case, m mode) string {
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		run(r, c, m, new(bool))
	}()
	<-done
	return r.failure
}

func TestTheKitCatches(t *testing.T) {
	definition := operator.Definition{Type: "counter", Inputs: []string{"input"}, Settings: func() operator.Settings { return &counter{} }}
	both := Want(count{1}, count{2})
	for _, test := range []struct {
		bug     string
		last    Step
		failsIn int
		cause   string
	}{
		{"restores", both, 2, `has had:` + "\n" + `  {"n":1}` + "\n" + `  {"n":1}`},
		{"batches", both, 1, "runner_test.go:"},
		{"none", End(), 0, "after the last step"},
		{"none", WantError("broken"), 0, "wanted an error"},
		{"none", WantWatermark(At(1)), 0, "but it is none"},
	} {
		for i, m := range modes[:4] {
			failure := failureOf(t, Case{Operator: definition, Settings: "bug: " + test.bug, Steps: []Step{Row(count{}), Row(count{}), test.last}}, m)
			if fails := i >= test.failsIn && !m.condensing; fails != (failure != "") || fails && !strings.Contains(failure, test.cause) {
				t.Errorf("%s with %s: %q", test.bug, m.name, failure)
			}
		}
	}
}

// forgetful is a sum whose Merge drops what it had.
type forgetful struct{ Sum int }

func (f *forgetful) Add(n int)              { f.Sum += n }
func (f *forgetful) Merge(other *forgetful) { f.Sum = other.Sum }
func (f *forgetful) Result() int            { return f.Sum }

func TestTheKitCatchesAWrongMerge(t *testing.T) {
	c := Case{
		Operator: tidemark.Builtin("window"), Settings: "{tumbling: 5s, aggregate: {n: forgetful(n)}}",
		Extensions: []operator.Extension{typed.Aggregate[*forgetful]("forgetful", "")},
		Steps:      []Step{Row(count{1}).At(At(1)), Row(count{2}).At(At(2)), End(), Want(count{3})},
	}
	for _, m := range modes {
		// Either part may be the one that is dropped.
		failure := failureOf(t, c, m)
		if caught := strings.Contains(failure, `{"n":1}`) || strings.Contains(failure, `{"n":2}`); m.condensing && !caught || m == modes[0] && failure != "" {
			t.Errorf("with %s: %q", m.name, failure)
		}
	}
}
