package kernel

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/jsonpath"
)

// rawJSON is the setting, in the place of a type, for text that is JSON already.
const rawJSON = "JSON"

// addJSONValue takes an argument as it is, and gives its type as a setting.
func (t *Typing) addJSONValue(arg Operand) {
	if arg.Type.Kind == sqltype.Null {
		arg.Type = sqltype.String
	}
	setting := arg.Type.Name()
	if arg.IsJSON {
		setting = rawJSON
	}
	t.Params, t.Settings = append(t.Params, arg.Type), append(t.Settings, setting)
}

func jsonStringRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 1 {
		return Typing{}, call.mismatch()
	}
	typing := Typing{Result: givesText(call)}
	typing.addJSONValue(call.Args[0])
	return typing, nil
}

func jsonPartsRule(isObject bool) SQLRule {
	return func(call SQLCall) (Typing, error) {
		typing := Typing{Result: sqltype.String.WithNotNull(true)}
		for i, arg := range call.Args {
			if i == 0 || isObject && i%2 == 1 {
				typing.Params = append(typing.Params, sqltype.String)
			} else {
				typing.addJSONValue(arg)
			}
		}
		return typing, nil
	}
}

func jsonWriterFor(value, setting Argument) (sqltype.Speller, error) {
	if text, _ := setting.text(); text == rawJSON && value.Type == batch.String {
		return orJSONNull(func(dst []byte, c *batch.Column, row int) []byte { return append(dst, c.Text(row)...) }), nil
	}
	t, err := settingType(value, setting)
	if err != nil {
		return nil, err
	}
	return jsonWriterOf(t)
}

// appendJSONArgument fails the row if the budget cannot hold the text.
func appendJSONArgument(dst []byte, c *call, row int, value *Vector, write sqltype.Speller) []byte {
	if at := row & value.mask; !c.isNull(row) && c.reserve(row, len(dst)+jsonNameBytes(&value.Column, at, at+1)) {
		return write(dst, &value.Column, at)
	}
	return dst
}

func bindJSONString(args []Argument) (kernel, error) {
	write, err := jsonWriterFor(args[0], args[1])
	return strict(buildText(func(dst []byte, c *call, row int) []byte { return appendJSONArgument(dst, c, row, c.args[0], write) })), err
}

// jsonPart is a value of an array, or one of an object with its key in the argument before it.
type jsonPart struct {
	argument int
	write    sqltype.Speller
}

var errJSONKey = errors.New("a JSON object's key must be text, and not null; use CAST or COALESCE")

// bindJSONParts takes what to do on null, the values with any keys, and then the type of each value.
func bindJSONParts(isObject bool) binder {
	each := 1 + int(bit(isObject))
	return func(args []Argument) (kernel, error) {
		onNull, err := jsonKeyword(args[0], "NULL", "ABSENT")
		parts := make([]jsonPart, (len(args)-1)/(each+1))
		settings := args[1+each*len(parts):]
		if len(settings) != len(parts) {
			return nil, errTypeSettings
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			at := each * (i + 1)
			if isObject && args[at-1].Type != batch.String {
				return nil, errJSONKey
			}
			parts[i].argument = at
			parts[i].write, err = jsonWriterFor(args[at], settings[i])
		}
		return func(c *call) {
			c.args = c.args[:len(args)-len(settings)]
			var text []byte
			var present []jsonPart
			ofParts(func(c *call, row int) {
				present = slices.DeleteFunc(append(present[:0], parts...), func(p jsonPart) bool { return onNull == "ABSENT" && c.args[p.argument].null(row) })
				if isObject {
					text = appendJSONObject(text[:0], c, row, present)
				} else {
					text = appendJSONArray(text[:0], c, row, present)
				}
				c.out.AppendText(text)
			})(c)
		}, err
	}
}

func appendJSONArray(dst []byte, c *call, row int, parts []jsonPart) []byte {
	dst = append(dst, '[')
	for _, part := range parts {
		dst = append(appendJSONArgument(dst, c, row, c.args[part.argument], part.write), ',')
	}
	return jsonpath.End(dst, ']')
}

// appendJSONObject keeps the last value of a key that is repeated.
func appendJSONObject(dst []byte, c *call, row int, parts []jsonPart) []byte {
	key := func(part jsonPart) string { return c.args[part.argument-1].text(row) }
	slices.SortStableFunc(parts, func(a, b jsonPart) int { return strings.Compare(key(a), key(b)) })
	dst = append(dst, '{')
	for i, part := range parts {
		if c.args[part.argument-1].null(row) {
			c.fail(row, errJSONKey)
		}
		if !c.isNull(row) && (i+1 == len(parts) || key(parts[i+1]) != key(part)) {
			dst = append(jsonpath.AppendString(dst, key(part)), ':')
			dst = append(appendJSONArgument(dst, c, row, c.args[part.argument], part.write), ',')
		}
	}
	return jsonpath.End(dst, '}')
}
