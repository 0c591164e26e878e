package scalar

import (
	"errors"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// mostFolded is the size of the largest constant that is worked out ahead, and so written into the plan.
const mostFolded = 1024

// standAlone returns the expression with a column in the place of each argument that is not constant, and those columns.
func standAlone(e Expr) (text string, columns batch.Schema) {
	return standAloneBut(e, func(arg *Expr) bool { return arg.Kind == Constant })
}

func standAloneBut(e Expr, stays func(arg *Expr) bool) (text string, columns batch.Schema) {
	e.Args = Each(e.Args, func(arg *Expr) *Expr {
		if stays(arg) {
			return arg
		}
		columns = append(columns, batch.Field{Name: "x" + strconv.Itoa(len(columns)+1), Type: arg.Type.Column()})
		return NewColumn(arg.At, len(columns)-1, arg.Type)
	})
	return New(e).Job(func(position int) string { return columns[position].Name }), columns
}

// compile checks one call or operation as the job will, so that a fault such as a bad pattern is shown at its place.
// It works out a constant, and casts to the expression's type what the kernel gives in another.
func (s *Session) compile(e Expr) *Expr {
	text, columns := standAlone(e)
	program, err := expression.Compile(s.Planner, operator.Expression(text), columns)
	if err != nil {
		// The outer error only quotes the text above, which is not the script's.
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		syntax.Fail(e.At, "%s: %w", e.Name, err)
	}
	syntax.Check(e.At, e.Type.Check())
	wanted := e.Type
	if program.Type() != wanted.Column() {
		e.Type = sqltype.OfColumn(program.Type(), timestampsLike(e.Args)).WithNotNull(wanted.NotNull)
	}
	result := New(e)
	// As in a job file, a user's function runs only with the job, and so no plan keeps what an earlier version of it gave.
	if len(columns) == 0 && !e.Volatile && s.Planner.Extension(operator.FunctionKind, e.Name) == nil && !e.Type.IsNested() && !e.MakesJSON() {
		// One that fails is left for a row to reach.
		switch value, failed := program.Eval(&batch.Batch{Len: 1}); {
		case failed == nil && value.Size() <= mostFolded:
			result = NewConstant(e.At, e.Type, value)
		case failed != nil && e.Name == "CAST" && e.Args[0].Type.IsText():
			e.unreadable = failed[0].Err
			result = New(e)
		}
	}
	if wanted.Kind == sqltype.Null || e.Type.Same(wanted) {
		return result
	}
	return s.Convert(result, wanted)
}

// timestampsLike says what a function that knows only of columns gives for a timestamp: the kind that it is given.
func timestampsLike(args []*Expr) sqltype.Kind {
	for _, arg := range args {
		if arg.Type.Holds(sqltype.Timestamp) {
			return sqltype.Timestamp
		}
	}
	return sqltype.TimestampLTZ
}
