package tree

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
)

// The functions here check types, widen arguments, and work out at once what is constant.
// Their text is how the front end writes the node, for errors now and failures later.

// maxLevels bounds how deep Each may nest.
const maxLevels = 64

// NewColumn reads a column of the input.
func NewColumn(position int, typ batch.Type) *Node {
	return &Node{Kind: Column, Type: typ, Position: position}
}

// NewLiteral takes a column of one row.
func NewLiteral(value batch.Column) *Node {
	return &Node{Kind: Literal, Type: value.Type, Value: &value}
}

// NewInt makes a literal of any type that is held in Column.Ints.
func NewInt(typ batch.Type, value int64) *Node {
	return NewLiteral(batch.Column{Type: typ, Ints: []int64{value}})
}

// NewText makes a literal of a string or bytes.
func NewText(typ batch.Type, text string) *Node {
	value := batch.Column{Type: typ}
	value.AppendString(text)
	return NewLiteral(value)
}

// NewDecimal makes a literal of the narrowest type that holds a number.
func NewDecimal(number batch.Decimal) *Node {
	value := batch.Column{Type: kernel.DecimalFor(number)}
	value.AppendUnscaled(number.Unscaled)
	return NewLiteral(value)
}

// NewNull makes a null, whose type may be kernel.Null.
func NewNull(typ batch.Type) *Node {
	value := batch.Column{Type: typ}
	value.AppendNull()
	return NewLiteral(value)
}

func within(text string, err error) error { return fmt.Errorf("in %s, %w", text, err) }

// NewCall applies the signature of an entry that fits the arguments.
func NewCall(text string, entry *kernel.Entry, args ...*Node) (*Node, error) {
	overload, err := entry.Resolve(Arguments(args))
	if err != nil {
		return nil, within(text, err)
	}
	return NewResolvedCall(text, overload, args...)
}

// NewOperation is NewCall for the operator with a name.
func NewOperation(text, name string, args ...*Node) (*Node, error) {
	return NewCall(text, kernel.Find(kernel.Operator, name), args...)
}

// NewResolvedCall is NewCall for a user's function, or for a front end with its own rules for results.
func NewResolvedCall(text string, overload kernel.Overload, args ...*Node) (*Node, error) {
	return apply(&Node{Kind: Call, Text: text, Function: overload}, args)
}

// NewCast converts a value, as cast() does.
func NewCast(text string, value *Node, to batch.Type) (*Node, error) {
	if value.Type == to {
		return value, nil
	}
	overload, err := kernel.Cast(value.Type, to)
	if err != nil {
		return nil, within(text, err)
	}
	return apply(&Node{Kind: Cast, Text: text, Function: overload}, []*Node{value})
}

// NewConditional gives otherwise where the condition is false or null. Only the value
// that a row takes can fail it.
func NewConditional(text string, condition, then, otherwise *Node) (*Node, error) {
	if !kernel.Widens(condition.Type, batch.Bool) {
		return nil, fmt.Errorf("in %s, a value of type %s is not a condition; compare it with something, or use ?? to replace a null", text, kernel.TypeName(condition.Type))
	}
	typ, err := kernel.Common(Arguments([]*Node{then, otherwise}))
	if err != nil {
		return nil, within(text, err)
	}
	return apply(&Node{Kind: Conditional, Text: text, Function: kernel.Conditional(typ)}, []*Node{condition, then, otherwise})
}

// NewField reads the field at a position of a struct.
func NewField(text string, owner *Node, position int) (*Node, error) {
	return apply(&Node{Kind: Field, Text: text, Position: position, Function: kernel.Field(owner.Type, position)}, []*Node{owner})
}

// NewStruct takes one or more names, and a value for each.
func NewStruct(text string, names []string, values []*Node) (*Node, error) {
	fields, types := make(batch.Schema, len(names)), make([]batch.Type, len(names))
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("%s has the field %q twice; rename one", text, name)
		}
		fields[i], types[i] = batch.Field{Name: name, Type: values[i].Type}, values[i].Type
	}
	if err := kernel.CheckParts(types...); err != nil {
		return nil, within(text, err)
	}
	return apply(&Node{Kind: Struct, Text: text, Function: kernel.Struct(batch.StructOf(fields...))}, values)
}

// NewEach computes a value for each item of a list. Its level counts the others around it.
func NewEach(text string, list *Node, level int, value func(item, index *Node) (*Node, error)) (*Node, error) {
	switch {
	case !list.Type.IsList():
		return nil, fmt.Errorf("in %s, a value of type %s has no items; give a list, as from split() or toPairs()", text, kernel.TypeName(list.Type))
	case level >= maxLevels:
		return nil, fmt.Errorf("predicates nest over %d deep; compute the inner lists in columns of their own", maxLevels)
	}
	body, err := value(&Node{Kind: Item, Type: list.Type.Item(), Position: level}, &Node{Kind: Index, Type: batch.Int, Position: level})
	if err != nil {
		return nil, err
	}
	if err := kernel.CheckParts(body.Type); err != nil {
		return nil, within(text, err)
	}
	return &Node{Kind: Each, Type: batch.ListOf(body.Type), Text: text, Args: []*Node{list, body}, Position: level}, nil
}

// NewIn tests whether a value equals any of some items, as a run of == and or would.
func NewIn(text string, value *Node, items []*Node) (*Node, error) {
	if len(items) == 0 {
		return NewInt(batch.Bool, 0), nil
	}
	if kernel.HasSets(value.Type) && !slices.ContainsFunc(items, func(item *Node) bool {
		return item.Type != value.Type || item.Kind != Literal || item.Value.IsNull(0)
	}) {
		return NewOperation(text, "in constants", append([]*Node{value}, items...)...)
	}
	var result *Node
	for _, item := range items {
		test, err := NewOperation(text, "==", value, item)
		if err == nil && result != nil {
			test, err = NewOperation(text, "or", result, test)
		}
		if err != nil {
			return nil, err
		}
		result = test
	}
	return result, nil
}

// apply completes a node that has a Function.
func apply(n *Node, args []*Node) (_ *Node, err error) {
	n.Type, n.Args = n.Function.Result, make([]*Node, len(args))
	for i, arg := range args {
		if n.Args[i], err = NewCast(n.Text, arg, n.Function.Params[i]); err != nil {
			return nil, err
		}
	}
	// A user's function may read the rows, and is bound only once they are known.
	if n.Function.User != nil {
		return n, nil
	}
	known := Arguments(n.Args)
	bound, err := n.Function.Bind(n.Text, known, nil)
	if err != nil {
		return nil, within(n.Text, err)
	}
	if entry := n.Function.Entry; entry != nil && entry.Volatile || slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Kind != Literal }) {
		return n, nil
	}
	switch value, err := bound.Fold(known); {
	case value != nil:
		return NewLiteral(*value), nil
	case err != nil && n.Function.Entry != nil && n.Function.Entry.MakesLiterals:
		return nil, within(n.Text, err)
	}
	return n, nil
}
