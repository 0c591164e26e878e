package scalar

import (
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// leastMeanScale is how many digits follow the point in a mean or a variance of decimals that have fewer.
const leastMeanScale = 6

// widest gives a decimal all the digits that there are, and leaves any other type as it is.
func widest(t sqltype.Type, leastScale int) sqltype.Type {
	if t.Kind == sqltype.Decimal {
		return sqltype.DecimalOf(batch.MaxPrecision, max(t.Scale, leastScale))
	}
	return t.WithNotNull(false)
}

func (a aggregation) sum() *Expr {
	x := a.number()
	return a.Convert(a.compute("sum", sqltype.Type{}, x), widest(x.Type, 0))
}

func (a aggregation) sumOrZero() *Expr {
	total := a.sum()
	return a.Operation(a.at, "COALESCE", total, a.Convert(NewInt(a.at, sqltype.Of(sqltype.TinyInt), 0), total.Type))
}

func (a aggregation) mean() *Expr {
	x := a.number()
	result := widest(x.Type, leastMeanScale)
	if x.Type.IsInteger() {
		return a.compute("avg_truncated", result, x)
	}
	return a.Convert(a.compute("avg", sqltype.Type{}, x), result)
}

// variance binds the standard deviations too.
func (a aggregation) variance() *Expr {
	x, name, isRoot := a.number(), "var", strings.HasPrefix(a.call.Name, "STDDEV")
	if isRoot && !x.Type.IsExact() {
		name = "stddev"
	}
	if strings.HasSuffix(a.call.Name, "_POP") {
		name += "_pop"
	}
	if x.Type.IsExact() {
		name += "_rounded"
	}
	result := a.compute(name, sqltype.Type{}, x)
	if isRoot && x.Type.IsExact() {
		result = a.Call(a.at, "SQRT", result)
	}
	return a.Convert(result, widest(x.Type, leastMeanScale))
}

func (a aggregation) percentile() *Expr {
	a.require((len(a.args) == 2 || len(a.args) == 3 && a.args[2].Type.IsInteger()) && a.args[0].Type.IsNumber())
	fraction := a.args[1].Type
	if fraction.Kind == sqltype.Array {
		fraction = fraction.Item()
	}
	a.require(fraction.IsNumber())
	return a.compute("percentile", sqltype.Type{}, a.args...)
}
