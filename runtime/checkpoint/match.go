package checkpoint

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// NamesOf returns an operator's names as they are stored, which in a job file is none.
func NamesOf(node *graph.Node) (names []*pb.OperatorName) {
	if node.Origin != nil {
		for _, name := range node.Origin.Names {
			names = append(names, &pb.OperatorName{Id: name.ID, Digest: []byte(name.Digest)})
		}
	}
	return names
}

// savedName is one of a saved operator's names. Each hands its state to one new operator at most.
type savedName struct {
	*pb.OperatorName
	saved *pb.OperatorState
}

func namesOrID(names []*pb.OperatorName, id string) []*pb.OperatorName {
	if len(names) == 0 {
		return []*pb.OperatorName{{Id: id}}
	}
	return names
}

// underNewIDs gives the state of a script's operators the ids that they have in a graph. One that several
// statements shared goes to each of the operators that they have now.
func (s Snapshot) underNewIDs(g *graph.Graph) Snapshot {
	if s.Manifest.GetPlan() == nil && g.Plan == nil {
		return s
	}
	heirs := s.match(g)
	old, inherited, taken := s.Manifest.GetOperators(), map[*pb.OperatorState]bool{}, map[string]bool{}
	s.Manifest = proto.CloneOf(s.Manifest)
	s.Manifest.Operators = nil
	add := func(saved *pb.OperatorState, id string) {
		saved = proto.CloneOf(saved)
		saved.Id, s.Manifest.Operators = id, append(s.Manifest.Operators, saved)
	}
	for _, node := range g.Nodes {
		if taken[node.ID] = true; heirs[node] != nil {
			inherited[heirs[node]] = true
			add(heirs[node], node.ID)
		}
	}
	for _, saved := range old {
		switch id := saved.GetId(); {
		case inherited[saved]:
		case taken[id]:
			add(saved, id+".old")
		default:
			add(saved, id)
		}
	}
	return s
}

// match goes by digests first, since adding or removing a statement may renumber the ids of others.
func (s Snapshot) match(g *graph.Graph) map[*graph.Node]*pb.OperatorState {
	var free []savedName
	for _, saved := range s.Manifest.GetOperators() {
		for _, name := range namesOrID(saved.GetNames(), saved.GetId()) {
			free = append(free, savedName{name, saved})
		}
	}
	byDigest := func(name *pb.OperatorName) string { return string(name.GetDigest()) }
	byBoth := func(name *pb.OperatorName) string { return name.GetId() + " " + byDigest(name) }
	heirs := map[*graph.Node]*pb.OperatorState{}
	for _, keyOf := range []func(*pb.OperatorName) string{byBoth, byDigest, (*pb.OperatorName).GetId} {
		waiting := map[string][]int{}
		for i, name := range free {
			if name.saved != nil && keyOf(name.OperatorName) != "" {
				waiting[keyOf(name.OperatorName)] = append(waiting[keyOf(name.OperatorName)], i)
			}
		}
		for _, node := range g.Nodes {
			for _, name := range namesOrID(NamesOf(node), node.ID) {
				found := waiting[keyOf(name)]
				at := slices.IndexFunc(found, func(i int) bool { return free[i].saved != nil && (heirs[node] == nil || heirs[node] == free[i].saved) })
				if at >= 0 {
					heirs[node], free[found[at]].saved = free[found[at]].saved, nil
				}
			}
		}
	}
	return heirs
}
