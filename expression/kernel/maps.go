package kernel

import (
	"errors"
	"sort"

	"github.com/tidemark/tidemark/batch"
)

// The fields of a map's entries.
const (
	keyField = iota
	valueField
)

var errUnevenLists = errors.New("there are not as many keys as values; give two lists of one length")

func mapFunctions() []*Entry {
	one := takes(mapKV)
	pair := class{"struct of two fields", func(typ batch.Type) bool { return len(typ.Fields()) == 2 }, 0}
	return []*Entry{
		function("toMap", "toMap(struct); toMap(keys, values)", "A map of a struct's fields, as in `toMap({a: 1})`, or of two lists. A null or repeated key fails the row.",
			takes(anyStruct).gives(rule(mapOfFields), convertAll), takes(listOf{typeK}, listOf{typeV}).gives(mapKV, perRow(zipLists))),
		function("keys", "keys(map)", "A list of the keys, in rising order.", one.gives(listOf{typeK}, listEntryField(keyField))),
		function("values", "values(map)", "A list of the values, in that order.", one.gives(listOf{typeV}, listEntryField(valueField))),
		function("toPairs", "toPairs(map)", "A list of structs with the fields `key` and `value`.", one.gives(rule(pairsType), identity)),
		function("fromPairs", "fromPairs(list)", "A map of a list of structs, each with a key and then a value. Null items are left out.", takes(listOf{pair}).gives(rule(mapOfPairs), perRow(joinPairs))),
		function("merge", "merge(map, ...)", "The entries of all the maps. Where they share a key, the last wins.", takes(mapKV, more{mapKV}).gives(mapKV, perRow(mergeMaps))),
	}
}

func mapOfFields(args []Argument) (batch.Type, error) {
	var fields []Argument
	for _, field := range args[0].Type.Fields() {
		fields = append(fields, Argument{Type: field.Type})
	}
	value, err := Common(fields)
	if err != nil {
		return 0, err
	}
	return mapType(batch.String, value)
}

func pairsType(args []Argument) (batch.Type, error) {
	if err := CheckParts(args[0].Type.Item()); err != nil {
		return 0, err
	}
	return batch.ListOf(args[0].Type.Item()), nil
}

func mapOfPairs(args []Argument) (batch.Type, error) {
	fields := args[0].Type.Item().Fields()
	return mapType(fields[keyField].Type, fields[valueField].Type)
}

// findKey returns where a key's entry is in a map's Items.
func findKey(in, key *Vector, row int) (at int, found bool) {
	return findEntry(in, row, &key.Column, row&key.mask)
}

func findEntry(in *Vector, row int, keys *batch.Column, key int) (at int, found bool) {
	from, to := in.items(row)
	at, found = sort.Find(to-from, func(i int) int { return batch.Compare(keys, key, &in.Items.Fields[keyField], from+i) })
	return from + at, found
}

func lookUp(c *call, row int) {
	if at, found := findKey(c.args[0], c.args[1], row); found {
		c.appendFrom(row, &c.args[0].Items.Fields[valueField], at)
	} else {
		c.setNull(row)
	}
}

func listEntryField(field int) kernel {
	return perRow(func(c *call, row int) {
		for at, to := c.args[0].items(row); at < to; at++ {
			c.out.OpenItems().AppendFrom(&c.args[0].Items.Fields[field], at)
		}
		c.out.EndList()
	})
}

func appendEntry(out, keys *batch.Column, key int, values *batch.Column, value int) {
	entries := out.OpenItems()
	entries.OpenFields()[keyField].AppendFrom(keys, key)
	entries.Fields[valueField].AppendFrom(values, value)
	entries.EndStruct()
}

func zipLists(c *call, row int) {
	keys, values := c.args[0], c.args[1]
	if keys.count(row) != values.count(row) {
		c.fail(row, errUnevenLists)
		return
	}
	firstKey, _ := keys.items(row)
	firstValue, _ := values.items(row)
	for i := range keys.count(row) {
		appendEntry(&c.out, keys.Items, firstKey+i, values.Items, firstValue+i)
	}
	c.check(row, c.out.EndMap())
}

func joinPairs(c *call, row int) {
	pairs := c.args[0].Items
	for at, to := c.args[0].items(row); at < to; at++ {
		if !pairs.IsNull(at) {
			appendEntry(&c.out, &pairs.Fields[keyField], at, &pairs.Fields[valueField], at)
		}
	}
	c.check(row, c.out.EndMap())
}

func mergeMaps(c *call, row int) {
	for i, in := range c.args {
	entries:
		for at, to := in.items(row); at < to; at++ {
			for _, later := range c.args[i+1:] {
				if _, replaced := findEntry(later, row, &in.Items.Fields[keyField], at); replaced {
					continue entries
				}
			}
			c.out.OpenItems().AppendFrom(in.Items, at)
		}
		if !c.reserve(row, 0) {
			return
		}
	}
	c.check(row, c.out.EndMap())
}
