package kernel

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errNullKey = errors.New("a map with a null key is not supported; give the key a value with COALESCE")

func sqlCollectionFunctions() []*Entry {
	oneMap := takes(mapKV)
	return slices.Concat([]*Entry{
		sqlFunction("ITEM", "array[i]; map[key]", "An array's item, counting from 1, or a map's value. Null if there is none.", itemRule,
			takes(listT, batch.Int).gives(typeT, perRow(func(c *call, row int) {
				if position := c.args[1].int(row); position < 1 {
					c.setNull(row)
				} else {
					appendItem(c, row, position-1)
				}
			})),
			takes(mapKV, typeK).gives(typeV, perRow(lookUp))),
		sqlFunction("CARDINALITY", "CARDINALITY(array); CARDINALITY(map)", "How many items an array has, or keys a map.",
			ofCollection(func(sqltype.Type) sqltype.Type { return sqltype.Of(sqltype.Int) }, sqltype.Array, sqltype.Map),
			takes(listT).gives(batch.Int, length), oneMap.gives(batch.Int, length)),
	}, sqlArrayFunctions(), []*Entry{
		sqlFunction("MAP", "MAP[key, value, ...]", "A map, which keeps its keys in rising order. The last of a repeated key wins, and a null key is an error.", mapRule,
			takes(anything, anything, more{anything}).handles(rule(mapOfArguments), buildSQLMap)),
		sqlFunction("MAP_FROM_ARRAYS", "MAP_FROM_ARRAYS(keys, values)", "A map of two arrays of one length, likewise.", mapFromArraysRule,
			takes(listOf{typeK}, listOf{typeV}).gives(mapKV, zipSQLArrays)),
		sqlFunction("MAP_KEYS", "MAP_KEYS(map)", "An array of the keys, in rising order.",
			ofCollection(func(t sqltype.Type) sqltype.Type { return sqltype.ArrayOf(t.Item()) }, sqltype.Map), oneMap.gives(listOf{typeK}, listEntryField(keyField))),
		sqlFunction("MAP_VALUES", "MAP_VALUES(map)", "An array of the values, in that order.",
			ofCollection(func(t sqltype.Type) sqltype.Type { return sqltype.ArrayOf(t.Value()) }, sqltype.Map), oneMap.gives(listOf{typeV}, listEntryField(valueField))),
		sqlFunction("MAP_ENTRIES", "MAP_ENTRIES(map)", "An array of rows with the fields `key` and `value`, in that order.",
			ofCollection(func(t sqltype.Type) sqltype.Type { return sqltype.ArrayOf(itemType(t)) }, sqltype.Map), oneMap.gives(rule(pairsType), identity)),
		sqlFunction("MAP_UNION", "MAP_UNION(map, ...)", "The entries of all the maps. Where they share a key, the last wins.",
			ofCollections(sqltype.Map, 0), takes(mapKV, more{mapKV}).gives(mapKV, perRow(mergeMaps))),
		sqlFunction("MULTISET_ITEMS", "", "An array with each item of a multiset, as often as it counts.",
			ofCollection(func(t sqltype.Type) sqltype.Type { return sqltype.ArrayOf(t.Item()) }, sqltype.Multiset),
			takes(mapOf{typeK, batch.Int}).gives(listOf{typeK}, perRow(repeatKeys))),
	})
}

// ofCollection types a function of one collection of some kinds, which is null only if that is.
func ofCollection(result func(sqltype.Type) sqltype.Type, kinds ...sqltype.Kind) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) != 1 || !slices.Contains(kinds, call.Args[0].Type.Kind) {
			return Typing{}, call.mismatch()
		}
		t := result(call.Args[0].Type).WithNotNull(call.NeverNull())
		return Typing{Params: call.Types(), Result: t}, t.Check()
	}
}

// ofCollections types a function that makes one collection of so many, or of any number for 0.
func ofCollections(kind sqltype.Kind, count int) SQLRule {
	return func(call SQLCall) (Typing, error) {
		typing, err := allOfOneType(call)
		if typing.Result.Kind != kind || count > 0 && len(call.Args) != count {
			err = call.mismatch()
		}
		return typing, err
	}
}

func itemRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 2 {
		return Typing{}, call.mismatch()
	}
	switch owner, index := call.Args[0].Type, call.Args[1]; owner.Kind {
	case sqltype.Array:
		if n, known := (Argument{index.Type.Column(), index.Constant}).int(); known && n < 1 && index.Type.IsInteger() {
			return Typing{}, errors.New("an array's items are counted from 1; write a[1] for the first, and a[CARDINALITY(a)] for the last")
		}
		return Typing{Params: []sqltype.Type{owner, sqltype.Of(sqltype.BigInt)}, Result: owner.Item().WithNotNull(false)}, nil
	case sqltype.Map:
		if key, ok := sqltype.Widest(owner.Item(), index.Type); ok {
			return Typing{Params: []sqltype.Type{sqltype.MapOf(key, owner.Value()), key}, Result: owner.Value().WithNotNull(false)}, nil
		}
	default:
	}
	return Typing{}, call.mismatch()
}

func mapRule(call SQLCall) (Typing, error) {
	var parts [2][]sqltype.Type
	for i, t := range call.Types() {
		parts[i%2] = append(parts[i%2], t)
	}
	key, oneKeyType := sqltype.Common(parts[keyField]...)
	value, oneValueType := sqltype.Common(parts[valueField]...)
	if len(call.Args) == 0 || len(call.Args)%2 != 0 || !oneKeyType || !oneValueType {
		return Typing{}, call.Mismatch("MAP[key, value, ...] with keys of one type and values of one type")
	}
	t := sqltype.MapOf(key, value).WithNotNull(true)
	return Typing{Params: slices.Repeat([]sqltype.Type{key, value}, len(call.Args)/2), Result: t}, t.Check()
}

func mapFromArraysRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 2 || call.Args[0].Type.Kind != sqltype.Array || call.Args[1].Type.Kind != sqltype.Array {
		return Typing{}, call.mismatch()
	}
	t := sqltype.MapOf(call.Args[0].Type.Item(), call.Args[1].Type.Item()).WithNotNull(call.NeverNull())
	return Typing{Params: call.Types(), Result: t}, t.Check()
}

func mapOfArguments(args []Argument) (batch.Type, error) {
	for i, arg := range args {
		if len(args)%2 != 0 || arg.Type != args[i%2].Type {
			return 0, errors.New("keys and values must take turns, and each be of one type; convert those that differ")
		}
	}
	return mapType(args[keyField].Type, args[valueField].Type)
}

// entryPart finds the key or the value of a row's nth entry.
type entryPart func(c *call, row, entry, field int) (*batch.Column, int)

// buildingMaps makes a step that sorts so many entries, and keeps the last for each key.
func buildingMaps(part entryPart) func(c *call, row, count int) {
	var order []int
	return func(c *call, row, count int) {
		order = order[:0]
		for entry := count - 1; entry >= 0; entry-- {
			if keys, at := part(c, row, entry, keyField); keys.IsNull(at) {
				c.fail(row, errNullKey)
				return
			}
			order = append(order, entry)
		}
		byKey := func(a, b int) int {
			left, i := part(c, row, a, keyField)
			right, j := part(c, row, b, keyField)
			return batch.Compare(left, i, right, j)
		}
		slices.SortStableFunc(order, byKey)
		for _, entry := range slices.CompactFunc(order, func(a, b int) bool { return byKey(a, b) == 0 }) {
			keys, key := part(c, row, entry, keyField)
			values, value := part(c, row, entry, valueField)
			if appendEntry(&c.out, keys, key, values, value); !c.reserve(row, 0) {
				return
			}
		}
		c.out.EndList()
	}
}

func buildSQLMap(c *call) {
	build := buildingMaps(func(c *call, row, entry, field int) (*batch.Column, int) {
		arg := c.args[2*entry+field]
		return &arg.Column, row & arg.mask
	})
	ofParts(func(c *call, row int) { build(c, row, len(c.args)/2) })(c)
}

func zipSQLArrays(c *call) {
	build := buildingMaps(func(c *call, row, entry, field int) (*batch.Column, int) {
		first, _ := c.args[field].items(row)
		return c.args[field].Items, first + entry
	})
	perRow(func(c *call, row int) {
		if count := c.args[0].count(row); count == c.args[1].count(row) {
			build(c, row, count)
		} else {
			c.fail(row, errUnevenLists)
		}
	})(c)
}

func repeatKeys(c *call, row int) {
	entries := c.args[0].Items
	for at, to := c.args[0].items(row); at < to; at++ {
		counts := &entries.Fields[valueField]
		for n := counts.Ints[at]; n > 0 && !counts.IsNull(at); n-- {
			if c.out.OpenItems().AppendFrom(&entries.Fields[keyField], at); !c.reserve(row, 0) {
				return
			}
		}
	}
	c.out.EndList()
}
