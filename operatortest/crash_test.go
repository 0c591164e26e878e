package operatortest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

var counts = batch.Schema{{Name: "n", Type: batch.Int}}

// stored emits a running count, which it keeps in the store as a row for each row that it has had.
type stored struct {
	Bug string `setting:"bug"`
	// calls is outside its state.
	calls   *int64
	ctx     operator.Context
	table   *state.Table
	unsaved *batch.Batch
	// resident counts the rows since the last spill.
	resident int64
}

func (s stored) Plan(p *operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{Outputs: []operator.Output{{Stream: p.Inputs[0]}}, New: func(ctx operator.Context) (operator.Operator, error) {
		made := s
		made.ctx, made.unsaved = ctx, batch.New(counts)
		made.table = state.Of(ctx).Open(state.Spec{Name: "rows", Schema: counts, After: []int{0}})
		state.Of(ctx).Attach(&made)
		return &made, nil
	}}, nil
}

func (s *stored) Process(_ int, rows *batch.Batch) error {
	before := s.resident
	for cursor := s.table.Scan(); ; {
		found, err := cursor.Next()
		if err != nil {
			return err
		} else if found == nil {
			break
		}
		before += int64(found.Len)
	}
	out := batch.New(counts)
	for row := range int64(rows.Len) {
		*s.calls++
		n := before + row + 1
		if s.Bug == "outside" {
			n = (*s.calls-1)%storedRows + 1
		}
		out.Columns[0].AppendInt(n)
		out.Len++
		s.unsaved.AppendRow(out, int(row))
	}
	s.resident += int64(rows.Len)
	s.ctx.Emit(0, out)
	return nil
}

func (s *stored) Snapshot() ([]operator.Table, error) {
	rows := s.unsaved
	s.unsaved = batch.New(counts)
	return nil, s.table.Put(rows)
}

func (s *stored) Spill() error {
	if s.resident = 0; s.Bug == "spills" {
		s.unsaved = batch.New(counts)
	}
	_, err := s.Snapshot()
	return err
}

func (s *stored) StateBytes() int64 { return s.resident }

const storedRows = 20

func storedCase(bug string, calls *int64) Case {
	c := Case{Settings: "bug: " + bug, Operator: operator.Definition{
		Type: "stored", Inputs: []string{"input"}, Settings: func() operator.Settings { return &stored{calls: calls} },
	}}
	for n := range storedRows {
		c.Steps = append(c.Steps, Row(count{}), Want(count{n + 1}))
	}
	return c
}

func TestTheKitCatchesWhatASpillLoses(t *testing.T) {
	for _, m := range modes {
		if failure := failureOf(t, storedCase("spills", new(int64)), m); strings.Contains(failure, "but wanted") != (m.spilling && !m.condensing) {
			t.Errorf("with %s: %q", m.name, failure)
		}
	}
}

func TestCrashesReplayStepsUnlessTheCaseHasADo(t *testing.T) {
	var calls int64
	c, crashing := storedCase("none", &calls), modes[len(modes)-1]
	if failure := failureOf(t, c, crashing); failure != "" || calls <= storedRows {
		t.Errorf("%d calls, and %q", calls, failure)
	}
	calls = 0
	c.Steps = append(c.Steps, Do(func() error {
		if calls != storedRows {
			return fmt.Errorf("%d calls", calls)
		}
		return nil
	}))
	plan, err := c.plan(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := newRunner(t, c, crashing, plan)
	if err := r.play(); err != nil || r.disk.crashes == 0 {
		t.Errorf("%d crashes, and %v", r.disk.crashes, err)
	}
}

func TestACaseThatCannotBeReplayedStillPasses(t *testing.T) {
	Run(t, storedCase("outside", new(int64)))
}
