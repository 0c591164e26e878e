package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// overCall names an expression of the kind scalar.Pending. Its arguments are the keys and the order of the
// overWindow at its position, and then the call's own. So grouping sees them all.
const overCall = "over"

// overWindow is an OVER without its expressions.
type overWindow struct {
	at    int
	keys  int
	order []syntax.OrderItem
	frame logical.Frame
	// call is of the kind scalar.Aggregate.
	call *scalar.Expr
}

// laterRows has the functions that need rows after the current one, or all of them.
var laterRows = []string{"LEAD", "NTILE", "CUME_DIST", "PERCENT_RANK"}

func isWindowOnly(name string) bool {
	return logical.IsRank(strings.ToLower(name)) || name == "LAG" || slices.Contains(laterRows, name)
}

// namedWindow completes a window from the one that it names.
func (s *selectBinder) namedWindow(w syntax.Window, among []syntax.NamedWindow) syntax.Window {
	if w.Base == nil {
		return w
	}
	names := scalar.Each(among, func(named syntax.NamedWindow) string { return named.Name.Text })
	i := slices.Index(names, w.Base.Text)
	if i < 0 {
		syntax.Fail(w.Base.At, "the WINDOW clause has no %s; %s", w.Base.Text, suggest.Remedy(w.Base.Text, names))
	}
	base := s.namedWindow(*among[i].Window, slices.Delete(slices.Clone(among), i, i+1))
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || w.Frame != nil && base.Frame != nil {
		syntax.Fail(w.At, "a window can only add an order or a frame to the one that it names; write it out in full")
	}
	if base.OrderBy == nil {
		base.OrderBy = w.OrderBy
	}
	if base.Frame == nil {
		base.Frame = w.Frame
	}
	return base
}

func frameOf(b *scalar.Binder, f *syntax.Frame) logical.Frame {
	switch {
	case f == nil:
		return logical.Frame{Unbounded: true}
	case f.Rows && f.Preceding == nil:
		return logical.Frame{Unbounded: f.Unbounded, Rows: 1}
	case f.Preceding == nil:
		return logical.Frame{Unbounded: f.Unbounded}
	}
	extent := b.Bind(f.Preceding)
	n, known := extent.Int()
	if !f.Rows && n >= 0 {
		return logical.Frame{Range: length(extent, "a RANGE")}
	}
	if !known || !extent.Type.IsInteger() || n < 0 || n >= logical.NoLimit {
		syntax.Fail(extent.At, "a frame goes back by a fixed number of ROWS, or by a RANGE of time; write ROWS 10 PRECEDING, or RANGE INTERVAL '1' HOUR PRECEDING")
	}
	return logical.Frame{Rows: n + 1}
}

func (s *selectBinder) overCall(b *scalar.Binder, c *syntax.Call) *scalar.Expr {
	written := s.namedWindow(*c.Over, s.Windows)
	if written.OrderBy == nil {
		syntax.Fail(c.Over.At, "on a stream, OVER needs an order; add ORDER BY and the column that has the WATERMARK")
	}
	w := overWindow{at: c.At, keys: len(written.PartitionBy), order: written.OrderBy, frame: frameOf(b, written.Frame)}
	terms := slices.Concat(scalar.Each(written.PartitionBy, b.Bind), scalar.Each(written.OrderBy, func(item syntax.OrderItem) *scalar.Expr { return b.Bind(item.Value) }))
	place := func(call *scalar.Expr) *scalar.Expr {
		w.call = call
		s.frames = append(s.frames, w)
		return scalar.New(scalar.Expr{Kind: scalar.Pending, Name: overCall, Type: call.Type, At: c.At, Position: len(s.frames) - 1, Args: slices.Concat(terms, call.Args)})
	}
	plain := *c
	switch plain.Over = nil; {
	case slices.Contains(laterRows, c.Name):
		syntax.Unsupported(c.At, c.Name, "it needs later rows, and Flink refuses it on a stream too, so use LAG, or MATCH_RECOGNIZE")
	case isWindowOnly(c.Name):
		// These do not depend on the frame.
		w.frame = logical.Frame{Unbounded: true, Rows: 1}
		return place(positional(b, &plain))
	case !b.IsAggregate(c):
		syntax.Fail(c.At, "%s is not an aggregate, and so takes no OVER; %s", c.Written, suggest.Remedy(c.Name, append(b.AggregateNames(), "ROW_NUMBER", "RANK", "DENSE_RANK", "LAG")))
	}
	return b.Aggregate(&plain, place)
}

