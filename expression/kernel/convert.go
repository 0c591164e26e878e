package kernel

import (
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

func conversionFunctions() []*Entry {
	to := func(name, doc string, result batch.Type, from ...pattern) *Entry {
		entry := function(name, name+"(x)", doc)
		for _, each := range from {
			entry.or(takes(each).gives(result, convertAll))
		}
		return entry
	}
	decimals := function("decimal", "decimal(x, precision, scale)", "A number or a string as a decimal of that type. Halves round away from zero, and a float goes by how it is written.")
	for _, from := range takes(exactNumber, batch.Float, batch.String) {
		decimals.or(takes(from, batch.Int, batch.Int).gives(rule(writtenDecimalType), convertAll))
	}
	storable := class{"any", func(typ batch.Type) bool { return innerNames[typ] == "" }, batch.String}
	return []*Entry{
		to("int", "Reads a string, drops the fraction of a float or a decimal, and makes a bool 0 or 1.", batch.Int, exactNumber, batch.Bool, batch.Float, batch.String),
		to("float", "Reads a string, or gives the float nearest to a number.", batch.Float, batch.Float, batch.String),
		decimals.makingLiterals(),
		to("bool", "Reads `true` or `false` in any case. An int is true unless it is 0.", batch.Bool, batch.Bool, batch.String, batch.Int),
		to("string", "Writes a value as sinks do, but reads bytes as UTF-8.", batch.String, batch.String, storable),
		function("bytes", "bytes(s); bytes(s, encoding)", "A string's own bytes, or those that it spells in `\"hex\"` or `\"base64\"`.",
			takes(textOrBytes).gives(batch.Bytes, identity), twoStrings.binds(batch.Bytes, bindDecoding)),
		function("cast", "cast(x, type)", "Converts as the functions above do, within lists, maps and structs too: `cast(l, \"list<float>\")`. Fields go by name.",
			takes(anything, batch.String).gives(rule(castType), convertAll)),
		function("try", "try(x)", "`x`, or null where it [fails](#rows-that-fail).", takes(maybeUntyped).handles(maybeUntyped, forgive)),
	}
}

// writtenType reads a type from the last argument.
func writtenType(args []Argument) (batch.Type, error) {
	text, known := args[len(args)-1].text()
	if !known {
		return 0, errors.New(`the last argument must be a type in quotes, such as "list<int>"`)
	}
	return batch.ParseType(text)
}

func castType(args []Argument) (batch.Type, error) {
	to, err := writtenType(args)
	if err == nil {
		_, err = Cast(args[0].Type, to)
	}
	return to, err
}

// Cast converts between any two types that it makes sense for. A row fails if its value does not convert.
func Cast(from, to batch.Type) (Overload, error) {
	if converterOf(from, to) == nil {
		return Overload{}, fmt.Errorf("%s does not convert to %s; build the value from its parts, or read JSON text with fromJSON()", TypeName(from), TypeName(to))
	}
	return Overload{Params: []batch.Type{from}, Result: to, bind: always(strict(convertAll))}, nil
}

// convertAll converts the first argument to the call's type.
func convertAll(c *call) {
	value := c.args[0]
	switch from, to := value.Type, c.out.Type; {
	case from == to:
		identity(c)
	case from == batch.Int && to == batch.Float:
		out := c.makeFloats()
		for row := range out {
			out[row] = float64(value.int(row))
		}
	case from == batch.Float && to == batch.Int:
		out := c.makeInts()
		for row := range out {
			var fits bool
			if out[row], fits = truncate(value.float(row)); !fits {
				c.fail(row, errNotInt)
			}
		}
	default:
		convert := converterOf(from, to)
		perRow(func(c *call, row int) {
			at := row & value.mask
			if from.IsNested() && to.Holds(batch.KindString) && !c.reserve(row, jsonNameBytes(&value.Column, at, at+1)) {
				return
			}
			c.check(row, convert(&c.out, &value.Column, at))
		})(c)
	}
}

// converter appends one value, which is not null, to a column of another type.
type converter func(out, in *batch.Column, row int) error

func (convert converter) orNull(out, in *batch.Column, row int) error {
	if in.IsNull(row) {
		out.AppendNull()
		return nil
	}
	return convert(out, in, row)
}

func copyValue(out, in *batch.Column, row int) error {
	out.AppendFrom(in, row)
	return nil
}

// converterOf returns nil if there is no such conversion.
func converterOf(from, to batch.Type) converter {
	switch {
	case from == to, from == Null:
		return copyValue
	case from == EmptyList && to.IsList(), from == EmptyMap && isMap(to):
		return func(out, _ *batch.Column, _ int) error {
			out.EndList()
			return nil
		}
	case innerNames[from] != "":
		return nil
	case !to.IsNested():
		return singleConverter(from, to)
	case from.Kind() == to.Kind() && !isStruct(to):
		return itemConverter(converterOf(from.Item(), to.Item()))
	case sameFields(from, to):
		return fieldConverter(from, to)
	case isStruct(from) && isMap(to) && to.Key() == batch.String:
		return entryConverter(from, to)
	}
	return nil
}

func itemConverter(convert converter) converter {
	if convert == nil {
		return nil
	}
	return func(out, in *batch.Column, row int) error {
		for at := in.Offsets[row]; at < in.Offsets[row+1]; at++ {
			if err := convert.orNull(out.OpenItems(), in.Items, int(at)); err != nil {
				return err
			}
		}
		return endItems(out)
	}
}

func endItems(out *batch.Column) error {
	if isMap(out.Type) {
		return out.EndMap()
	}
	out.EndList()
	return nil
}

func fieldConverter(from, to batch.Type) converter {
	sources, converters := make([]int, len(to.Fields())), make([]converter, len(to.Fields()))
	for i, field := range to.Fields() {
		sources[i] = from.Fields().Index(field.Name)
		if converters[i] = converterOf(fieldType(from, field.Name), field.Type); converters[i] == nil {
			return nil
		}
	}
	return convertFields(sources, converters)
}

// convertFields makes each field of a struct from the one at a position of another.
func convertFields(sources []int, converters []converter) converter {
	return func(out, in *batch.Column, row int) error {
		for i, convert := range converters {
			if err := convert.orNull(&out.OpenFields()[i], &in.Fields[sources[i]], row); err != nil {
				return err
			}
		}
		out.EndStruct()
		return nil
	}
}

// entryConverter makes a map of a struct's fields.
func entryConverter(from, to batch.Type) converter {
	converters := make([]converter, len(from.Fields()))
	for i, field := range from.Fields() {
		if converters[i] = converterOf(field.Type, to.Value()); converters[i] == nil {
			return nil
		}
	}
	return func(out, in *batch.Column, row int) error {
		entries := out.OpenItems()
		for i, field := range from.Fields() {
			entries.OpenFields()[0].AppendString(field.Name)
			if err := converters[i].orNull(&entries.Fields[1], &in.Fields[i], row); err != nil {
				return err
			}
			entries.EndStruct()
		}
		return out.EndMap()
	}
}
