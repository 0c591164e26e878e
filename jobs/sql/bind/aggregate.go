package bind

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// mostGroupingSets is as many as a CUBE of 12 columns has. Each row counts once in each.
const mostGroupingSets = 4096

// groups is a GROUP BY. Each set lists positions in keys.
type groups struct {
	at   int
	keys []*scalar.Expr
	sets [][]int
}

func isGrouping(name string) bool {
	return name == "GROUPING" || name == "GROUPING_ID" || name == "GROUP_ID"
}

// groups returns nil if there is no GROUP BY.
func (s *selectBinder) groups() *groups {
	if s.GroupBy == nil {
		return nil
	}
	g, written := &groups{at: s.GroupBy.At}, *s.GroupBy
	window := slices.IndexFunc(written.Parts, func(part *syntax.Grouping) bool {
		call, isCall := part.Key.(*syntax.Call)
		return isCall && windowParts[call.Name+"_START"].kind != ""
	})
	if window >= 0 {
		written.Parts = slices.Delete(slices.Clone(written.Parts), window, window+1)
	}
	if g.sets = g.expand(s.binderFor("GROUP BY"), &written); window >= 0 {
		g.sets = product(g.at, g.sets, [][]int{scalar.Each(s.addGroupWindow(s.GroupBy.Parts[window].Key.(*syntax.Call), g.keys), g.add)})
	}
	if seen := map[string]bool{}; s.DistinctSets {
		g.sets = slices.DeleteFunc(g.sets, func(members []int) (repeated bool) {
			repeated, seen[identityOf(members)] = seen[identityOf(members)], true
			return repeated
		})
	}
	refuseSubqueries(g.keys...)
	return g
}

// identityOf is equal for sets with the same members.
func identityOf(members []int) string {
	return string(scalar.Each(slices.Compact(slices.Sorted(slices.Values(members))), func(position int) rune { return rune(position) }))
}

func (g *groups) find(e *scalar.Expr) int {
	return slices.IndexFunc(g.keys, func(key *scalar.Expr) bool { return key.Key() == e.Key() })
}

func (g *groups) add(key *scalar.Expr) int {
	if g.find(key) < 0 {
		if g.keys = append(g.keys, key); len(g.keys) > mostColumns {
			syntax.Fail(key.At, "this groups by over %d keys; group by fewer", mostColumns)
		}
	}
	return g.find(key)
}

func (g *groups) expand(b *scalar.Binder, written *syntax.Grouping) (sets [][]int) {
	if written.Kind == syntax.Key {
		return [][]int{{g.add(b.Bind(written.Key))}}
	}
	longest := [][]int{nil}
	if written.Kind != syntax.GroupingSets {
		sets = longest
	}
	for _, part := range written.Parts {
		switch own := g.expand(b, part); written.Kind {
		case syntax.GroupingSets:
			sets = append(sets, own...)
		case syntax.Rollup:
			longest = product(written.At, longest, own)
			sets = append(sets, longest...)
		case syntax.Cube:
			sets = product(written.At, sets, append(own, nil))
		case syntax.AllOf, syntax.Key:
			sets = product(written.At, sets, own)
		}
		checkSets(written.At, len(sets))
	}
	return sets
}

func checkSets(at, count int) {
	if count > mostGroupingSets {
		syntax.Fail(at, "this makes over %d grouping sets; list those that you need with GROUPING SETS", mostGroupingSets)
	}
}

func product(at int, firsts, seconds [][]int) (sets [][]int) {
	checkSets(at, len(firsts)*len(seconds))
	for _, first := range firsts {
		for _, second := range seconds {
			sets = append(sets, slices.Concat(first, second))
		}
	}
	return sets
}

