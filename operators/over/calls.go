package over

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// method is how a call's values are found.
type method int

const (
	byStacks method = iota
	// byAdding is for a frame that never slides, and a cell that is too large to copy for each row.
	byAdding
	byLastRows
	// These go by a key's rows, whatever the frame.
	byLag
	byRowNumber
	byRank
	byDenseRank
)

var frameless = map[string]method{"lag": byLag, "row_number": byRowNumber, "rank": byRank, "dense_rank": byDenseRank}

type call struct {
	*aggregate.Call
	method method
	// user is the first entry that has it.
	user string
	// args are positions in spec.arguments.
	args []int
	// distance is a lag's.
	distance int64
}

func (c call) ignoresFrame() bool { return c.method >= byLag }

type argument struct {
	*expression.Program
	user string
}

func (s *spec) planCalls(p *operator.Planner, entries operator.Named[operator.Expression]) (err error) {
	if len(entries) == 0 {
		return operator.At("aggregate").Errorf("there is no column to add; give one, such as total: sum(price)")
	}
	own, isBuiltIn := *p, func(name string) bool { return p.Extension(operator.AggregateKind, name) == nil }
	own.Extensions = extensions{p}
	scope := aggregate.Scope{Planner: &own, Input: s.Schema, Visible: s.Schema}
	if isBuiltIn("lag") && isBuiltIn("row_number") {
		scope.Expand = expandDefault
	}
	if s.formulas, err = scope.Compile(entries); err != nil {
		return err
	}
	for i, compiled := range s.formulas.Calls {
		c := call{user: s.formulas.Users[i]}
		if c.Call, err = compiled.Numbered(&own); err != nil {
			return operator.At("aggregate", c.user).Wrap(err)
		}
		switch special, known := frameless[c.Name()]; {
		case known && isBuiltIn(c.Name()):
			c.method = special
		case c.Name() == "count_distinct" && isBuiltIn(c.Name()) && len(c.Args()) == 1:
			c.method = byLastRows
		case c.Grows() && !s.slides():
			c.method = byAdding
		}
		s.calls = append(s.calls, c)
	}
	s.planArguments()
	return nil
}

func (s *spec) planArguments() {
	for i := range s.calls {
		c := &s.calls[i]
		for _, arg := range c.Args() {
			if c.ignoresFrame() {
				break
			}
			position := slices.IndexFunc(s.arguments, func(other argument) bool { return other.String() == arg.String() })
			if position < 0 {
				position, s.arguments = len(s.arguments), append(s.arguments, argument{arg, c.user})
			}
			c.args = append(c.args, position)
		}
	}
	s.ofTheFrames = len(s.arguments)
	for i := range s.calls {
		if c := &s.calls[i]; c.method == byLag {
			c.distance, _ = distanceOf(c.Args())
			c.args, s.arguments = []int{len(s.arguments)}, append(s.arguments, argument{c.Args()[0], c.user})
		}
	}
}

// extensions adds the functions that only an over has to a program's own, which come first.
type extensions struct{ program *operator.Planner }

func (e extensions) Find(kind operator.Kind, name string) operator.Extension {
	if found := e.program.Extension(kind, name); found != nil || kind != operator.AggregateKind {
		return found
	}
	for _, function := range functions() {
		if function.Name == name {
			return function
		}
	}
	return nil
}

func (e extensions) Names(kind operator.Kind) []string {
	names := slices.Clone(e.program.ExtensionNames(kind))
	if kind == operator.AggregateKind {
		for _, function := range functions() {
			names = append(names, function.Name)
		}
	}
	return names
}

func functions() []aggregate.Added {
	all := []aggregate.Added{{Name: "lag", Function: aggregate.Function{
		Usage: "lag(x), lag(x, 2) or lag(x, 2, default)", MinArgs: 1, MaxArgs: 2,
		Bind: func(args []*expression.Program, _ batch.Schema) (aggregate.Binding, error) {
			_, err := distanceOf(args)
			return aggregate.Binding{Result: args[0].Type()}, err
		},
	}}}
	for _, name := range []string{"row_number", "rank", "dense_rank"} {
		all = append(all, aggregate.Added{Name: name, Function: aggregate.Function{
			Usage: name + "()",
			Bind: func([]*expression.Program, batch.Schema) (aggregate.Binding, error) {
				return aggregate.Binding{Result: batch.Int}, nil
			},
		}})
	}
	return all
}

// distanceOf takes the arguments of a lag.
func distanceOf(args []*expression.Program) (int64, error) {
	if len(args) == 1 {
		return 1, nil
	}
	if distance := args[1]; distance.Type() == batch.Int && len(distance.Reads()) == 0 {
		if value, _ := distance.Eval(&batch.Batch{Len: 1}); !value.IsNull(0) && value.Ints[0] >= 0 {
			return value.Ints[0], nil
		}
	}
	return 0, fmt.Errorf("cannot look %s rows back; write a whole number, 0 or more", args[1])
}

// expandDefault leaves it to a conditional to find the type of a lag with a default, and to compute that only where it is needed.
func expandDefault(text operator.Expression) operator.Expression {
	name, args, err := expression.SplitCall(text)
	if err != nil || name != "lag" || len(args) != 3 {
		return ""
	}
	return operator.Expression(fmt.Sprintf("row_number() > (%[2]s) ? lag(%[1]s, %[2]s) : (%[3]s)", args[0], args[1], args[2]))
}
