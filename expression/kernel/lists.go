package kernel

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// This file reads lists, and builds lists and structs from their parts.

var itemAt = signatures{
	takes(listT, batch.Int).gives(typeT, perRow(func(c *call, row int) { appendItem(c, row, c.args[1].int(row)) })),
	takes(mapKV, typeK).gives(typeV, perRow(lookUp)),
}

func listOperators() []*Entry {
	return []*Entry{
		operation("in", "a in b", "Whether a list has an item, or a map a key.", searches(0, 1)...),
		operation("in constants", "", "Whether the first argument is any of the others, which are constants and not null.",
			takes(typeT, more{typeT}).binds(batch.Bool, bindSet)),
		operation("[]", "x[i]", "A list's item, counting from 0, or from the end if negative; or a map's value for a key. Null if there is none.", itemAt...),
		operation("[:]", "x[from:to]", "A part of a list, a string or bytes. Either end may be left out.",
			takes(batch.String, batch.Int, batch.Int).gives(batch.String, perRow(sliceText)),
			takes(listT, batch.Int, batch.Int).gives(listT, perRow(func(c *call, row int) {
				from, to := sliceBounds(c, row, c.args[0].count(row))
				appendSlice(c, row, from, to)
			})),
			takes(batch.Bytes, batch.Int, batch.Int).gives(batch.Bytes, perRow(sliceBytes))),
		operation("list", "[a, b, ...]", "A list of the values, in the one type that fits them all.", takes(typeT, more{typeT}).handles(listT, buildList)),
	}
}

// length counts the items of a list or a map, or the bytes of bytes.
var length = perRow(func(c *call, row int) { c.out.AppendInt(int64(c.args[0].count(row))) })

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

func appendSlice(c *call, row, from, to int) {
	items := c.args[0].List(row & c.args[0].mask)
	items = items.Slice(from, to)
	c.out.AppendList(&items)
}

// searches gives the signatures that look for the argument at one position in that at the other.
func searches(value, within int) (all signatures) {
	inList := perRow(func(c *call, row int) { searchList(c, row, c.args[value], c.args[within]) })
	inMap := perRow(func(c *call, row int) {
		_, found := findKey(c.args[within], c.args[value], row)
		c.out.AppendBool(found)
	})
	add := func(item, collection pattern, run kernel) {
		p := make(params, 2)
		p[value], p[within] = item, collection
		all = append(all, p.gives(batch.Bool, run))
	}
	add(typeT, listT, inList)
	// An int and a float compare exactly, which they would not if one were widened.
	add(batch.Int, batch.ListOf(batch.Float), inList)
	add(batch.Float, batch.ListOf(batch.Int), inList)
	add(typeK, mapKV, inMap)
	return all
}

func searchList(c *call, row int, value, list *Vector) {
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

// HasSets reports whether "in constants" takes values of a type.
func HasSets(typ batch.Type) bool {
	return !isUntyped(typ) && (typ.Layout() == batch.InInts || typ.Layout() == batch.InBytes)
}

func bindSet(args []Argument) (kernel, error) {
	if !HasSets(args[0].Type) || slices.ContainsFunc(args[1:], func(arg Argument) bool { return !arg.known() }) {
		return nil, errNoFit
	}
	if args[0].Type.Layout() == batch.InBytes {
		return inSet(args[1:], (*Vector).text), nil
	}
	return inSet(args[1:], (*Vector).int), nil
}

func inSet[T comparable](items []Argument, read func(*Vector, int) T) kernel {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[read(ConstantVector(*item.Constant), 0)] = true
	}
	search := strict(func(c *call) {
		out := c.makeInts()
		for row := range out {
			out[row] = bit(set[read(c.args[0], row)])
		}
	})
	return func(c *call) {
		c.args = c.args[:1]
		search(c)
	}
}

// ofParts makes a kernel for a step that takes null arguments, but not failed ones.
func ofParts(step func(c *call, row int)) kernel {
	build := perRow(step)
	return func(c *call) {
		for _, arg := range c.args {
			c.inherit(arg, nil)
		}
		build(c)
	}
}

var buildList = ofParts(func(c *call, row int) {
	for _, arg := range c.args {
		if c.out.OpenItems().AppendFrom(&arg.Column, row&arg.mask); !c.reserve(row, 0) {
			return
		}
	}
	c.out.EndList()
})

// Struct takes a value for each field of a type.
func Struct(typ batch.Type) Overload {
	o := Overload{Result: typ, bind: always(ofParts(func(c *call, row int) {
		room := c.room()
		for i, arg := range c.args {
			field := &c.out.OpenFields()[i]
			room += builtBytes(field)
			field.AppendFrom(&arg.Column, row&arg.mask)
			if room -= builtBytes(field); room < 0 {
				c.overspend(row)
				return
			}
		}
		c.out.EndStruct()
	}))}
	for _, field := range typ.Fields() {
		o.Params = append(o.Params, field.Type)
	}
	return o
}

// Field takes a struct.
func Field(of batch.Type, position int) Overload {
	return Overload{Params: []batch.Type{of}, Result: of.Fields()[position].Type, bind: always(strict(func(c *call) {
		owner := c.args[0]
		c.args = []*Vector{{Column: owner.Field(position), mask: owner.mask, failures: owner.failures}}
		identity(c)
	}))}
}
