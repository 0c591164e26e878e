package syntax

// Query is a *Select, *Values, *SetOperation, *Ordered or *With.
type Query interface {
	Start() int
	isQuery()
}

// Select is one SELECT, up to its ORDER BY.
type Select struct {
	Place
	Distinct bool
	Items    []SelectItem
	// From, Where, Having and Qualify may be nil.
	From                   Source
	Where, Having, Qualify Expr
	// GroupBy is nil if there is no such clause.
	GroupBy *Grouping
	// DistinctSets is set for GROUP BY DISTINCT, which takes a grouping set that comes again only once.
	DistinctSets bool
	Windows      []NamedWindow
	Hints        []Hint
}

// SelectItem is an expression or a *Star. Its Alias may be empty.
type SelectItem struct {
	Value Expr
	Alias Name
}

// NamedWindow is an entry of a WINDOW clause.
type NamedWindow struct {
	Name   Name
	Window *Window
}

// GroupingKind says how a Grouping makes sets of keys from its parts.
type GroupingKind uint8

// Every kind of grouping.
const (
	// Key is one expression, and AllOf takes one set from each part.
	Key GroupingKind = iota
	AllOf
	GroupingSets
	Rollup
	Cube
)

// Grouping is a GROUP BY, or a part of one.
type Grouping struct {
	At    int
	Kind  GroupingKind
	Key   Expr
	Parts []*Grouping
}

// Values is rows that are written out.
type Values struct {
	Place
	Rows [][]Expr
}

// SetOperation is a UNION, INTERSECT or EXCEPT of two or more queries.
type SetOperation struct {
	Place
	Name    string
	All     bool
	Queries []Query
}

// Ordered is a query with ORDER BY, LIMIT or OFFSET.
type Ordered struct {
	Place
	Query   Query
	OrderBy []OrderItem
	// Limit is -1 if there is none.
	Limit, Offset int
}

// With names some queries for the length of another.
type With struct {
	Place
	Tables []NamedQuery
	Query  Query
}

// NamedQuery is a common table expression or a view. Columns, if there are any, rename the query's.
type NamedQuery struct {
	Name    Name
	Columns []Name
	Query   Query
}

func (*Select) isQuery()       {}
func (*Values) isQuery()       {}
func (*SetOperation) isQuery() {}
func (*Ordered) isQuery()      {}
func (*With) isQuery()         {}

// Source is what follows FROM: a *TableName, *Derived, *TableCall, *Unnest, *Aliased, *Versioned, *Join or *Match.
type Source interface {
	Start() int
	isSource()
}

// TableName names a table, a view or a common table expression.
type TableName struct {
	Place
	Path  Path
	Hints []Hint
}

// Hint is one call in a /*+ ... */ comment. An option with no key has only a Value.
type Hint struct {
	Name    Name
	Options []Option
}

// Option is 'key' = 'value'.
type Option struct{ Key, Value Name }

// Derived is a query in brackets.
type Derived struct {
	Place
	Query Query
}

// TableCall calls a window function or a user's table function.
type TableCall struct {
	Place
	Call *Call
}

// Unnest gives a row for each item of an array, a map or a multiset.
type Unnest struct {
	Place
	Items   Expr
	Ordinal bool
}

// Aliased renames a source, and its columns if there are any.
type Aliased struct {
	Place
	Source  Source
	Alias   Name
	Columns []Name
}

// Versioned is a source FOR SYSTEM_TIME AS OF a time.
type Versioned struct {
	Place
	Source Source
	AsOf   Expr
}

// Join has an On, a Using, Natural or none of them. Its Kind is INNER, LEFT, RIGHT or FULL.
type Join struct {
	Place
	Kind        string
	Left, Right Source
	On          Expr
	Using       []Name
	Natural     bool
}

// Match is MATCH_RECOGNIZE.
type Match struct {
	Place
	Source      Source
	PartitionBy []Expr
	OrderBy     []OrderItem
	Measures    []SelectItem
	// Skip is "past last row", "to next row", "to first" or "to last". The last two have a SkipTo.
	Skip   string
	SkipTo Name
	// Pattern has the variables and the marks between them.
	Pattern []PatternPart
	Within  Expr
	Define  []SelectItem
	// TimedOut asks for the partial matches that WITHIN ended, in place of the matches.
	TimedOut bool
}

// PatternPart is a variable, or else a mark or a number.
type PatternPart struct {
	Name
	IsVariable bool
}

func (*TableName) isSource() {}
func (*Derived) isSource()   {}
func (*TableCall) isSource() {}
func (*Unnest) isSource()    {}
func (*Aliased) isSource()   {}
func (*Versioned) isSource() {}
func (*Join) isSource()      {}
func (*Match) isSource()     {}
