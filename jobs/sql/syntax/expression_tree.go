package syntax

import (
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
)

// Name is an identifier, or other text with its place.
type Name struct {
	At   int
	Text string
}

// Path is names with dots between them.
type Path []Name

func (p Path) String() string { return strings.Join(Texts(p), ".") }

// Last returns the name without those that qualify it.
func (p Path) Last() Name { return p[len(p)-1] }

// Texts returns names without their places.
func Texts(names []Name) []string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return texts
}

// Expr is a pointer to one of the types below that embed Place.
type Expr interface{ Start() int }

// Place is where an expression is shown in a message.
type Place struct{ At int }

// Start returns the offset.
func (p Place) Start() int { return p.At }

// Reference names a column, which a table may qualify and fields may follow.
type Reference struct {
	Place
	Path Path
	// Quoted is set if the first name is in backquotes.
	Quoted bool
}

// Star is * or table.*.
type Star struct {
	Place
	Qualifier Path
}

// LiteralKind says how a Literal is written.
type LiteralKind uint8

// Every kind of literal.
const (
	NullLiteral LiteralKind = iota
	BooleanLiteral
	NumberLiteral
	StringLiteral
	BytesLiteral
	DateLiteral
	TimeLiteral
	TimestampLiteral
	TimestampLTZLiteral
	IntervalLiteral
)

// Literal is a value. A keyword that is a function's argument, such as the YEAR of EXTRACT, is a string in upper case.
type Literal struct {
	Place
	Kind LiteralKind
	// Text has a number's or an interval's sign, and the bytes of a BytesLiteral.
	Text string
	Span sqltype.Span
}

// Operation applies an operator. These are their names, where a and b are Args:
//
//	a + b, likewise - * / % || = <> < <= > >= AND OR; the last two take any number
//	(a - b) DAY: - of a, b and an interval of that unit
//	+a, -a, NOT a; "a NOT x b" is NOT of "a x b"
//	IS NULL, IS TRUE, IS FALSE, IS DISTINCT FROM; each "IS NOT x" is NOT of "IS x"
//	IN: a and the items; BETWEEN and BETWEEN SYMMETRIC: a and the ends
//	CASE: conditions and values in turn, and then the ELSE
//	ARRAY, MAP, ROW: the parts; []: a and the index
type Operation struct {
	Place
	Name string
	Args []Expr
}

// Call applies a function. Those with a syntax of their own have plain arguments here: see special.go.
type Call struct {
	Place
	// Name is in upper case, and Written is as it is in the script.
	Name, Written string
	Args          []Expr
	// ArgNames has an entry for each argument if any is written as name => value.
	ArgNames []Name
	Distinct bool
	// Nulls is IGNORE, RESPECT or empty.
	Nulls  string
	Order  []OrderItem
	Filter Expr
	Over   *Window
}

// Cast is CAST or TRY_CAST.
type Cast struct {
	Place
	Value Expr
	Type  sqltype.Type
	Try   bool
}

// Field reads a field of a row that is not a plain Reference.
type Field struct {
	Place
	Of   Expr
	Name string
}

// SubqueryKind says what is asked of a Subquery.
type SubqueryKind uint8

// Every kind of subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	InSubquery
	// QuantifiedSubquery follows ANY, SOME or ALL.
	QuantifiedSubquery
)

// Subquery is a query within an expression.
type Subquery struct {
	Place
	Kind  SubqueryKind
	Query Query
	// Value is what is looked for in its rows.
	Value Expr
}

// TableArgument is TABLE name, or a query, given to a table function.
type TableArgument struct {
	Place
	Source      Source
	PartitionBy []Expr
}

// Window is what follows OVER.
type Window struct {
	At int
	// Base names one in the WINDOW clause.
	Base        *Name
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame
}

// Frame is the rows before the current one that a Window covers.
type Frame struct {
	At   int
	Rows bool
	// Unbounded frames have all of them. Otherwise Preceding is nil for CURRENT ROW.
	Unbounded bool
	Preceding Expr
}

// OrderItem is one term of an ORDER BY.
type OrderItem struct {
	Value                  Expr
	Descending, NullsFirst bool
}