// positional binds a rank or a LAG.
func positional(b *scalar.Binder, c *syntax.Call) *scalar.Expr {
	if c.Nulls == "IGNORE" {
		syntax.Unsupported(c.At, c.Name+" with IGNORE NULLS", "use LAG of a LAST_VALUE, which passes over nulls")
	}
	c.Nulls = ""
	scalar.CheckPlain(c)
	e := scalar.Expr{Kind: scalar.Aggregate, Name: strings.ToLower(c.Name), Type: sqltype.Of(sqltype.BigInt).WithNotNull(true), At: c.At, Args: scalar.Each(c.Args, b.Bind)}
	switch count := len(e.Args); {
	case c.Name != "LAG" && count > 0:
		syntax.Fail(c.At, "%s takes no arguments; write %[1]s()", c.Name)
	case c.Name != "LAG":
		return scalar.New(e)
	case count < 1 || count > 3:
		syntax.Fail(c.At, "LAG has the wrong arguments; write LAG(x), LAG(x, rows) or LAG(x, rows, default)")
	case count == 3:
		values, _ := b.Unify(c.At, "LAG's value and default", e.Args[0], e.Args[2])
		e.Args[0], e.Args[2] = values[0], values[1]
	}
	if len(e.Args) > 1 {
		if n, known := e.Args[1].Int(); !known || !e.Args[1].Type.IsInteger() || n < 0 {
			syntax.Fail(e.Args[1].At, "LAG goes back by a fixed number of rows; write 0 or more")
		}
	}
	e.Type = e.Args[0].Type.WithNotNull(false)
	return scalar.New(e)
}

// addOverColumns adds a node for each different window, and makes the pending expressions read those.
func (s *selectBinder) addOverColumns(n *logical.Node) *logical.Node {
	type group struct {
		at    int
		op    logical.Over
		parts []*scalar.Expr
	}
	var groups []*group
	byWindow, digest := map[string]*group{}, func(e *scalar.Expr) string { return fmt.Sprint(e.Key()) }
	s.change(func(e *scalar.Expr) *scalar.Expr {
		if e.Kind != scalar.Pending || e.Name != overCall {
			return nil
		}
		op, call := s.overOf(e)
		identity := op.Describe(digest)
		if logical.IsRank(call.Name) && (!logical.InTimeOrder(op.OrderBy, n.Columns) || logical.ByWindow(op.PartitionBy, n.Columns) != nil) {
			// A top-n gives one rank.
			identity += call.Name
		}
		if byWindow[identity] == nil {
			byWindow[identity] = &group{at: e.At, op: op}
			groups = append(groups, byWindow[identity])
		}
		g := byWindow[identity]
		if g.parts = append(g.parts, e); !slices.ContainsFunc(g.op.Calls, func(other *scalar.Expr) bool { return other.Key() == call.Key() }) {
			g.op.Calls = append(g.op.Calls, call)
		}
		return e
	})
	columns := map[scalar.Key]*scalar.Expr{}
	for _, g := range groups {
		for _, part := range g.parts {
			_, call := s.overOf(part)
			position := slices.IndexFunc(g.op.Calls, func(other *scalar.Expr) bool { return other.Key() == call.Key() })
			columns[part.Key()] = scalar.NewColumn(part.At, len(n.Columns)+position, part.Type)
		}
		n = s.stateful(g.at, map[bool]string{false: "over", true: "rank"}[g.op.Ranks()], g.op, n)
	}
	s.change(func(e *scalar.Expr) *scalar.Expr { return columns[e.Key()] })
	return n
}

// overOf takes apart an overCall. The op has no calls yet.
func (s *selectBinder) overOf(e *scalar.Expr) (op logical.Over, call *scalar.Expr) {
	for _, arg := range e.Args {
		if inner := arg.Find(scalar.Pending); inner != nil {
			syntax.Fail(inner.At, "this cannot be within a call that has OVER; select it in a subquery")
		}
	}
	w := s.frames[e.Position]
	op = logical.Over{PartitionBy: e.Args[:w.keys], Frame: w.frame, Forget: s.settings.duration(stateTTLKey)}
	for i, item := range w.order {
		op.OrderBy = append(op.OrderBy, logical.SortKey{Value: e.Args[w.keys+i], Descending: item.Descending, NullsFirst: item.NullsFirst})
	}
	own := *w.call
	own.Args = e.Args[w.keys+len(w.order):]
	return op, scalar.New(own)
}
