package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// SQLCall is what a script knows of a call before there is any row.
type SQLCall struct {
	Name string
	Args []Operand
	// Zone is the script's time zone.
	Zone string
}

// Operand is an Argument with its type in SQL, which says more than its column's.
type Operand struct {
	Type     sqltype.Type
	Constant *batch.Column
	// IsJSON is set if it is a call of an entry that MakesJSON.
	IsJSON bool
}

// Typing is what a call in SQL comes to.
type Typing struct {
	// Params are the types to which its arguments are converted, if they convert implicitly.
	Params []sqltype.Type
	// Settings follow the arguments as constant strings. They tell the kernel what columns
	// do not, such as a time zone or a type in SQL. Stored plans have them.
	Settings []string
	Result   sqltype.Type
	// Computed, if set, is the type that the kernel gives, which is then cast to Result.
	Computed *sqltype.Type
}

// SQLRule types a call in SQL.
type SQLRule func(call SQLCall) (Typing, error)

// sqlFunction makes an entry that scripts call in any case, and job files by its name in upper case.
func sqlFunction(name, usage, doc string, rule SQLRule, all ...signature) *Entry {
	entry := function(name, usage, doc, all...)
	entry.SQL = rule
	return entry
}

func (e *Entry) volatile() *Entry {
	e.Volatile = true
	return e
}

// sqlTakes makes the rule of a function that is null only if an argument is. Its parameters after the first few may be left out.
func sqlTakes(result sqltype.Type, required int, params ...sqltype.Type) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) < required || len(call.Args) > len(params) {
			return Typing{}, call.mismatch()
		}
		return Typing{Params: params[:len(call.Args)], Result: result.WithNotNull(call.NeverNull())}, nil
	}
}

// NeverNull reports whether all the arguments are NOT NULL.
func (c SQLCall) NeverNull() bool {
	return !slices.ContainsFunc(c.Args, func(arg Operand) bool { return !arg.Type.NotNull })
}

// Types returns the arguments' types.
func (c SQLCall) Types() []sqltype.Type {
	types := make([]sqltype.Type, len(c.Args))
	for i, arg := range c.Args {
		types[i] = arg.Type
	}
	return types
}

// Mismatch says that a function does not take such arguments, and how it is called.
func (c SQLCall) Mismatch(usage string) error {
	names := make([]string, len(c.Args))
	for i, arg := range c.Args {
		names[i] = arg.Type.Name()
	}
	return fmt.Errorf("%s cannot take (%s); write %s, with a CAST where a type differs", c.Name, strings.Join(names, ", "), strings.ReplaceAll(usage, "; ", " or "))
}

func (c SQLCall) mismatch() error { return c.Mismatch(Find(Function, c.Name).Usage) }
