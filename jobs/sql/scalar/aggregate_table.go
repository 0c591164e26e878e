package scalar

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
)

// aggregateEntry is one of SQL's aggregates, which is an expression over those that job files have.
type aggregateEntry struct {
	// usage and doc are its line in the manual. The usage has each of its names.
	usage, doc string
	bind       func(a aggregation) *Expr
	// It may take an ORDER BY, or IGNORE and RESPECT NULLS. If it bindsArgs, it is given none.
	takesOrder, takesNulls, bindsArgs bool
}

func aggregateTable() []*aggregateEntry {
	return []*aggregateEntry{
		{usage: "COUNT(*); COUNT(x, ...)", doc: "The number of rows, or of those in which no argument is null.", bind: aggregation.count},
		{usage: "APPROX_COUNT_DISTINCT(x, ...)", doc: "An [estimate](windows.md#error-of-the-estimates) of `COUNT(DISTINCT x, ...)`.", bind: aggregation.estimate},
		{usage: "SUM(number)", doc: "The total, of the number's type, which it must fit. A `DECIMAL` has 38 digits.", bind: aggregation.sum},
		{usage: "$SUM0(number)", doc: "The same, but 0 if there is no value.", bind: aggregation.sumOrZero},
		{usage: "AVG(number)", doc: "The mean, of the number's type. That of integers is truncated. A `DECIMAL` has 38 digits, with at least 6 after the point.", bind: aggregation.mean},
		{usage: "MIN(x); MAX(x)", doc: "The least or the greatest value.", bind: aggregation.extreme},
		{usage: "VAR_SAMP(number); VARIANCE(number); VAR_POP(number)", bind: aggregation.variance,
			doc: "The variance of a sample, or of a population, of the type that `AVG` gives. That of integers or decimals is [rounded as in Flink](windows.md#aggregates)."},
		{usage: "STDDEV_SAMP(number); STDDEV(number); STDDEV_POP(number)", doc: "The square root of that, of the same type.", bind: aggregation.variance},
		{usage: "PERCENTILE(number, fraction); PERCENTILE(number, fraction, frequency)", bind: aggregation.percentile,
			doc: "The exact percentile, as a `DOUBLE`, interpolated between two values. The fraction is fixed, from 0 to 1, and an array of those gives an array. A row counts `frequency` times."},
		{usage: "COLLECT(x)", doc: "A `MULTISET` of the values, which may be empty. They cannot be arrays, maps or rows.", bind: aggregation.multiset},
		{usage: "FIRST_VALUE(x); LAST_VALUE(x)", doc: "The first or the last value. With `RESPECT NULLS`, a null counts as one.", bind: aggregation.end, takesNulls: true},
		{usage: "ARRAY_AGG(x)", doc: "An array of the values. It has the nulls too, unless `IGNORE NULLS` follows `x`.", bind: aggregation.array, takesOrder: true, takesNulls: true},
		{usage: "LISTAGG(text); LISTAGG(text, 'separator')", doc: "The values as one text, with a comma or the separator between them.", bind: aggregation.joined, takesOrder: true},
		{usage: "JSON_ARRAYAGG(x)", doc: "A JSON array of the values. It has the nulls too if `NULL ON NULL` follows `x`.", bind: aggregation.jsonArray, takesOrder: true, bindsArgs: true},
		{usage: "JSON_OBJECTAGG(key VALUE x)", bind: aggregation.jsonObject, bindsArgs: true,
			doc: "A JSON object, in the order of its keys. It has null values too, unless `ABSENT ON NULL` follows `x`. A null or repeated key is an error."},
		{usage: "SINGLE_VALUE(x)", doc: "The value of the only row. A second row is an error.", bind: aggregation.single},
	}
}

// aggregates has the table by name.
func aggregates() map[string]*aggregateEntry {
	byName := map[string]*aggregateEntry{}
	for _, entry := range aggregateTable() {
		for form := range strings.SplitSeq(entry.usage, "; ") {
			name, _, _ := strings.Cut(form, "(")
			byName[name] = entry
		}
	}
	return byName
}

var countType = sqltype.Of(sqltype.BigInt).WithNotNull(true)

func (a aggregation) count() *Expr {
	a.require(len(a.call.Args) > 0)
	everyRow := !slices.ContainsFunc(a.args, func(arg *Expr) bool { return arg.Kind != Constant || arg.IsNull() })
	switch filter := a.filter; {
	case a.distinct:
		a.distinct = false
		return a.compute("count_distinct", countType, a.together())
	case everyRow && filter == nil:
		return a.compute("count", countType)
	case everyRow:
		a.filter = nil
		return a.compute("count_if", countType, filter)
	}
	return a.compute("count", countType, a.together())
}

func (a aggregation) estimate() *Expr {
	a.require(len(a.args) > 0)
	a.distinct = false
	return a.compute("approx_count_distinct", countType, a.together())
}

// together makes one value of all the arguments, which is null if any of them is.
func (a aggregation) together() *Expr {
	if len(a.args) == 1 {
		return a.args[0]
	}
	return a.where(Connect("AND", Each(a.args, a.isPresent)...), a.Operation(a.at, "ROW", a.args...))
}

func (a aggregation) isPresent(value *Expr) *Expr {
	return a.Operation(a.at, "NOT", a.Operation(a.at, "IS NULL", value))
}

func (a aggregation) extreme() *Expr {
	a.distinct = false
	return a.compute(strings.ToLower(a.call.Name), a.value().Type.WithNotNull(false), a.value())
}

func (a aggregation) multiset() *Expr {
	return a.compute("count_each", sqltype.MultisetOf(a.value().Type).WithNotNull(true), a.value())
}