// aggregate returns the node that groups, and makes the pending expressions read that. The groups may be nil.
func (s *selectBinder) aggregate(g *groups) *logical.Node {
	op := logical.Aggregate{What: "GROUP BY", Forget: s.settings.duration(stateTTLKey)}
	if g == nil {
		g, op.What = &groups{at: s.At, sets: [][]int{nil}}, "an aggregate"
	}
	input := s.input.node
	if op.Keys = g.keys; len(g.sets) > 1 {
		input, op.Keys = s.expandSets(g, input)
	}
	calls := map[scalar.Key]int{}
	s.change(func(e *scalar.Expr) *scalar.Expr {
		switch key := g.find(e); {
		case key >= 0 && e.Kind != scalar.Constant:
			return scalar.NewColumn(e.At, key, op.Keys[key].Type)
		case e.Kind == scalar.Aggregate:
			if _, known := calls[e.Key()]; !known {
				refuseSubqueries(e)
				calls[e.Key()], op.Calls = len(op.Keys)+len(op.Calls), append(op.Calls, e)
			}
			return scalar.NewColumn(e.At, calls[e.Key()], e.Type)
		case e.Kind == scalar.Pending && isGrouping(e.Name):
			return s.grouping(g, e)
		case e.Kind == scalar.Column:
			name := s.input.node.Columns[e.Position].Name
			syntax.Fail(e.At, "%s may differ between the rows of a group; add it to the GROUP BY, or put it inside an aggregate, as in MAX(%[1]s)", name)
		}
		return nil
	})
	// Values were given their types while a key that some sets lack could not be null.
	for i, value := range s.pending {
		if value.Type.NotNull && slices.ContainsFunc(scalar.Columns(value), func(key int) bool { return key < len(g.keys) && g.keys[key].Type.NotNull && !op.Keys[key].Type.NotNull }) {
			nullable := *value
			nullable.Type.NotNull = false
			s.pending[i] = scalar.New(nullable)
		}
	}
	return s.stateful(g.at, "aggregate", op, input)
}

var setNumber = sqltype.Of(sqltype.Int).WithNotNull(true)

// expandSets gives each row once for each set. The keys that its set lacks are null, and the set's number is a further key.
func (s *selectBinder) expandSets(g *groups, input *logical.Node) (_ *logical.Node, keys []*scalar.Expr) {
	numbers := make([]*scalar.Expr, len(g.sets))
	for i := range numbers {
		numbers[i] = scalar.NewInt(g.at, setNumber, int64(i))
	}
	set := scalar.NewColumn(g.at, len(input.Columns), setNumber)
	for position, key := range g.keys {
		var holders []*scalar.Expr
		for i, members := range g.sets {
			if slices.Contains(members, position) {
				holders = append(holders, numbers[i])
			}
		}
		if len(holders) < len(g.sets) {
			key = s.session.Operation(key.At, "CASE", s.session.Operation(key.At, "IN", append([]*scalar.Expr{set}, holders...)...), key, scalar.NewNull(key.At, key.Type))
		}
		keys = append(keys, key)
	}
	return s.node(g.at, logical.Unnest{Items: s.session.Operation(g.at, "ARRAY", numbers...)}, input), append(keys, set)
}

// grouping looks up, by the set's number, which of some keys the set lacks.
func (s *selectBinder) grouping(g *groups, call *scalar.Expr) *scalar.Expr {
	const mostBits = 62
	if len(call.Args) > mostBits || (call.Name == "GROUP_ID") != (call.Args == nil) {
		syntax.Fail(call.At, "GROUPING and GROUPING_ID take 1 to %d keys, and GROUP_ID takes none; correct the arguments", mostBits)
	}
	positions := scalar.Each(call.Args, func(arg *scalar.Expr) int {
		if g.find(arg) < 0 {
			syntax.Fail(arg.At, "%s takes only keys of the GROUP BY; group by this too", call.Name)
		}
		return g.find(arg)
	})
	repeats := map[string]int64{}
	answers := scalar.Each(g.sets, func(members []int) *scalar.Expr {
		var bits int64
		for _, position := range positions {
			if bits <<= 1; !slices.Contains(members, position) {
				bits++
			}
		}
		if call.Name == "GROUP_ID" {
			bits = repeats[identityOf(members)]
			repeats[identityOf(members)]++
		}
		return scalar.NewInt(call.At, call.Type, bits)
	})
	if len(answers) == 1 {
		return answers[0]
	}
	number := s.session.Operation(call.At, "+", scalar.NewColumn(call.At, len(g.keys), setNumber), scalar.NewInt(call.At, setNumber, 1))
	return s.session.Operation(call.At, "COALESCE", s.session.Operation(call.At, "[]", s.session.Operation(call.At, "ARRAY", answers...), number), answers[0])
}
