package scalar

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// Session is what expressions depend on besides their text. Its methods build them.
// Like all of this package, they report with syntax.Fail.
type Session struct {
	// Planner supplies users' functions.
	Planner *operator.Planner
	// Zone is table.local-time-zone.
	Zone string
	// Aggregates knows those that job files can call.
	Aggregates Aggregates
}

// Aggregates describes the aggregates of job files, users' own included.
type Aggregates interface {
	Names() []string
	// Result gives the type of a call, as a job file writes it, on rows of a schema.
	Result(call string, input batch.Schema) (batch.Type, error)
}

// Scope binds what only a query can: every reference and subquery, and any call that it chooses. It returns nil for the rest.
type Scope func(b *Binder, e syntax.Expr) *Expr

// Binder binds expressions in one Scope.
type Binder struct {
	*Session
	scope Scope
	// bound keeps a part that the tree has twice, such as the subject of a CASE, from being bound twice.
	bound map[syntax.Expr]*Expr
}

// In returns a binder for a scope.
func (s *Session) In(scope Scope) *Binder { return &Binder{s, scope, map[syntax.Expr]*Expr{}} }

// Bind resolves an expression's names and gives it its type.
func (b *Binder) Bind(e syntax.Expr) *Expr {
	if b.bound[e] == nil {
		b.bound[e] = b.bindAnew(e)
	}
	return b.bound[e]
}

// Condition is Bind for what must be true or false.
func (b *Binder) Condition(e syntax.Expr) *Expr { return b.truth(b.Bind(e)) }

func (b *Binder) bindAnew(e syntax.Expr) *Expr {
	if bound := b.scope(b, e); bound != nil {
		return bound
	}
	switch e := e.(type) {
	case *syntax.Literal:
		return b.literal(e)
	case *syntax.Operation:
		return b.Operation(e.At, e.Name, Each(e.Args, b.Bind)...)
	case *syntax.Call:
		return b.scalarCall(e)
	case *syntax.Cast:
		if e.Try {
			return b.tryCast(e.At, b.Bind(e.Value), e.Type)
		}
		return b.Cast(e.At, b.Bind(e.Value), e.Type)
	case *syntax.Field:
		return b.FieldNamed(e.At, b.Bind(e.Of), e.Name)
	case *syntax.Star:
		syntax.Fail(e.At, "* cannot be here; it stands for columns only after SELECT, and in COUNT(*)")
	}
	syntax.Fail(e.Start(), "a table cannot be here; only window functions such as TUMBLE take one")
	return nil
}

// FieldNamed reads a field of a row.
func (s *Session) FieldNamed(at int, row *Expr, name string) *Expr {
	if row.Type.Kind != sqltype.Row {
		remedy := map[sqltype.Kind]string{sqltype.Map: "write m['" + name + "']", sqltype.VarChar: "if it is JSON text, write JSON_VALUE(s, '$." + name + "')"}[row.Type.Kind]
		if remedy == "" {
			remedy = "only a ROW has fields"
		}
		syntax.Fail(at, "a value of type %s has no field %s; %s", row.Type.Name(), name, remedy)
	}
	names := Each(row.Type.Fields, func(f sqltype.Field) string { return f.Name })
	if !slices.Contains(names, name) {
		syntax.Fail(at, "the row has no field %s; %s", name, suggest.Remedy(name, names))
	}
	return Field(at, row, slices.Index(names, name))
}

// Field reads the field at a position of a row.
func Field(at int, row *Expr, position int) *Expr {
	t := row.Type.Fields[position].Type
	return New(Expr{Kind: Operator, Name: "FIELD", Type: t.WithNotNull(t.NotNull && row.Type.NotNull), At: at, Position: position, Args: []*Expr{row}})
}

var niladic = strings.Fields("CURRENT_TIMESTAMP CURRENT_DATE CURRENT_TIME LOCALTIME LOCALTIMESTAMP PI")

// Niladic binds a function that needs no brackets, or returns nil.
func (s *Session) Niladic(r *syntax.Reference) *Expr {
	if name := strings.ToUpper(r.Path[0].Text); len(r.Path) == 1 && !r.Quoted && slices.Contains(niladic, name) {
		return s.Call(r.At, name)
	}
	return nil
}
