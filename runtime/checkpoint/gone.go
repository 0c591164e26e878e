package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// judgeGone takes the saved operators that a job no longer has.
func (s Snapshot) judgeGone(g *graph.Graph, gone []*pb.OperatorState, discarded []string) (verdicts []Verdict) {
	told := false
	for _, saved := range gone {
		verdict := Verdict{Operator: saved.GetId(), Fate: Refused, Outcome: "it has state, and the job no longer has it"}
		switch {
		case !holdsState(saved) && g.Plan != nil:
			continue
		case !holdsState(saved):
			verdict.Fate, verdict.Outcome = Dropped, "the job no longer has it, and it had no state"
		case g.Plan == nil:
			verdict.refusal = fmt.Errorf("%s holds state for operator %q, which the job no longer has; keep that id, or drop its state with --discard-state %[2]s", s.Store.Location(""), saved.GetId())
		case !told:
			told, verdict.refusal = true, s.goneFromScript(gone, discarded)
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts
}

// goneFromScript tells of them all at once, since one statement has several operators, whose ids its user did not choose.
func (s Snapshot) goneFromScript(gone []*pb.OperatorState, discarded []string) error {
	var list strings.Builder
	ids := slices.Clone(discarded)
	for _, saved := range gone {
		if holdsState(saved) {
			ids = append(ids, saved.GetId())
			fmt.Fprintf(&list, "\n  %s: %s", saved.GetId(), cmp.Or(string(saved.GetDoes()), saved.GetType()))
		}
	}
	return fmt.Errorf("%s holds state for parts of the script that are gone, or that now stand in another view or write to another table:%s\n"+
		"put them back, or drop their state with --discard-state %s", s.Store.Location(""), &list, strings.Join(ids, ","))
}
