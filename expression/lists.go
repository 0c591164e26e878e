package expression

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/tidemark/tidemark/batch"
)

func defineLists() {
	for _, item := range itemTypes {
		list := batch.ListOf(item)
		operators.add("in", params{item, list}, batch.Bool, perRow(searchList))
		operators.add("[]", params{list, batch.Int}, item, perRow(func(c *call, row int) { appendItem(c, row, c.args[1].int(row)) }))
		operators.add("[:]", params{list, batch.Int, batch.Int}, list, perRow(func(c *call, row int) {
			items := c.args[0].List(row & c.args[0].mask)
			items = items.Slice(sliceBounds(c, row, items.Len()))
			c.out.AppendList(&items)
		}))
		functions.add("first", params{list}, item, perRow(func(c *call, row int) { appendItem(c, row, 0) }))
		functions.add("last", params{list}, item, perRow(func(c *call, row int) { appendItem(c, row, -1) }))
		functions.add("len", params{list}, batch.Int, perRow(func(c *call, row int) {
			from, to := c.args[0].items(row)
			c.out.AppendInt(int64(to - from))
		}))
	}
	operators.add("in", params{batch.Int, batch.ListOf(batch.Float)}, batch.Bool, perRow(searchList))
	operators.add("in", params{batch.Float, batch.ListOf(batch.Int)}, batch.Bool, perRow(searchList))
	functions.add("join", params{batch.ListOf(batch.String), batch.String}, batch.String, buildText(join))
}

func appendItem(c *call, row int, position int64) {
	from, to := c.args[0].items(row)
	if position < 0 {
		position += int64(to - from)
	}
	if position < 0 || position >= int64(to-from) {
		c.setNull(row)
		return
	}
	c.appendFrom(row, c.args[0].Items, from+int(position))
}

func searchList(c *call, row int) {
	value, list := c.args[0], c.args[1]
	unknown := false
	for at, to := list.items(row); at < to; at++ {
		if list.Items.IsNull(at) {
			unknown = true
		} else if orderRows(&value.Column, row&value.mask, list.Items, at) == equal {
			c.out.AppendBool(true)
			return
		}
	}
	if unknown {
		c.setNull(row)
	} else {
		c.out.AppendBool(false)
	}
}

func join(dst []byte, c *call, row int) []byte {
	list, separator := c.args[0], ""
	for at, to := list.items(row); at < to; at++ {
		if !list.Items.IsNull(at) {
			dst = append(append(dst, separator...), list.Items.Text(at)...)
			separator = c.args[1].text(row)
		}
		if !c.affords(len(dst)) {
			c.overspend(row)
			break
		}
	}
	return dst
}

func (c *compiler) list(n *ast.ArrayNode) (node, error) {
	items, err := c.compileAll(n.Nodes...)
	if err != nil {
		return node{}, err
	}
	typ, err := unify(canonical(n), items)
	if err != nil {
		return node{}, err
	}
	if !slices.Contains(itemTypes, typ) {
		return node{}, fmt.Errorf("%s is not a list that a column can hold; give it strings, numbers, bools or timestamps", canonical(n))
	}
	return apply(canonical(n), batch.ListOf(typ), buildList, items...), nil
}

func buildList(c *call) {
	for _, arg := range c.args {
		c.inherit(arg, nil)
	}
	items := batch.Column{Type: c.out.Type.Item()}
	perRow(func(c *call, row int) {
		items.Truncate(0)
		for _, arg := range c.args {
			if items.AppendFrom(&arg.Column, row&arg.mask); !c.affords(len(items.Bytes)) {
				c.overspend(row)
				return
			}
		}
		c.out.AppendList(&items)
	})(c)
}

// membership compiles "in", before a range, a list written out, or a list value.
func (c *compiler) membership(n *ast.BinaryNode) (node, error) {
	span, isBinary := n.Right.(*ast.BinaryNode)
	written, isWritten := n.Right.(*ast.ArrayNode)
	switch {
	case isBinary && span.Operator == "..":
		args, err := c.compileAll(n.Left, span.Left, span.Right)
		if err != nil {
			return node{}, err
		}
		return c.compareEach(canonical(n), args[0], []string{">=", "<="}, args[1:], "and")
	case isWritten:
		return c.inWrittenList(n, written)
	}
	return c.operation(n, "in", n.Left, n.Right)
}

func (c *compiler) inWrittenList(n *ast.BinaryNode, list *ast.ArrayNode) (node, error) {
	args, err := c.compileAll(append([]ast.Node{n.Left}, list.Nodes...)...)
	if err != nil {
		return node{}, err
	}
	text, value, items := canonical(n), args[0], args[1:]
	if slices.ContainsFunc(items, func(item node) bool { return item.typ == nilType }) {
		return node{}, fmt.Errorf("in %s, nil would never match; test for it apart, with == nil", text)
	}
	fitsSet := !slices.ContainsFunc(items, func(item node) bool {
		return item.typ != value.typ || item.constant == nil || item.constant.null(0)
	})
	switch {
	case len(items) == 0:
		return intConstant(batch.Bool, 0), nil
	case fitsSet && value.typ == batch.String:
		return apply(text, batch.Bool, inSet(items, (*vector).text), value), nil
	case fitsSet && value.typ == batch.Int:
		return apply(text, batch.Bool, inSet(items, (*vector).int), value), nil
	}
	return c.compareEach(text, value, slices.Repeat([]string{"=="}, len(items)), items, "or")
}

// compareEach compares value with each of others, and joins the results with "and" or "or".
func (c *compiler) compareEach(text string, value node, symbols []string, others []node, joiner string) (node, error) {
	value = c.share(value)
	tests := make([]node, len(others))
	for i, other := range others {
		var err error
		if tests[i], err = resolve(text, symbols[i], operators[symbols[i]], value, other); err != nil {
			return node{}, err
		}
	}
	return reduce(text, joiner, operators[joiner], tests)
}

func inSet[T comparable](items []node, read func(*vector, int) T) kernel {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[read(item.constant, 0)] = true
	}
	return strict(func(c *call) {
		out := c.makeInts()
		for row := range out {
			out[row] = bit(set[read(c.args[0], row)])
		}
	})
}
