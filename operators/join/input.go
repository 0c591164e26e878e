package join

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// input is what a plan knows of one side.
type input struct {
	planner *operator.Planner
	name    string
	schema  batch.Schema
	key     []int
	// outer is set if its rows that match nothing are results.
	outer bool
}

func planInputs(p *operator.Planner, names [2]string, key operator.Named[string]) (inputs [2]input, err error) {
	for side, name := range names {
		inputs[side] = input{planner: p, name: name, schema: p.Inputs[side].Schema}
	}
	for _, entry := range key {
		at := operator.At("key", entry.Name)
		var types [2]batch.Type
		for side, column := range [2]string{entry.Name, entry.Value} {
			in := &inputs[side]
			position := in.schema.Index(column)
			if position < 0 {
				return inputs, at.Errorf("%s has no column %q; %s", in.name, column, suggest.Remedy(column, in.schema.Names()))
			}
			in.key, types[side] = append(in.key, position), in.schema[position].Type
		}
		if types[left] != types[right] {
			return inputs, at.Errorf("%s.%s is of type %s and %s.%s is of type %s, but a key's columns must have one type; %s",
				names[left], entry.Name, types[left], names[right], entry.Value, types[right], remedyFor(types, entry.Name))
		}
	}
	return inputs, nil
}

// remedyFor names a type that loses no digit of either, if they are exact numbers and there is one.
func remedyFor(types [2]batch.Type, column string) string {
	const remedy, intDigits = "give them one type in their schemas or with a map", 19
	var whole, scale int
	for _, typ := range types {
		switch {
		case typ == batch.Int:
			whole = max(whole, intDigits)
		case typ.Kind() == batch.KindDecimal:
			whole, scale = max(whole, typ.Precision()-typ.Scale()), max(scale, typ.Scale())
		default:
			return remedy
		}
	}
	if whole+scale > batch.MaxPrecision {
		return remedy
	}
	return fmt.Sprintf("%s on each side, as in decimal(%s, %d, %d), which holds the values of both", remedy, column, whole+scale, scale)
}

func (in input) keySchema() batch.Schema { return in.schema.Pick(in.key) }

func keyText(inputs [2]input) string {
	return inputs[left].keySchema().String() + " = " + inputs[right].keySchema().String()
}

func (in input) lateName() string { return in.name + "_late" }

func hasNull(key []batch.Column, row int32) bool {
	for i := range key {
		if key[i].IsNull(int(row)) {
			return true
		}
	}
	return false
}
