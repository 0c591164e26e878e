package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Fate is what becomes of an operator's saved state when a job starts from it.
type Fate string

// Every fate, as the API spells it.
const (
	Kept         Fate = "kept"
	Stateless    Fate = "nothing to keep"
	StartedEmpty Fate = "started empty"
	Dropped      Fate = "dropped"
	Refused      Fate = "refused"
)

// Verdict is one operator's fate.
type Verdict struct {
	Operator string
	Fate     Fate
	// Outcome says what follows for its results, or why it is refused. It is empty if nothing has changed.
	Outcome string
	refusal error
}

// Carryover is what a job takes from a snapshot.
type Carryover struct {
	// Snapshot lacks the state that is discarded, which Discarded names.
	Snapshot  Snapshot
	Discarded []string
	// Verdicts has the job's operators in order, and then those that it no longer has.
	Verdicts []Verdict
}

// Carry decides what a job makes of the saved state. It discards some only if the job has been edited,
// so that repeating a command never discards it again. With an error, it may still give the verdicts.
func (s Snapshot) Carry(g *graph.Graph, discard []string) (Carryover, error) {
	renamed := s.underNewIDs(g)
	verdicts := renamed.judge(g, nil)
	if len(discard) > 0 && slices.ContainsFunc(verdicts, Verdict.misfits) {
		return s.Discard(g, discard)
	}
	for i, verdict := range verdicts {
		if verdict.Fate == Kept && slices.Contains(discard, verdict.Operator) {
			verdicts[i].Outcome = "--discard-state does nothing while all the saved state fits the job"
		}
	}
	return Carryover{Snapshot: renamed, Verdicts: verdicts}, refusals(verdicts)
}

// Discard is Carry for a job that is known to have been edited.
func (s Snapshot) Discard(g *graph.Graph, discard []string) (Carryover, error) {
	without, err := s.underNewIDs(g).Without(discard)
	if err != nil {
		return Carryover{}, err
	}
	verdicts := without.judge(g, discard)
	return Carryover{without, discard, verdicts}, refusals(verdicts)
}

func refusals(verdicts []Verdict) error {
	var all []error
	for _, verdict := range verdicts {
		all = append(all, verdict.refusal)
	}
	return errors.Join(all...)
}

func (v Verdict) misfits() bool { return v.Fate == Refused || v.Fate == Kept && v.Outcome != "" }

// Without leaves out the state of these operators.
func (s Snapshot) Without(ids []string) (Snapshot, error) {
	if len(ids) == 0 || s.Manifest == nil {
		return s, nil
	}
	var known []string
	for _, saved := range s.Manifest.GetOperators() {
		known = append(known, saved.GetId())
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return s, fmt.Errorf("%s has no operator %q to discard; %s", s.Store.Location(""), id, suggest.Remedy(id, known))
		}
	}
	s.Manifest = proto.CloneOf(s.Manifest)
	s.Manifest.Operators = slices.DeleteFunc(s.Manifest.Operators, func(saved *pb.OperatorState) bool {
		return slices.Contains(ids, saved.GetId())
	})
	return s, nil
}

func (s Snapshot) judge(g *graph.Graph, discarded []string) (verdicts []Verdict) {
	for _, node := range g.Nodes {
		if saved := s.Operator(node.ID); saved != nil {
			verdicts = append(verdicts, s.judgeNulls(g, node, judgeSaved(saved, node)))
		} else {
			verdicts = append(verdicts, s.judgeFresh(g, node, slices.Contains(discarded, node.ID)))
		}
	}
	isGone := func(id string) bool {
		return !slices.ContainsFunc(verdicts, func(verdict Verdict) bool { return verdict.Operator == id })
	}
	gone := slices.DeleteFunc(slices.Clone(s.Manifest.GetOperators()), func(saved *pb.OperatorState) bool { return !isGone(saved.GetId()) })
	verdicts = append(verdicts, s.judgeGone(g, gone, discarded)...)
	for _, id := range discarded {
		if isGone(id) {
			verdicts = append(verdicts, Verdict{Operator: id, Fate: Dropped, Outcome: "the job no longer has it, and its state is discarded"})
		}
	}
	return verdicts
}

func holdsState(saved *pb.OperatorState) bool {
	return slices.ContainsFunc(saved.GetInstances(), func(state *pb.InstanceState) bool {
		return len(FilesOf(state)) > 0 || state.GetWatermark() != eventtime.None
	})
}

func judgeSaved(saved *pb.OperatorState, node *graph.Node) Verdict {
	if !holdsState(saved) {
		return Verdict{Operator: node.ID, Fate: Stateless}
	}
	outcomes, misfit := changeSince(saved, node)
	if misfit != "" {
		return Verdict{node.ID, Refused, misfit, node.Locate(errors.New(node.Subject().Say(advice.StateMisfits, misfit)))}
	}
	return Verdict{Operator: node.ID, Fate: Kept, Outcome: strings.Join(outcomes, "; ")}
}

func (s Snapshot) judgeFresh(g *graph.Graph, node *graph.Node, discarded bool) Verdict {
	if spent := s.spentTables(g, node); len(spent) > 0 {
		cause := fmt.Sprintf("it starts afresh, but %q has already been read, so its table would stay empty", spent[0])
		return Verdict{node.ID, Refused, cause, node.Locate(fmt.Errorf("%s; read that again with --discard-state %s", cause, strings.Join(spent, ",")))}
	}
	if node.Origin != nil && node.Origin.Keeps == "" && !discarded {
		// A script's user did not choose the operators that only pass rows on.
		return Verdict{Operator: node.ID, Fate: Stateless}
	}
	cause, effect := "it is new, and", "sees only the rows that come from now on"
	if discarded {
		cause = "its state is discarded, so it"
	}
	if node.Plan.Source != nil {
		effect = "reads from its start"
	}
	return Verdict{Operator: node.ID, Fate: StartedEmpty, Outcome: cause + " " + effect}
}

// spentTables lists the sources of an operator's tables that do not start afresh.
func (s Snapshot) spentTables(g *graph.Graph, node *graph.Node) (spent []string) {
	if !slices.ContainsFunc(node.Inputs, func(edge graph.Edge) bool { return node.Route(edge).Table }) {
		return nil
	}
	for position, source := range g.Nodes {
		read := slices.ContainsFunc(s.Operator(source.ID).GetInstances(), func(state *pb.InstanceState) bool { return state.GetFile() != nil })
		if source.Plan.Source == nil || !read {
			continue
		}
		fed := append(g.Downstream(position, func(reader *graph.Node, edge graph.Edge) bool { return !reader.Route(edge).Table }), position)
		if slices.ContainsFunc(node.Inputs, func(edge graph.Edge) bool { return node.Route(edge).Table && slices.Contains(fed, edge.From) }) {
			spent = append(spent, source.ID)
		}
	}
	return spent
}
