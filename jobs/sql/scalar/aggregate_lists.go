package scalar

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// Flink's aggregates take rows as they arrive. These take them by position, which for one file is the same.

// boxed puts a value in a row, which is never null, and so is never passed over.
func (a aggregation) boxed(value *Expr) *Expr { return Row(a.at, []string{"value"}, []*Expr{value}) }

func (a aggregation) end() *Expr {
	x, withNulls, name := a.value(), a.call.Nulls == "RESPECT", "first_by_position"
	if a.call.Name == "LAST_VALUE" {
		if name = "last_by_position"; a.distinct {
			return a.onList("get", x.Type.WithNotNull(false), a.list(x, withNulls), NewInt(a.at, sqltype.Of(sqltype.Int), -1))
		}
	}
	if a.distinct = false; withNulls {
		return Field(a.at, a.compute(name, a.boxed(x).Type.WithNotNull(false), a.boxed(x)), 0)
	}
	return a.compute(name, x.Type.WithNotNull(false), x)
}

// onList applies a function of job files, unless a user's has taken its place.
func (a aggregation) onList(name string, result sqltype.Type, args ...*Expr) *Expr {
	if a.Planner.Extension(operator.FunctionKind, name) != nil {
		syntax.Fail(a.at, "%s needs the built-in function %s, which this program has replaced; give yours another name", a.call.Written, name)
	}
	return New(Expr{Kind: Call, Name: name, Type: result, At: a.at, Args: args})
}

// list gives an array of the values in the call's order, or null if there are none.
func (a aggregation) list(x *Expr, withNulls bool) *Expr {
	result := sqltype.ArrayOf(x.Type)
	if a.call.Order == nil && (!withNulls || x.Type.NotNull) {
		return a.compute("collect_by_position", result, x)
	}
	names, fields := []string{"value"}, []*Expr{x}
	for _, item := range a.call.Order {
		// Rows compare by their fields in turn, and FALSE is the lesser.
		key := a.Bind(item.Value)
		isGreater := a.Operation(a.at, "IS NULL", key)
		if item.NullsFirst != item.Descending {
			isGreater = a.isPresent(key)
		}
		names, fields = append(names, "key"+strconv.Itoa(len(names))), append(fields, a.Operation(a.at, "ROW", isGreater, key))
	}
	row := Row(a.at, names, fields)
	if !withNulls {
		row = a.where(a.isPresent(x), row)
	}
	rows := a.compute("collect_by_position", sqltype.ArrayOf(row.Type), row)
	for i, item := range slices.Backward(a.call.Order) {
		direction := NewText(a.at, sqltype.String, map[bool]string{false: "asc", true: "desc"}[item.Descending])
		rows = New(Expr{Kind: Operator, Name: "sortBy", Type: rows.Type, At: a.at, Position: 1 + i, Args: []*Expr{rows, direction}})
	}
	values := New(Expr{Kind: Operator, Name: "map", Type: result, At: a.at, Args: []*Expr{rows}})
	if a.distinct && a.call.Order != nil {
		return a.onList("uniq", result, values)
	}
	return values
}

func (a aggregation) array() *Expr { return a.list(a.value(), a.call.Nulls != "IGNORE") }

func (a aggregation) single() *Expr { return a.Call(a.at, "ELEMENT", a.list(a.value(), true)) }

func (a aggregation) joined() *Expr {
	a.require((len(a.args) == 1 || len(a.args) == 2 && a.args[1].Type.IsText()) && a.args[0].Type.IsText())
	separator := a.text(",")
	if len(a.args) == 2 {
		if separator = a.args[1]; !isFixed(separator) {
			syntax.Fail(separator.At, "the separator of LISTAGG must be the same for every row; write it in quotes")
		}
	}
	return a.onList("join", sqltype.String, a.list(a.args[0], false), separator)
}

func (a aggregation) text(text string) *Expr { return NewText(a.at, sqltype.String, text) }

// jsonPart has a function write one row's part of an array or an object, and returns that without its brackets.
func (a aggregation) jsonPart(function, open, end string, count int) *Expr {
	if len(a.call.Args) != 1+count {
		syntax.Fail(a.at, "%s has the wrong number of arguments; write %s", a.call.Name, a.usage)
	}
	whole := a.Bind(&syntax.Call{Place: a.call.Place, Name: function, Written: function, Args: a.call.Args})
	return a.onList("trimSuffix", sqltype.String, a.onList("trimPrefix", sqltype.String, whole, a.text(open)), a.text(end))
}

// jsonOf joins such parts. That of a row which is ABSENT ON NULL is empty.
func (a aggregation) jsonOf(open string, parts *Expr, end string) *Expr {
	inside := a.Operation(a.at, "COALESCE", a.onList("join", sqltype.String, parts, a.text(",")), a.text(""))
	return a.Operation(a.at, "||", a.Operation(a.at, "||", a.text(open), inside), a.text(end))
}

func (a aggregation) unlessEmpty(part, value *Expr) *Expr {
	return a.where(a.Operation(a.at, "<>", part, a.text("")), value)
}

func (a aggregation) jsonArray() *Expr {
	part := a.jsonPart("JSON_ARRAY", "[", "]", 1)
	return a.jsonOf("[", a.list(a.unlessEmpty(part, part), false), "]")
}

// jsonObject leaves it to a map to sort the keys, and to refuse one that is repeated.
func (a aggregation) jsonObject() *Expr {
	part := a.jsonPart("JSON_OBJECT", "{", "}", 2)
	key := a.Bind(a.call.Args[1])
	pairs := a.list(a.unlessEmpty(part, Row(a.at, []string{"key", "value"}, []*Expr{key, part})), false)
	members := a.onList("fromPairs", sqltype.MapOf(key.Type, part.Type), pairs)
	return a.jsonOf("{", a.onList("values", sqltype.ArrayOf(part.Type), members), "}")
}
