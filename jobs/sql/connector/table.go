// Package connector turns a table's options into the source or the sink of a job file. It reports with syntax.Fail.
package connector

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Table is what a connector is told of a CREATE TABLE.
type Table struct {
	Name string
	At   int
	// Columns leaves out those that are computed.
	Columns                   []Column
	PartitionKeys, PrimaryKey []string
	// Options has each key once, with any OPTIONS hint applied.
	Options []syntax.Option
}

// Column is physical, unless it has a Metadata key.
type Column struct {
	sqltype.Field
	At       int
	Metadata string
	// Virtual columns are only read.
	Virtual bool
}

// Reading is how some columns of a table are read.
type Reading struct {
	// Operator has the source's type and settings.
	Operator *document.Node
	// Fields are its columns, and Values gives each column that was asked for from those.
	Fields []sqltype.Field
	Values []*scalar.Expr
	// Filters is set if the operator takes a condition on its Fields as the setting where.
	Filters bool
	// SetsAside is set if it has the side output errors.
	SetsAside bool
}

// Writing is how rows are written to a table.
type Writing struct {
	// Operator has the sink's type and settings.
	Operator *document.Node
	// Names are the columns that it is to be given, and Values gives each from the table's Columns that are not Virtual.
	Names  []string
	Values []*scalar.Expr
}

// IsReadByZone reports whether the session's zone decides how text is read as some column's timestamps.
// A connector of the user's own goes by its own options.
func (t *Table) IsReadByZone() bool {
	hasFormat := slices.ContainsFunc(t.Options, func(o syntax.Option) bool {
		return o.Key.Text == "connector" && (strings.EqualFold(o.Value.Text, "filesystem") || strings.EqualFold(o.Value.Text, "kafka"))
	})
	return hasFormat && slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type.Holds(sqltype.Timestamp) || c.Type.Holds(sqltype.TimestampLTZ) })
}
