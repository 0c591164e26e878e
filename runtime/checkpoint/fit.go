package checkpoint

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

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

// Fits refuses a job that would lose or misread any of the saved state.
func (s Snapshot) Fits(g *graph.Graph) error {
	var misfits []error
	for _, saved := range s.Manifest.GetOperators() {
		holdsState := slices.ContainsFunc(saved.GetInstances(), func(state *pb.InstanceState) bool {
			return len(FilesOf(state)) > 0 || state.GetWatermark() != eventtime.None
		})
		if !holdsState {
			continue
		}
		remedy := "or start that operator afresh with --discard-state " + saved.GetId()
		position := slices.IndexFunc(g.Nodes, func(node *graph.Node) bool { return node.ID == saved.GetId() })
		if position < 0 {
			misfits = append(misfits, fmt.Errorf("%s holds state for operator %q, which the job no longer has; keep that id, or drop its state with --discard-state %[2]s",
				s.Store.Location(""), saved.GetId()))
		} else if _, change := changeSince(saved, g.Nodes[position]); change != "" {
			misfits = append(misfits, g.Nodes[position].Locate(fmt.Errorf("its saved state does not fit, since %s; change it back, %s", change, remedy)))
		}
	}
	return errors.Join(append(misfits, s.spentTables(g)...)...)
}

// spentTables finds operators that start afresh with a table whose source does not, and so would stay empty.
func (s Snapshot) spentTables(g *graph.Graph) (misfits []error) {
	for position, source := range g.Nodes {
		read := slices.ContainsFunc(s.Operator(source.ID).GetInstances(), func(state *pb.InstanceState) bool { return state.GetFile() != nil })
		if source.Plan.Source == nil || !read {
			continue
		}
		fed := append(g.Downstream(position, func(reader *graph.Node, edge graph.Edge) bool { return !reader.Route(edge).Table }), position)
		for _, node := range g.Nodes {
			isTable := func(edge graph.Edge) bool { return node.Route(edge).Table && slices.Contains(fed, edge.From) }
			if s.Operator(node.ID) == nil && slices.ContainsFunc(node.Inputs, isTable) {
				misfits = append(misfits, node.Locate(fmt.Errorf("it starts afresh, but %q has already been read, so its table would stay empty; read that again with --discard-state %[1]s", source.ID)))
			}
		}
	}
	return misfits
}
