package syntax

import "github.com/tidemark/tidemark/expression/sqltype"

// Statement is a pointer to one of the types in this file that embed Place.
type Statement interface{ Start() int }

// Creation is what all CREATE statements have.
type Creation struct {
	Place
	Path                            Path
	Temporary, IfNotExists, Replace bool
}

// CreateTable has a Like, an As or neither.
type CreateTable struct {
	Creation
	Columns []Column
	// Order, in place of Columns, lists the columns of As in another order.
	Order         []Name
	Watermark     *Watermark
	PrimaryKey    []Name
	PartitionKeys []Name
	Options       []Option
	Like          *Like
	As            Query
	// End is the offset after its last token.
	End int
}

// Column is physical, unless it has a Computed value or a Metadata key.
type Column struct {
	Name     Name
	Type     sqltype.Type
	Computed Expr
	Metadata string
	Virtual  bool
	// First and After are where ALTER TABLE puts it.
	First bool
	After *Name
}

// Watermark is WATERMARK FOR Column AS Value.
type Watermark struct {
	Column Name
	Value  Expr
}

// Like copies another table.
type Like struct {
	Path Path
	// Choices has INCLUDING, EXCLUDING or OVERWRITING for each part that it names, such as OPTIONS or ALL.
	Choices map[string]string
}

// CreateView names a query.
type CreateView struct {
	Creation
	NamedQuery
	End int
}

// CreateFunction names a class.
type CreateFunction struct {
	Creation
	Class Name
}

// CreateSpace makes a DATABASE or a CATALOG.
type CreateSpace struct {
	Creation
	Kind    string
	Options []Option
}

// Drop removes a TABLE, VIEW, FUNCTION, DATABASE or CATALOG.
type Drop struct {
	Place
	Kind                         string
	Path                         Path
	Temporary, IfExists, Cascade bool
}

// Alter changes a TABLE or a VIEW in one way.
type Alter struct {
	Place
	Kind     string
	Path     Path
	IfExists bool
	RenameTo Path
	// RenameColumn, unless nil, has a column's old name and its new one.
	RenameColumn *[2]Name
	Set          []Option
	Reset        []Name
	As           Query
	// Add and Modify have columns, a watermark or a primary key.
	Add, Modify                   *CreateTable
	DropColumns                   []Name
	DropWatermark, DropPrimaryKey bool
}

// Use chooses the current catalog or database.
type Use struct {
	Place
	Catalog bool
	Path    Path
}

// Insert writes a query's rows to a table.
type Insert struct {
	Place
	Table   *TableName
	Columns []Name
	// Partition gives some columns one value for all rows.
	Partition []SelectItem
	Query     Query
}

// Print is a query that stands alone.
type Print struct {
	Place
	Query Query
}

// StatementSet is inserts that Flink runs as one job.
type StatementSet struct {
	Place
	Inserts []*Insert
}

// Set gives a key a value, or with no key lists those that have one.
type Set struct {
	Place
	Option
}

// Reset takes back a Set, or with no key all of them.
type Reset struct {
	Place
	Key Name
}

// Explain shows the plan of an *Insert, a *Print, a *StatementSet or a *CreateTable.
type Explain struct {
	Place
	Statement Statement
}

// Show lists things. What is such as TABLES, CURRENT DATABASE, COLUMNS or CREATE TABLE. DESCRIBE is SHOW COLUMNS.
type Show struct {
	Place
	What string
	Path Path
	// Like, unless nil, is the pattern that names must match, or with Unlike must not.
	Like           *Name
	Unlike, NoCase bool
}

// NoEffect is a statement that only Flink's own process needs, such as ADD JAR.
type NoEffect struct{ Place }

// Created returns the name that the statement gives.
func (c Creation) Created() Path { return c.Path }
