package jsonpath

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

var errNoItems = errors.New("the path's function needs an array with something in it")

func (p *Path) startsWithScan() bool { return len(p.steps) > 0 && p.steps[0].deep }

func (p *Path) setFunction(name, arguments string) error {
	ofArray := slices.Contains([]string{"keys", "first", "last"}, name)
	switch p.function = name; {
	case name == "size":
		p.function = "length"
	case slices.Contains([]string{"concat", "append", "index"}, name), arguments != "", ofArray && p.startsWithScan():
		return fmt.Errorf("%s(%.50s) is not supported in this JSON path; read the values with JSON_QUERY, and work on them in SQL", name, arguments)
	case !ofArray && !slices.Contains([]string{"length", "min", "max", "sum", "avg", "stddev"}, name):
		return ErrSyntax
	}
	return nil
}

func apply(function string, v Value) (Value, error) {
	switch {
	case function == "length" && !v.IsScalar():
		return Value(strconv.Itoa(v.length())), nil
	case function == "keys" && v.IsObject():
		var names []Value
		for _, each := range v.members() {
			names = append(names, Value(AppendString(nil, each.name)))
		}
		return ArrayOf(names...), nil
	case function == "length", function == "keys":
		return Null, nil
	case !v.IsArray() || v.item(0) == "":
		return "", errNoItems
	case function == "first":
		return v.item(0), nil
	case function == "last":
		return v.item(-1), nil
	}
	return applyToAll(function, slices.Collect(v.Items()))
}

func applyToAll(function string, values []Value) (Value, error) {
	var parts int
	var count, sum, squares float64
	least, most := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if parts += v.length(); v.IsNumber() {
			x, _ := strconv.ParseFloat(string(v), 64)
			count, sum, squares, least, most = count+1, sum+x, squares+float64(x*x), min(least, x), max(most, x)
		}
	}
	if function == "length" {
		return Value(strconv.Itoa(parts)), nil
	}
	result := map[string]float64{"min": least, "max": most, "sum": sum, "avg": sum / count, "stddev": math.Sqrt(max(squares/count-sum*sum/count/count, 0))}[function]
	switch {
	case count == 0:
		return "", errNoItems
	case math.IsInf(result, 0), math.IsNaN(result):
		return "", errors.New("the result of the path's function is too large for a DOUBLE")
	case result == math.Trunc(result) && math.Abs(result) < 1e7:
		return Value(strconv.FormatFloat(result, 'f', 1, 64)), nil
	}
	return Value(strconv.FormatFloat(result, 'f', -1, 64)), nil
}
