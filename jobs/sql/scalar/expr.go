// Package scalar gives SQL's expressions their types, and writes them as a job file's.
package scalar

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Kind says what an Expr computes.
type Kind uint8

// Every kind.
const (
	// Column is the input's column at Position.
	Column Kind = iota
	// Constant is Value.
	Constant
	// Operator applies one of those that Job writes in a form of its own, such as AND, = or CASE.
	Operator
	// Call applies a function of the table, or a user's, to Args and then Settings.
	Call
	// Retype is Args[0] under another type that the same column holds.
	Retype
	// Aggregate is a call, by its name in job files, that an operator computes over several rows.
	Aggregate
	// Qualified is the column Args[0] of the row that Name stands for: a side of a join, or a pattern's variable.
	Qualified
	// Pending is what only the query around it can give a value, such as a subquery. Name and Position are the query's to choose.
	Pending
)

// mostDepth is above syntax.MostDepth, since each conversion and each WHEN is a level.
const mostDepth = 4000

// Expr is a typed expression. It is made with New, and never changed. One may be a part of many others.
type Expr struct {
	Kind Kind
	Type sqltype.Type
	// At is its offset in the script.
	At       int
	Name     string
	Args     []*Expr
	Settings []string
	Position int
	// Value has one row.
	Value *batch.Column
	// Implicit is set for a conversion that the script does not spell out.
	Implicit bool
	// Volatile is set if it, or a part of it, may give another value each time.
	Volatile bool
	// IsJSON is set for a column that a call such as JSON_OBJECT has made.
	IsJSON bool

	// unreadable is why a CAST of constant text fails every row that reaches it.
	unreadable error

	key   Key
	depth int
}

// Key is equal for expressions that always have equal values.
type Key = xxh3.Uint128

// New completes an expression.
func New(e Expr) *Expr {
	if err := e.Type.Check(); err != nil {
		syntax.Fail(e.At, "%w", err)
	}
	text := binary.AppendVarint([]byte{byte(e.Kind)}, int64(e.Position))
	for _, part := range append([]string{e.Name, e.Type.Name()}, e.Settings...) {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	if e.Value != nil {
		text = append(text, constantText(&e)...)
	}
	e.depth = 0
	for i, arg := range e.Args {
		digest, depth := arg.key.Bytes(), arg.depth+1
		if e.Kind == Operator && e.Name == "CASE" {
			depth += i
		}
		text, e.depth, e.Volatile = append(text, digest[:]...), max(e.depth, depth), e.Volatile || arg.Volatile
	}
	if e.depth > mostDepth {
		syntax.Fail(e.At, "with its views written out, this expression nests over %d deep; make it simpler, or keep its cases in a table and join that", mostDepth)
	}
	if e.Volatile {
		text = binary.AppendVarint(text, int64(e.At))
	}
	e.key = xxh3.Hash128(text)
	return &e
}

// Key returns the expression's digest.
func (e *Expr) Key() Key { return e.key }

// NewColumn reads a column of the input.
func NewColumn(at, position int, t sqltype.Type) *Expr {
	return New(Expr{Kind: Column, Type: t, At: at, Position: position})
}

// NewConstant takes a column of one row.
func NewConstant(at int, t sqltype.Type, value batch.Column) *Expr {
	return New(Expr{Kind: Constant, Type: t.WithNotNull(!value.IsNull(0)), At: at, Value: &value})
}

// NewInt makes a constant of any type that is held as an integer.
func NewInt(at int, t sqltype.Type, n int64) *Expr {
	return NewConstant(at, t, batch.Column{Type: t.Column(), Ints: []int64{n}})
}

// NewBool makes TRUE or FALSE.
func NewBool(at int, truth bool) *Expr {
	value := batch.Column{Type: batch.Bool}
	value.AppendBool(truth)
	return NewConstant(at, sqltype.Of(sqltype.Boolean), value)
}

// NewText makes a constant of text or bytes.
func NewText(at int, t sqltype.Type, text string) *Expr {
	value := batch.Column{Type: t.Column()}
	value.AppendString(text)
	return NewConstant(at, t, value)
}

// NewNull makes a null of a type.
func NewNull(at int, t sqltype.Type) *Expr {
	syntax.Check(at, t.Check())
	value := batch.Column{Type: t.Column()}
	value.AppendNull()
	return NewConstant(at, t, value)
}

// Bare returns the expression without any Retype around it.
func (e *Expr) Bare() *Expr {
	for e.Kind == Retype {
		e = e.Args[0]
	}
	return e
}

// Column reports whether the expression is just a column, and which.
func (e *Expr) Column() (position int, ok bool) { return e.Bare().Position, e.Bare().Kind == Column }

// Is reports whether the expression applies an operator.
func (e *Expr) Is(operator string) bool { return e.Kind == Operator && e.Name == operator }

// IsNull reports whether the expression is the constant null.
func (e *Expr) IsNull() bool { return e.Kind == Constant && e.Value.IsNull(0) }

// Int returns a constant that is held as an integer.
func (e *Expr) Int() (int64, bool) {
	if e.Kind != Constant || e.IsNull() || len(e.Value.Ints) == 0 {
		return 0, false
	}
	return e.Value.Ints[0], true
}

// Text returns a constant of text.
func (e *Expr) Text() (string, bool) {
	if e.Kind != Constant || e.IsNull() || !e.Type.IsText() {
		return "", false
	}
	return string(e.Value.Text(0)), true
}

// All gives each part of the expression once, before its own parts.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) {
		seen := map[*Expr]bool{}
		var visit func(*Expr) bool
		visit = func(e *Expr) bool {
			if seen[e] {
				return true
			}
			seen[e] = true
			return yield(e) && !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !visit(arg) })
		}
		visit(e)
	}
}

// Find returns the first part that is of a kind, or nil.
func (e *Expr) Find(kind Kind) *Expr {
	for part := range e.All() {
		if part.Kind == kind {
			return part
		}
	}
	return nil
}

// Columns lists the positions that some expressions read, in order. A nil one reads none.
func Columns(all ...*Expr) (positions []int) {
	for _, e := range all {
		if e == nil {
			continue
		}
		for part := range e.All() {
			if part.Kind == Column {
				positions = append(positions, part.Position)
			}
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// Replace returns the expression with each outermost part for which change returns one replaced by that. It takes nil.
func (e *Expr) Replace(change func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	done := map[*Expr]*Expr{}
	var visit func(*Expr) *Expr
	visit = func(old *Expr) *Expr {
		result, found := done[old]
		if found {
			return result
		}
		if result = change(old); result == nil {
			rebuilt := *old
			if rebuilt.Args = Each(old.Args, visit); slices.Equal(rebuilt.Args, old.Args) {
				result = old
			} else {
				result = New(rebuilt)
			}
		}
		done[old] = result
		return result
	}
	return visit(e)
}

// Substitute puts an expression in the place of each column.
func (e *Expr) Substitute(values []*Expr) *Expr {
	return e.Replace(func(part *Expr) *Expr {
		if part.Kind != Column {
			return nil
		}
		return values[part.Position]
	})
}

// Move gives each column another position.
func (e *Expr) Move(to func(position int) int) *Expr {
	return e.Replace(func(part *Expr) *Expr {
		if part.Kind != Column {
			return nil
		}
		return NewColumn(part.At, to(part.Position), part.Type)
	})
}

// Each returns what a function makes of each item.
func Each[T, U any](items []T, f func(T) U) []U {
	if items == nil {
		return nil
	}
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
