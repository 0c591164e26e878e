package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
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

// changeSince gives the outcome of each edit that an operator's state survives, or else the first that it does not.
func changeSince(saved *pb.OperatorState, node *graph.Node) (outcomes []string, misfit string) {
	if saved.GetType() != node.Type {
		return nil, fmt.Sprintf("its type was %s and is now %s", saved.GetType(), node.Type)
	}
	settings := slices.AppendSeq(slices.Collect(maps.Keys(saved.GetShape())), maps.Keys(node.Plan.Shape))
	slices.Sort(settings)
	for _, setting := range slices.Compact(settings) {
		before, now := saved.GetShape()[setting], node.Plan.Shape[setting]
		if before == now || before == digestOf(now) || upgradeTypes(before) == now {
			continue
		}
		if strings.HasPrefix(before, digestPrefix) || node.Conceal(now) != now {
			return nil, setting + ", or the password in it, has changed"
		}
		outcome, allowed := "", false
		if adapt := node.Plan.Adapt[setting]; adapt != nil {
			outcome, allowed = adapt(upgradeTypes(before))
		}
		switch {
		case !allowed && outcome != "":
			return nil, fmt.Sprintf("%s was %s and is now %s (%s)", setting, orUnset(before), orUnset(now), outcome)
		case !allowed:
			return nil, fmt.Sprintf("%s was %s and is now %s", setting, orUnset(before), orUnset(now))
		case outcome != "":
			outcomes = append(outcomes, setting+": "+outcome)
		}
	}
	return outcomes, ""
}

func orUnset(value string) string {
	if value == "" {
		return "not set"
	}
	return value
}

// SavedColumns reads a setting in a shape that is the text of a batch.Schema.
func SavedColumns(text string) (columns batch.Schema, ok bool) {
	rest, opened := strings.CutPrefix(upgradeTypes(text), "{")
	rest, closed := strings.CutSuffix(rest, "}")
	// Names are not quoted, so one ends at the first colon that a whole type follows.
	for nameEnd := 0; rest != ""; {
		colon := strings.Index(rest[nameEnd:], ": ")
		if colon < 0 {
			return nil, false
		}
		nameEnd += colon
		typeText, after := cutType(rest[nameEnd+len(": "):])
		if parsed, err := batch.ParseType(typeText); err == nil && parsed.String() == typeText {
			columns, rest, nameEnd = append(columns, batch.Field{Name: rest[:nameEnd], Type: parsed}), after, 0
		} else {
			nameEnd++
		}
	}
	return columns, opened && closed
}

// cutType cuts text at the first comma that is outside brackets and quotes.
func cutType(text string) (before, after string) {
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '<', '(':
			depth++
		case '>', ')':
			depth--
		case '"':
			quoted, _ := strconv.QuotedPrefix(text[i:])
			i += max(len(quoted)-1, 0)
		case ',':
			if depth == 0 {
				return text[:i], strings.TrimPrefix(text[i+1:], " ")
			}
		}
	}
	return text, ""
}
