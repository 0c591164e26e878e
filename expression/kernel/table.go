// Package kernel is the table of functions and operators that every front end shares, and
// the code that computes each of them a column at a time. It is not part of the stable API.
//
// To add a function, add an Entry to the list of its topic, and run
// go test ./expression -run TestTheManualListsTheTable -update.
package kernel

import (
	"slices"
	"sync"
)

// Form says how an entry is written. Each form has names of its own.
type Form uint8

// Every form. A method's first argument is its receiver.
const (
	Function Form = iota
	Operator
	Method
)

// Entry is one function or operator.
type Entry struct {
	Form  Form
	Names []string
	// Usage and Doc are its line in the manual. One that no job file can name has no Usage.
	Usage, Doc string
	// Predicate is set if its second argument has a value for each item of its first.
	Predicate bool
	// MakesLiterals is set if a call on constants that fails is an error of the job, not of every row.
	MakesLiterals bool
	// Volatile is set if it may give another value each time, and so is never worked out ahead.
	Volatile bool
	// MakesJSON is set if its text is JSON, which a call that builds more JSON takes without quoting it.
	MakesJSON bool
	// SQL is set if scripts call it as Flink's function of that name.
	SQL SQLRule
	// orders is set if it tells which of its arguments is less.
	orders bool
	// Of the signatures that need an argument widened, the first that fits wins.
	signatures signatures
}

// Topic is a part of the table, and of the manual.
type Topic struct {
	Title   string
	Entries []*Entry
}

// Topics returns the part of the table that is made for job files. It must not be changed.
var Topics = sync.OnceValue(func() []Topic {
	return []Topic{
		{"Operators", slices.Concat(arithmeticOperators(), comparisonOperators(), logicOperators(), textOperators(), listOperators())},
		{"Numbers", numberFunctions()},
		{"Conversions", conversionFunctions()},
		{"Text", textFunctions()},
		{"Regular expressions", patternFunctions()},
		{"Timestamps and dates", slices.Concat(timeFunctions(), dateFunctions(), timeMethods())},
		{"Durations", durationFunctions()},
		{"Lists", slices.Concat(listFunctions(), predicateFunctions())},
		{"Maps", mapFunctions()},
		{"JSON", jsonFunctions()},
		{"URLs", urlFunctions()},
		{"Hashes and encodings", hashFunctions()},
	}
})

// SQLTopics returns the rest of the table: Flink's functions, whose names are in upper case.
var SQLTopics = sync.OnceValue(func() []Topic {
	return []Topic{
		{"Conversions and conditions", sqlConversionFunctions()},
		{"Numbers", sqlNumberFunctions()},
		{"Text", sqlTextFunctions()},
		{"Patterns", sqlPatternFunctions()},
		{"Dates and times", slices.Concat(sqlTimeFunctions(), sqlLayoutFunctions())},
		{"Arrays and maps", sqlCollectionFunctions()},
		{"JSON", sqlJSONFunctions()},
	}
})

// byName is set in init, since the table's own rules look in it.
var byName func() map[Form]map[string]*Entry

func init() { byName = sync.OnceValue(indexByName) }

func indexByName() map[Form]map[string]*Entry {
	index := map[Form]map[string]*Entry{Function: {}, Operator: {}, Method: {}}
	for _, topic := range slices.Concat(Topics(), SQLTopics()) {
		for _, entry := range topic.Entries {
			for _, name := range entry.Names {
				if index[entry.Form][name] != nil {
					panic("the table of functions has " + name + " twice")
				}
				index[entry.Form][name] = entry
			}
		}
	}
	return index
}

// Find returns nil for an unknown name.
func Find(form Form, name string) *Entry { return byName()[form][name] }

// Names lists the names of a form, in order.
func Names(form Form) (names []string) {
	for name := range byName()[form] {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func function(name, usage, doc string, all ...signature) *Entry {
	return &Entry{Form: Function, Names: []string{name}, Usage: usage, Doc: doc, signatures: all}
}

func operation(name, usage, doc string, all ...signature) *Entry {
	return &Entry{Form: Operator, Names: []string{name}, Usage: usage, Doc: doc, signatures: all}
}

func method(name, usage, doc string, all ...signature) *Entry {
	return &Entry{Form: Method, Names: []string{name}, Usage: usage, Doc: doc, signatures: all}
}

func (e *Entry) alias(name string) *Entry {
	e.Names = append(e.Names, name)
	return e
}

func (e *Entry) or(more ...signature) *Entry {
	e.signatures = append(e.signatures, more...)
	return e
}

func (e *Entry) ordering() *Entry {
	e.orders = true
	return e
}

func (e *Entry) makingLiterals() *Entry {
	e.MakesLiterals = true
	return e
}
