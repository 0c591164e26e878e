package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/jsonpath"
)

var (
	errJSONEmpty     = errors.New("the path's result is empty")
	errJSONNull      = errors.New("the JSON has null at this path")
	errJSONNotScalar = errors.New("the path leads to an object or an array, which JSON_QUERY reads")
	errJSONScalar    = errors.New("the path leads to a single value, which JSON_VALUE reads")
	errJSONNotArray  = errors.New("the path does not lead to an array")
)

// jsonAt returns a value that is not null, or errJSONEmpty, or the cause of an error. It fails a row whose search is given up.
func (c *call) jsonAt(row int, path *jsonpath.Path) (jsonpath.Value, error) {
	root, valid := c.document(row)
	switch {
	case !valid && path.Lax:
		return "", errJSONEmpty
	case !valid:
		return "", errSQLNotJSON
	case root == jsonpath.Null:
		return "", errJSONNull
	}
	switch value, err := c.documents.Find(path, root); {
	case errors.Is(err, jsonpath.ErrTooMuch):
		c.fail(row, err)
		return "", err
	case value != jsonpath.Null:
		return value, err
	}
	return "", emptyIfLax(path, errJSONNull)
}

func emptyIfLax(path *jsonpath.Path, otherwise error) error {
	if path.Lax {
		return errJSONEmpty
	}
	return otherwise
}

// clauseFor returns 0 if ON EMPTY applies, and 1 if ON ERROR does.
func clauseFor(err error) int { return int(bit(!errors.Is(err, errJSONEmpty))) }

// nullOrFail does what NULL or ERROR asks for.
func nullOrFail(c *call, row int, behavior string, cause error) {
	if behavior == "ERROR" {
		c.fail(row, fmt.Errorf("%w; remove ERROR ON %s to go on without it", cause, [...]string{"EMPTY", "ERROR"}[clauseFor(cause)]))
	}
	c.setNull(row)
}

// followingPath binds a step that needs only the first two arguments. The others say what it is to do.
func followingPath(args []Argument, step func(c *call, row int, path *jsonpath.Path), faults ...error) (kernel, error) {
	run, err := preparing(jsonpath.Compile, step)(args)
	return func(c *call) {
		c.args = c.args[:2]
		run(c)
	}, errors.Join(append(faults, err)...)
}

func bindJSONExists(args []Argument) (kernel, error) {
	onError, err := jsonKeyword(args[2], "FALSE", "TRUE", "UNKNOWN", "ERROR")
	return followingPath(args, func(c *call, row int, path *jsonpath.Path) {
		switch _, err := c.jsonAt(row, path); {
		case c.isNull(row):
		case err == nil, errors.Is(err, errJSONEmpty):
			c.out.AppendBool(err == nil)
		case onError == "TRUE", onError == "FALSE":
			c.out.AppendBool(onError == "TRUE")
		default:
			nullOrFail(c, row, onError, err)
		}
	}, err)
}

func jsonQueryType(returning Argument) (sqltype.Type, error) {
	text, _ := returning.text()
	t, err := sqltype.Parse(text)
	if err == nil && !t.IsText() && (t.Kind != sqltype.Array || !t.Item().IsText()) {
		err = fmt.Errorf("JSON_QUERY cannot return a %s; write RETURNING STRING or RETURNING ARRAY<STRING>", t.Name())
	}
	if t.Kind == sqltype.Array && err == nil {
		t = sqltype.ArrayOf(t.Item().WithNotNull(false))
	}
	return t, err
}

func jsonQueryColumn(args []Argument) (batch.Type, error) {
	t, err := jsonQueryType(args[2])
	if err != nil {
		return 0, err
	}
	return t.Column(), nil
}

func jsonQueryRule(call SQLCall) (Typing, error) {
	typing, err := sqlTakes(sqltype.String, 6, slices.Repeat([]sqltype.Type{sqltype.String}, 6)...)(call)
	if err == nil {
		typing.Result, err = jsonQueryType(call.Args[2].argument())
	}
	return typing, err
}

func bindJSONQuery(args []Argument) (kernel, error) {
	result, _ := jsonQueryColumn(args)
	choices := []string{"NULL", "ERROR", "EMPTY ARRAY"}
	if result == batch.String {
		choices = append(choices, "EMPTY OBJECT")
	}
	wrapper, wrapperErr := jsonKeyword(args[3], "WITHOUT", "CONDITIONAL", "UNCONDITIONAL")
	onEmpty, emptyErr := jsonKeyword(args[4], choices...)
	onError, errorErr := jsonKeyword(args[5], choices...)
	return followingPath(args, func(c *call, row int, path *jsonpath.Path) {
		value, err := c.jsonAt(row, path)
		switch {
		case err != nil:
		case wrapper == "UNCONDITIONAL", wrapper == "CONDITIONAL" && !value.IsArray():
			value = jsonpath.ArrayOf(value)
		case value.IsScalar():
			err = emptyIfLax(path, errJSONScalar)
		case result != batch.String && !value.IsArray():
			err = errJSONNotArray
		}
		switch behavior := [...]string{onEmpty, onError}[clauseFor(err)]; {
		case err == nil:
			appendJSONResult(&c.out, value)
		case behavior == "EMPTY ARRAY":
			appendJSONResult(&c.out, "[]")
		case behavior == "EMPTY OBJECT":
			appendJSONResult(&c.out, "{}")
		default:
			nullOrFail(c, row, behavior, err)
		}
	}, wrapperErr, emptyErr, errorErr)
}

func appendJSONResult(out *batch.Column, value jsonpath.Value) {
	switch {
	case value == jsonpath.Null:
		out.AppendNull()
	case out.Type == batch.String:
		out.Bytes = value.AppendPlain(out.Bytes)
		out.AppendString("")
	default:
		for item := range value.Items() {
			appendJSONResult(out.OpenItems(), item)
		}
		out.EndList()
	}
}
