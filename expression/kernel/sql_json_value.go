package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/jsonpath"
)

// jsonValueTypes reads RETURNING, and gives the type from which that is cast.
func jsonValueTypes(returning Argument) (result, computed sqltype.Type, err error) {
	text, _ := returning.text()
	switch result, err = sqltype.Parse(text); {
	case err != nil, result.IsText(), result.Kind == sqltype.Boolean:
		return result, result, err
	case result.IsInteger():
		return result, sqltype.Of(sqltype.BigInt), nil
	case result.Kind == sqltype.Decimal:
		return result, sqltype.String, nil
	case result.IsNumber():
		return result, sqltype.Of(sqltype.Double), nil
	}
	return result, result, fmt.Errorf("JSON_VALUE cannot return a %s; write CAST(JSON_VALUE(...) AS %[1]s), or use JSON_QUERY for an array", result.Name())
}

func jsonValueColumn(args []Argument) (batch.Type, error) {
	_, computed, err := jsonValueTypes(args[2])
	if err != nil {
		return 0, err
	}
	return computed.Column(), nil
}

func jsonValueRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 7 {
		return Typing{}, call.mismatch()
	}
	result, computed, err := jsonValueTypes(call.Args[2].argument())
	typing := Typing{Params: slices.Repeat([]sqltype.Type{sqltype.String}, len(call.Args)), Result: result, Computed: &computed}
	for _, i := range []int{4, 6} {
		// The kernel converts a default that is text, or is to be.
		if t := call.Args[i].Type; t.IsText() || computed.IsText() && (t.IsNumber() || t.Kind == sqltype.Boolean) {
			typing.Params[i] = t
		} else if !computed.IsText() {
			typing.Params[i] = computed
		}
	}
	return typing, err
}

func bindJSONValue(args []Argument) (kernel, error) {
	result, _ := jsonValueColumn(args)
	var behaviors [2]string
	var convert [2]converter
	for i := range behaviors {
		var err error
		if behaviors[i], err = jsonKeyword(args[3+2*i], "NULL", "ERROR", "DEFAULT"); err != nil {
			return nil, err
		}
		if convert[i] = converterOf(args[4+2*i].Type, result); convert[i] == nil {
			return nil, errors.New("the default does not suit the type that is returned; CAST it")
		}
	}
	return followingPath(args, func(c *call, row int, path *jsonpath.Path) {
		value, err := c.jsonAt(row, path)
		if err == nil && !value.IsScalar() {
			err = emptyIfLax(path, errJSONNotScalar)
		}
		if err == nil {
			appendJSONScalar(c, row, value)
			return
		}
		clause := clauseFor(err)
		// The defaults lie beyond the arguments whose nulls make the result null.
		fallback := c.args[:len(args)][4+2*clause]
		if at, failed := slices.BinarySearchFunc(fallback.failures, row, func(f failure, row int) int { return f.row - row }); failed {
			c.fail(row, fallback.failures[at].reason)
		}
		if behaviors[clause] != "DEFAULT" || fallback.null(row) || c.isNull(row) {
			nullOrFail(c, row, behaviors[clause], err)
		} else {
			c.check(row, convert[clause](&c.out, &fallback.Column, row&fallback.mask))
		}
	})
}

func appendJSONScalar(c *call, row int, value jsonpath.Value) {
	if c.out.Type == batch.String {
		appendJSONResult(&c.out, value)
		return
	}
	text := string(value)
	if value.IsString() {
		text = value.Text()
	}
	if appendJSONText(&c.out, text) != nil {
		c.fail(row, fmt.Errorf("the value %.50s is not of the type after RETURNING; leave that out, and use TRY_CAST on the result", value))
	}
}
