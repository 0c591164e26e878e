package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

const digestPrefix = "sha256:"

func digestOf(value string) string {
	return fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256([]byte(value)))
}

// ShapeOf returns an operator's shape as it is stored: a setting that holds a password is only a digest.
func ShapeOf(node *graph.Node) map[string]string {
	shape := maps.Clone(node.Plan.Shape)
	for setting, value := range shape {
		if node.Conceal(value) != value {
			shape[setting] = digestOf(value)
		}
	}
	return shape
}

func changeSince(saved *pb.OperatorState, node *graph.Node) string {
	if saved.GetType() != node.Type {
		return fmt.Sprintf("its type was %s and is now %s", saved.GetType(), node.Type)
	}
	settings := slices.AppendSeq(slices.Collect(maps.Keys(saved.GetShape())), maps.Keys(node.Plan.Shape))
	slices.Sort(settings)
	for _, setting := range settings {
		switch before, now := saved.GetShape()[setting], node.Plan.Shape[setting]; {
		case before == now || before == digestOf(now) || format1List.ReplaceAllString(before, ": list<$1>") == now:
		case strings.HasPrefix(before, digestPrefix) || node.Conceal(now) != now:
			return setting + ", or the password in it, has changed"
		default:
			return fmt.Sprintf("%s was %s and is now %s", setting, orUnset(before), orUnset(now))
		}
	}
	return ""
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}
