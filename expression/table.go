package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

type params = []batch.Type

// overload is what a name means for arguments of certain types.
type overload struct {
	params params
	result batch.Type
	// bind makes the kernel, and may check and prepare constant arguments.
	bind func(args []node) (kernel, error)
}

// table holds overloads by name. Of those that need widening, the first that fits wins.
type table map[string][]overload

// A method's first parameter is its receiver.
var operators, functions, methods = table{}, table{}, table{}

func init() {
	defineArithmetic()
	defineComparisons()
	defineLogic()
	defineMath()
	defineConversions()
	defineText()
	defineLists()
	defineTimestamps()
	defineDurations()
}

// add defines an overload whose result is null if any argument is.
func (t table) add(name string, takes params, result batch.Type, run kernel) {
	t.addBound(name, takes, result, func([]node) (kernel, error) { return strict(run), nil })
}

func (t table) addBound(name string, takes params, result batch.Type, bind func([]node) (kernel, error)) {
	t[name] = append(t[name], overload{takes, result, bind})
}

func (t table) names() []string { return slices.Sorted(maps.Keys(t)) }

// fit chooses the overload that fits the arguments, and widens them to it.
func fit(text, name string, overloads []overload, args []node) (overload, []node, error) {
	given := make(params, len(args))
	for i, arg := range args {
		given[i] = arg.typ
	}
	found := slices.IndexFunc(overloads, func(o overload) bool { return slices.Equal(given, o.params) })
	if found < 0 {
		found = slices.IndexFunc(overloads, func(o overload) bool { return slices.EqualFunc(given, o.params, widens) })
	}
	if found < 0 {
		return overload{}, nil, fmt.Errorf("in %s, %s cannot take %s; %s", text, name, describe(given), typeRemedy(name, given, overloads))
	}
	chosen := overloads[found]
	widened := make([]node, len(args))
	for i, arg := range args {
		widened[i] = widen(arg, chosen.params[i])
	}
	return chosen, widened, nil
}

// resolve applies the overload that fits the arguments.
func resolve(text, name string, overloads []overload, args ...node) (node, error) {
	chosen, widened, err := fit(text, name, overloads, args)
	if err != nil {
		return node{}, err
	}
	run, err := chosen.bind(widened)
	if err != nil {
		return node{}, fmt.Errorf("in %s, %w", text, err)
	}
	return apply(text, chosen.result, run, widened...), nil
}

// reduce applies an overload of two arguments to any number, from the left.
func reduce(text, name string, overloads []overload, args []node) (result node, err error) {
	result = args[0]
	for _, arg := range args[1:] {
		if result, err = resolve(text, name, overloads, result, arg); err != nil {
			break
		}
	}
	return result, err
}

func describe(types params) string {
	names := make([]string, len(types))
	for i, typ := range types {
		names[i] = typeName(typ)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func typeRemedy(name string, given params, overloads []overload) string {
	has := func(typ batch.Type) bool { return slices.Contains(given, typ) }
	switch isNumber := has(batch.Int) || has(batch.Float); {
	case name == "not":
		return "put the whole condition after it in brackets"
	case name == "[]" && given[0] == batch.String:
		return "take one character with a slice, such as [0:1]"
	case name == "[]" || name == "[:]":
		return "give a list or a string, and ints for positions"
	case comparisons[name] == 0 && name != "+" && name != "-":
	case has(batch.Timestamp) && (isNumber || has(batch.String)):
		return `write a time as date("2026-01-31") or unix_ms(x), and a length of time as duration("5s")`
	case has(durationType) && (isNumber || has(batch.String)):
		return `write a length of time as duration("5s"), or make it a number with .Seconds()`
	case has(batch.String) && isNumber:
		return "convert one side with string(), int() or float()"
	}
	forms := make([]string, len(overloads))
	for i, o := range overloads {
		forms[i] = describe(o.params)
	}
	return "it takes " + strings.Join(forms, " or ")
}
