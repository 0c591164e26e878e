// Package logical is a script as relational algebra, with every name resolved and every type known.
package logical

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Role is what a column means besides its value.
type Role uint8

// Every role.
const (
	Plain Role = iota
	// EventTime and ProcessingTime are Flink's time attributes.
	EventTime
	ProcessingTime
	WindowStart
	WindowEnd
)

// Column is one of a Node's.
type Column struct {
	sqltype.Field
	Role Role
	// Shape is set for a window's start, end and time.
	Shape *Shape
	// Unread is set if only the node's own Op needs it.
	Unread bool
	// IsJSON is set if a call such as JSON_OBJECT has made it. As in Flink, it is plain text after anything but a projection, a filter or a union.
	IsJSON bool
}

// IsTime reports whether the column is a time attribute.
func (c Column) IsTime() bool { return c.Role == EventTime || c.Role == ProcessingTime }

// Origin says where in the script a Node comes from.
type Origin struct {
	At int
	// Names are what its operators' ids start with. It has several if equal parts of the script share it.
	Names []string
	// View is the innermost view that it is part of, if any.
	View string
	// Digest is of the query up to here, as it is written. It is set before any rewrite.
	Digest string
}

// Node is one relation. It is made with New, and never changed. One may be the input of many others.
type Node struct {
	Origin
	Op      Op
	Inputs  []*Node
	Columns []Column
}

// Op is what a Node does. Its expressions read the columns of all the inputs, one after another.
type Op interface {
	// Map returns the same with each of its expressions, none of which is nil, replaced.
	Map(change func(*scalar.Expr) *scalar.Expr) Op
	// Describe gives all that tells it from another.
	Describe(show func(*scalar.Expr) string) string
	columns(inputs []*Node) []Column
}

// New works out a node's columns.
func New(origin Origin, op Op, inputs ...*Node) *Node {
	columns := slices.Clone(op.columns(inputs))
	keepsJSON := false
	switch op.(type) {
	case Project, Filter, Union:
		keepsJSON = true
	}
	for i := range columns {
		columns[i].Unread, columns[i].IsJSON = false, columns[i].IsJSON && keepsJSON
	}
	return &Node{origin, op, inputs, columns}
}

// With returns the node with another Op and other inputs.
func (n *Node) With(op Op, inputs ...*Node) *Node { return New(n.Origin, op, inputs...) }

// InputColumns returns those that the node's expressions read.
func (n *Node) InputColumns() []Column { return columnsOf(n.Inputs) }

func columnsOf(inputs []*Node) (columns []Column) {
	for _, input := range inputs {
		columns = append(columns, input.Columns...)
	}
	return columns
}

// Expressions lists those of the node's Op.
func (n *Node) Expressions() (all []*scalar.Expr) {
	n.Op.Map(func(e *scalar.Expr) *scalar.Expr {
		all = append(all, e)
		return e
	})
	return all
}

// Column reads one of the node's columns.
func (n *Node) Column(position int) *scalar.Expr { return n.ColumnAt(n.At, position) }

// ColumnAt is Column for a place in the script.
func (n *Node) ColumnAt(at, position int) *scalar.Expr {
	return scalar.New(scalar.Expr{Kind: scalar.Column, Type: n.Columns[position].Type, At: at, Position: position, IsJSON: n.Columns[position].IsJSON})
}

// AllColumns reads each of the node's columns.
func (n *Node) AllColumns() []*scalar.Expr {
	values := make([]*scalar.Expr, len(n.Columns))
	for i := range values {
		values[i] = n.Column(i)
	}
	return values
}

// ColumnNames returns the names of the node's columns.
func (n *Node) ColumnNames() []string {
	return scalar.Each(n.Columns, func(c Column) string { return c.Name })
}

// Attribute returns the position of the column that an expression passes on with its role.
func Attribute(e *scalar.Expr) (position int, ok bool) {
	for e.Kind == scalar.Retype && e.Implicit {
		e = e.Args[0]
	}
	return e.Position, e.Kind == scalar.Column
}

// ColumnOf describes the column that an expression gives.
func ColumnOf(name string, e *scalar.Expr, input []Column) Column {
	column := Column{Field: sqltype.Field{Name: name, Type: e.Type}, IsJSON: e.MakesJSON()}
	if position, ok := Attribute(e); ok {
		column.Role, column.Shape = input[position].Role, input[position].Shape
	} else if e.Kind == scalar.Call && e.Name == "PROCTIME" {
		column.Role = ProcessingTime
	}
	return column
}

// RoleOf returns the role of what an expression gives.
func RoleOf(e *scalar.Expr, input []Column) Role { return ColumnOf("", e, input).Role }

// Sorted lists all the nodes that some lead to, each once and after its inputs.
func Sorted(roots ...*Node) (sorted []*Node) {
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if !seen[n] {
			seen[n] = true
			for _, input := range n.Inputs {
				visit(input)
			}
			sorted = append(sorted, n)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return sorted
}

// Transform replaces each node, from the sources up, by what change makes of it and its new inputs.
func Transform(roots []*Node, change func(n *Node, inputs []*Node) *Node) []*Node {
	replaced := map[*Node]*Node{}
	current := func(n *Node) *Node { return replaced[n] }
	for _, n := range Sorted(roots...) {
		replaced[n] = change(n, scalar.Each(n.Inputs, current))
	}
	return scalar.Each(roots, current)
}

// Show writes one of the node's expressions for people.
func (n *Node) Show(e *scalar.Expr) string {
	return e.Show(func(position int) string {
		for _, input := range n.Inputs {
			if position < len(input.Columns) {
				return input.Columns[position].Name
			}
			position -= len(input.Columns)
		}
		return "?"
	})
}

// Text lists a plan's nodes, each with the numbers of its inputs.
func Text(roots ...*Node) string {
	var text strings.Builder
	numbers := map[*Node]string{}
	for i, n := range Sorted(roots...) {
		numbers[n] = "#" + strconv.Itoa(i+1)
		line := numbers[n] + " " + n.Op.Describe(n.Show)
		if n.Inputs != nil {
			line += " <- " + strings.Join(scalar.Each(n.Inputs, func(input *Node) string { return numbers[input] }), ", ")
		}
		fmt.Fprintln(&text, line)
	}
	return text.String()
}

func showAll(show func(*scalar.Expr) string, all []*scalar.Expr) string {
	return "(" + strings.Join(scalar.Each(all, show), ", ") + ")"
}

// withoutRoles takes from some columns the roles that a test picks.
func withoutRoles(columns []Column, lost func(Column) bool) []Column {
	return scalar.Each(columns, func(c Column) Column {
		if lost(c) {
			c.Role, c.Shape = Plain, nil
		}
		return c
	})
}

func anyRole(Column) bool      { return true }
func isBound(c Column) bool    { return c.Role == WindowStart || c.Role == WindowEnd }
func isNotClock(c Column) bool { return c.Role != ProcessingTime }
