package operator

// Kind is a sort of thing that job files use by name.
type Kind string

// The kinds of Extension. Each has names of its own.
const (
	// OperatorKind is a Definition: a source, a sink, or anything between.
	OperatorKind Kind = "operator"
	// AggregateKind is called under the aggregate of a window or an over.
	AggregateKind Kind = "aggregate"
	// FunctionKind is called in expressions.
	FunctionKind Kind = "function"
	// StrategyKind is a watermark operator's strategy.
	StrategyKind Kind = "strategy"
)

// Extension is something that a program adds to tidemark: a Definition, an
// expression.Function, or what package typed makes. It takes the place of a
// built-in with the same kind and name, so a new release never changes its meaning.
type Extension interface {
	Describe() Description
}

// Description is what listings show of an Extension.
type Description struct {
	Kind          Kind
	Name, Summary string
	// Defaults, if it has settings, points to a new struct of them; see Settings.
	Defaults any
}

// Extensions finds what a program has added.
type Extensions interface {
	// Find returns nil for an unknown name.
	Find(kind Kind, name string) Extension
	Names(kind Kind) []string
}

// Extension returns what a setting names, or nil. A job runs only on nodes that
// have all that its operators find.
func (p *Planner) Extension(kind Kind, name string) Extension {
	if p == nil || p.Extensions == nil {
		return nil
	}
	return p.Extensions.Find(kind, name)
}

// ExtensionNames lists the names of a kind, for a message about an unknown one.
func (p *Planner) ExtensionNames(kind Kind) []string {
	if p == nil || p.Extensions == nil {
		return nil
	}
	return p.Extensions.Names(kind)
}
