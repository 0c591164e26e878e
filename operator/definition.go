package operator

// Settings is a pointer to a struct that a job file fills in. A field is a
// setting if it has these tags:
//
//	setting:"name"            its name; add ",required" if it has no default, and
//	                          ",shorthand" if a lone value may stand for the struct
//	setting:",inline"         on a struct, to add its fields as if it were embedded
//	doc:"One sentence."       what it does
//	oneof:"a b c"             for a string, the values allowed
//
// A field may be a string, bool, int, int64, float64, time.Duration, Expression,
// encoding.TextUnmarshaler, Named, Choice, or a struct, slice or pointer of these. A lone
// value stands for a slice of one. Embedded structs add their fields, and a
// pointer stays nil if its setting is absent.
type Settings interface {
	// Plan checks the settings against the inputs. Errors made with At are shown
	// at that setting's line and column.
	Plan(p *Planner) (*Plan, error)
}

// Expression is the text of a setting in expr-lang's syntax.
type Expression string

// Named is a mapping in a job file, in the order that it was written.
type Named[T any] []Entry[T]

// Entry is one name and value of a Named.
type Entry[T any] struct {
	Name  string
	Value T
}

// Choice is a setting that names one of several things, each with settings of its
// own: a lone name, or a mapping of "name" and those settings.
type Choice struct {
	// Name is empty if the setting is absent.
	Name string
	// Decode fills in the struct that settings points to from the rest of the
	// mapping. Return its error from Plan as it is.
	Decode func(settings any) error
}

// Definition is a type of operator.
type Definition struct {
	// Type is the name that job files use.
	Type    string
	Summary string
	// Inputs names the settings that connect it to other operators, usually just
	// "input". A source has none.
	Inputs []string
	// Settings returns new settings that hold the defaults.
	Settings func() Settings
}

// Describe makes it an Extension.
func (d Definition) Describe() Description {
	return Description{Kind: OperatorKind, Name: d.Type, Summary: d.Summary, Defaults: d.Settings()}
}
