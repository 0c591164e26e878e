package kernel

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/jsonpath"
)

func sqlJSONFunctions() []*Entry {
	const text = batch.String
	return []*Entry{
		textFunction("IS_JSON", "s IS JSON; s IS JSON OBJECT; s IS JSON ARRAY; s IS JSON SCALAR", "Whether the text starts with a valid JSON value, or one of that kind. False for null.",
			maybeNull(sqltype.Of(sqltype.Boolean).WithNotNull(true)), bindIsJSON, 2, text, text),
		textFunction("JSON_EXISTS", "JSON_EXISTS(s, path); JSON_EXISTS(s, path TRUE ON ERROR)",
			"Whether a [path](#json-paths) leads to a value other than null. An error gives `FALSE`, or else `TRUE`, `UNKNOWN` or `ERROR`.",
			maybeNull(sqltype.Of(sqltype.Boolean)), bindJSONExists, 3, text, text, text),
		sqlFunction("JSON_VALUE", "JSON_VALUE(s, path); JSON_VALUE(s, path RETURNING type DEFAULT x ON EMPTY ERROR ON ERROR)",
			"The single value at a path, as text, a `BOOLEAN` or a number. Where there is none, a lax path is empty and a strict one is an error; each gives `NULL`, or else `DEFAULT x` or `ERROR`. A value that does not fit the type fails the row.",
			jsonValueRule, takes(text, text, text, text, anything, text, anything).binds(rule(jsonValueColumn), bindJSONValue)),
		sqlFunction("JSON_QUERY", "JSON_QUERY(s, path); JSON_QUERY(s, path RETURNING ARRAY<STRING> WITH CONDITIONAL WRAPPER EMPTY ARRAY ON EMPTY ERROR ON ERROR)",
			"The object or array at a path, as JSON. `WITH WRAPPER` puts any value in an array, and `WITH CONDITIONAL WRAPPER` any but an array. Where there is none it gives `NULL`, or else `EMPTY ARRAY`, `EMPTY OBJECT` or `ERROR`.",
			jsonQueryRule, takes(text, text, text, text, text, text).binds(rule(jsonQueryColumn), bindJSONQuery)),
		sqlFunction("JSON_OBJECT", "JSON_OBJECT(key VALUE x, ...); JSON_OBJECT(key VALUE x, ... ABSENT ON NULL)",
			"A JSON object, with its keys in order. A value that is itself a call of `JSON_OBJECT`, `JSON_ARRAY` or `JSON` is not quoted.",
			jsonPartsRule(true), takes(text, more{anything}).binds(text, bindJSONParts(true))).makingJSON(),
		sqlFunction("JSON_ARRAY", "JSON_ARRAY(x, ...); JSON_ARRAY(x, ... NULL ON NULL)", "A JSON array, likewise. By default it leaves out nulls.",
			jsonPartsRule(false), takes(text, more{anything}).binds(text, bindJSONParts(false))).makingJSON(),
		textFunction("JSON", "JSON(s)", "JSON text as a value for those two. Null if it is blank; text that is not valid fails the row.", textOrNull, eachText(normalizeJSON), 1, text).makingJSON(),
		sqlFunction("JSON_STRING", "JSON_STRING(x)", "A value as JSON text.", jsonStringRule, takes(anything, text).binds(text, bindJSONString)),
		textFunction("JSON_QUOTE", "JSON_QUOTE(s)", "The text as a JSON string, with `/` and all beyond ASCII escaped.", givesText, eachText(quoteJSON), 1, text),
		textFunction("JSON_UNQUOTE", "JSON_UNQUOTE(s)", "What a JSON string holds. Any other text stays as it is.", givesText, eachText(unquoteJSON), 1, text),
	}
}

func (e *Entry) makingJSON() *Entry {
	e.MakesJSON = true
	return e
}

// jsonKeyword reads an argument that stands for a clause.
func jsonKeyword(arg Argument, choices ...string) (string, error) {
	word, _ := arg.text()
	for _, choice := range choices {
		if word == choice {
			return word, nil
		}
	}
	return "", fmt.Errorf("%q does not suit this call; write one of %s", word, strings.Join(choices, ", "))
}

// document reads the first argument.
func (c *call) document(row int) (_ jsonpath.Value, valid bool) {
	if c.documents == nil {
		c.documents = new(jsonpath.Reader)
	}
	return c.documents.Parse(c.args[0].text(row))
}

func bindIsJSON(args []Argument) (kernel, error) {
	kind, err := jsonKeyword(args[1], "VALUE", "OBJECT", "ARRAY", "SCALAR")
	isKind := map[string]func(jsonpath.Value) bool{"OBJECT": jsonpath.Value.IsObject, "ARRAY": jsonpath.Value.IsArray, "SCALAR": jsonpath.Value.IsScalar}[kind]
	return ofParts(func(c *call, row int) {
		value, valid := c.document(row)
		c.out.AppendBool(valid && !c.args[0].null(row) && (isKind == nil || isKind(value)))
	}), err
}

var errSQLNotJSON = errors.New("that is not valid JSON; test it first with IS JSON")

func normalizeJSON(dst []byte, c *call, row int) []byte {
	if value, valid := c.document(row); valid {
		return value.AppendJSON(dst)
	}
	if strings.TrimSpace(c.args[0].text(row)) != "" {
		c.fail(row, errSQLNotJSON)
	}
	c.setNull(row)
	return dst
}

func quoteJSON(dst []byte, c *call, row int) []byte {
	const digits = "0123456789abcdef"
	dst = append(dst, '"')
	for _, char := range c.args[0].text(row) {
		switch {
		case char >= utf8.RuneSelf:
			var units [2]uint16
			for _, unit := range utf16.AppendRune(units[:0], char) {
				dst = append(dst, '\\', 'u', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
			}
		case char == '/':
			dst = append(dst, `\/`...)
		case jsonpath.ShortEscapes[char] != 0:
			dst = append(dst, '\\', jsonpath.ShortEscapes[char])
		default:
			dst = append(dst, byte(char))
		}
	}
	return append(dst, '"')
}

func unquoteJSON(dst []byte, c *call, row int) []byte {
	text := c.args[0].text(row)
	if value, valid := c.document(row); valid && value.IsString() && len(value) == len(text) {
		return value.AppendPlain(dst)
	}
	return append(dst, text...)
}
