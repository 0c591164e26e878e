package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// Argument is what is known of an argument before there is any row.
type Argument struct {
	Type batch.Type
	// Constant has one row, or is nil unless the value is known.
	Constant *batch.Column
}

func (a Argument) known() bool { return a.Constant != nil && !a.Constant.IsNull(0) }

func (a Argument) text() (string, bool) {
	if !a.known() || a.Type != batch.String {
		return "", false
	}
	return string(a.Constant.Text(0)), true
}

func (a Argument) int() (int64, bool) {
	if !a.known() || a.Type != batch.Int {
		return 0, false
	}
	return a.Constant.Ints[0], true
}

// Overload is what an entry means for arguments of certain types.
type Overload struct {
	// Entry is nil for a cast, a conditional, a field, a struct and a user's function.
	Entry *Entry
	// Params are the types that the arguments must have by the time that it is bound.
	Params []batch.Type
	// Result, if it is a decimal that was computed from numbers, may be changed to any
	// other decimal. The kernel then rounds to that scale and checks that precision.
	Result batch.Type
	// User is set for a user's function.
	User *UserFunction
	bind binder
}

// Resolve chooses the signature that fits some arguments.
func (e *Entry) Resolve(args []Argument) (Overload, error) {
	given := make([]batch.Type, len(args))
	for i, arg := range args {
		given[i] = arg.Type
	}
	var chosen *signature
	var types []batch.Type
	var bound bindings
	for i, s := range e.signatures {
		fitted, variables, err := s.fit(args)
		if err != nil && len(e.signatures) == 1 && !errors.Is(err, errNoFit) {
			return Overload{}, err
		}
		exact := err == nil && slices.Equal(fitted, given)
		if exact || err == nil && chosen == nil {
			chosen, types, bound = &e.signatures[i], fitted, variables
		}
		if exact {
			break
		}
	}
	if chosen == nil {
		return Overload{}, e.mismatch(given)
	}
	for i := range types {
		// Otherwise the left side's order would win, and both a < b and b < a could hold.
		if e.orders && reordersFields(given[i], types[i]) {
			return Overload{}, fmt.Errorf("%s and %s list their fields in different orders, so neither is less; give both one order, as with cast()", given[i], types[i])
		}
	}
	o := Overload{Entry: e, Params: types, bind: chosen.bind}
	var err error
	if derive, ok := chosen.result.(rule); ok {
		widened := slices.Clone(args)
		for i, typ := range types {
			if typ != given[i] {
				widened[i] = Argument{Type: typ}
			}
		}
		o.Result, err = derive(widened)
	} else {
		o.Result, err = bound.typeOf(chosen.result, Null)
	}
	return o, err
}

func (e *Entry) mismatch(given []batch.Type) error {
	described := make(params, len(given))
	for i, typ := range given {
		described[i] = typ
	}
	return fmt.Errorf("%s cannot take %s; %s", e.Names[0], described, e.remedy(given))
}

func (e *Entry) remedy(given []batch.Type) string {
	name := e.Names[0]
	has := func(typ batch.Type) bool { return slices.Contains(given, typ) }
	switch isNumber := has(batch.Float) || slices.ContainsFunc(given, isExact); {
	case e.Form != Operator:
	case name == "not":
		return "put the whole condition after it in brackets"
	case name == "[]" && has(batch.String) && given[0] == batch.String:
		return "take one character with a slice, such as [0:1]"
	case comparisons[name] == 0 && name != "+" && name != "-":
	case has(batch.Date) && has(batch.String):
		return `write a date as toDate("2026-01-31")`
	case has(batch.Timestamp) && (isNumber || has(batch.String)):
		return `write a time as date("2026-01-31") or unix_ms(x), and a length of time as duration("5s")`
	case has(Duration) && (isNumber || has(batch.String)):
		return `write a length of time as duration("5s"), or make it a number with .Seconds()`
	case has(batch.String) && isNumber:
		return "convert one side with string(), int(), float() or decimal()"
	}
	forms := make([]string, len(e.signatures))
	for i, s := range e.signatures {
		forms[i] = s.params.String()
	}
	return "it takes " + strings.Join(forms, " or ")
}

// Bound is an Overload that is ready to run. Many goroutines may use one at once.
type Bound struct {
	text   string
	result batch.Type
	run    kernel
}

// Bind checks and prepares the constant arguments. Failures name the call by text.
// Only a user's function looks at the input.
func (o Overload) Bind(text string, args []Argument, input batch.Schema) (bound *Bound, err error) {
	if !slices.EqualFunc(args, o.Params, func(arg Argument, typ batch.Type) bool { return arg.Type == typ }) {
		return nil, errors.New("the arguments have changed their types since the call was resolved")
	}
	bound = &Bound{text: text, result: o.Result}
	if o.User != nil {
		bound.run, err = o.User.bind(input)
	} else {
		bound.run, err = o.bind(args)
	}
	return bound, err
}

// Run computes a value for each row of a frame.
func (b *Bound) Run(f *Frame, args []*Vector) *Vector {
	c := f.newCall(b.text, b.result, args)
	b.run(c)
	return c.result()
}

// Fold computes a call whose arguments are all constant. It returns neither
// a value nor an error for a result that is too large to keep.
func (b *Bound) Fold(args []Argument) (*batch.Column, error) {
	vectors := make([]*Vector, len(args))
	for i, arg := range args {
		vectors[i] = ConstantVector(*arg.Constant)
	}
	folded := b.Run(NewFrame(&batch.Batch{Len: 1}, nil, &Budget{spent: budgetBytes - foldedBytes}), vectors)
	switch {
	case len(folded.failures) == 0:
		return &folded.Column, nil
	case errors.Is(folded.failures[0].reason, errOverBudget):
		return nil, nil
	}
	return nil, folded.failures[0].reason
}
