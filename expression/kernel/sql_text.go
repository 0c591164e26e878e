package kernel

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlTextFunctions() []*Entry {
	return slices.Concat(sqlCharacterFunctions(), sqlPositionFunctions(), sqlJoiningFunctions(), sqlSplittingFunctions(), sqlEncodingFunctions(), sqlURLFunctions())
}

// textResult works out a function's result from its arguments, whose number has been checked.
type textResult func(call SQLCall) sqltype.Type

// textFunction makes an entry whose parameters are strings and ints. Those after the first few may be left out.
func textFunction(name, usage, doc string, result textResult, bind binder, required int, columns ...batch.Type) *Entry {
	types, example := make([]sqltype.Type, len(columns)), SQLCall{Args: make([]Operand, len(columns))}
	for i, column := range columns {
		types[i] = sqltype.OfColumn(column, sqltype.Timestamp)
		example.Args[i].Type = types[i]
	}
	entry := sqlFunction(name, usage, doc, func(call SQLCall) (Typing, error) {
		typing, err := sqlTakes(sqltype.Type{}, required, types...)(call)
		if err == nil {
			typing.Result = result(call)
		}
		return typing, err
	})
	var taken params
	for _, column := range columns {
		if taken = append(taken, column); len(taken) >= required {
			entry.or(slices.Clone(taken).binds(result(example).Column(), bind))
		}
	}
	return entry
}

// nullIfAny is a result that is null only if an argument is.
func nullIfAny(t sqltype.Type) textResult {
	return func(call SQLCall) sqltype.Type { return t.WithNotNull(call.NeverNull()) }
}

func maybeNull(t sqltype.Type) textResult { return func(SQLCall) sqltype.Type { return t } }

// likeFirstText is the first argument's type.
func likeFirstText(call SQLCall) sqltype.Type {
	if t := call.Args[0].Type; t.IsText() {
		return t.WithNotNull(call.NeverNull())
	}
	return sqltype.String.WithNotNull(call.NeverNull())
}

// noLongerThanFirst is for a result that may be shorter than the first argument.
func noLongerThanFirst(call SQLCall) sqltype.Type {
	t := likeFirstText(call)
	t.Kind = sqltype.VarChar
	return t
}

func (r textResult) orNull() textResult {
	return func(call SQLCall) sqltype.Type { return r(call).WithNotNull(false) }
}

var (
	givesText  = nullIfAny(sqltype.String)
	givesCount = nullIfAny(sqltype.Of(sqltype.Int))
	givesTruth = nullIfAny(sqltype.Of(sqltype.Boolean))
	textOrNull = maybeNull(sqltype.String)
)

// eachRow binds a step that sees only rows with no null argument.
func eachRow(step func(c *call, row int)) binder { return always(strict(perRow(step))) }

// eachText is eachRow for a step that appends the row's text to what it is given.
func eachText(build func(dst []byte, c *call, row int) []byte) binder {
	return always(strict(buildText(build)))
}

// intOr reads an argument that may be left out.
func (c *call) intOr(position, row int, otherwise int64) int64 {
	if position < len(c.args) {
		return c.args[position].int(row)
	}
	return otherwise
}

func (c *call) textOr(position, row int, otherwise string) string {
	if position < len(c.args) {
		return c.args[position].text(row)
	}
	return otherwise
}

func (o Operand) argument() Argument { return Argument{Type: o.Type.Column(), Constant: o.Constant} }

// takingBytes lets the first few arguments of a textFunction be bytes as well.
func (e *Entry) takingBytes(count int) *Entry {
	ofText := e.SQL
	e.SQL = func(call SQLCall) (Typing, error) {
		typing, err := ofText(call)
		if err == nil && slices.ContainsFunc(call.Args[:count], func(arg Operand) bool { return arg.Type.IsBytes() }) {
			typing.Params = append(slices.Repeat([]sqltype.Type{sqltype.Bytes}, count), typing.Params[count:]...)
		}
		return typing, err
	}
	for _, s := range slices.Clone(e.signatures) {
		e.or(append(slices.Repeat(params{batch.Bytes}, count), s.params[count:]...).binds(s.result, s.bind))
	}
	return e
}

func sqlCharacterFunctions() []*Entry {
	const text = batch.String
	trimming := func(name, where string, result textResult, trim func(text, characters string) string) *Entry {
		return textFunction(name, name+"(s); "+name+"(s, characters)", "Without spaces, or any of those characters, "+where+".", result,
			eachRow(func(c *call, row int) { c.out.AppendString(trim(c.args[0].text(row), c.textOr(1, row, " "))) }), 1, text, text)
	}
	return []*Entry{
		textFunction("CHAR_LENGTH", "CHAR_LENGTH(s); CHARACTER_LENGTH(s)", "The number of characters.", givesCount, always(strict(countCharacters)), 1, text).alias("CHARACTER_LENGTH"),
		textFunction("UPPER", "UPPER(s)", "In upper case, in which `ß` is `SS`.", likeFirstText, always(strict(upperCase)), 1, text),
		textFunction("LOWER", "LOWER(s)", "In lower case.", likeFirstText, always(strict(lowerCase)), 1, text),
		textFunction("INITCAP", "INITCAP(s)", "With each run of ASCII letters and digits in lower case, but for its first.", likeFirstText, eachText(capitalizeWords), 1, text),
		textFunction("TRIM", "TRIM(s); TRIM(BOTH characters FROM s)", "Without spaces, or any of those characters, at either end. `LEADING` and `TRAILING` trim one end.",
			noLongerThanFirst, bindTrim, 3, text, text, text),
		trimming("LTRIM", "at the start", noLongerThanFirst, strings.TrimLeft),
		trimming("RTRIM", "at the end", noLongerThanFirst, strings.TrimRight),
		trimming("BTRIM", "at either end", givesText, strings.Trim),
		textFunction("STARTSWITH", "STARTSWITH(x, prefix)", "Whether text or bytes start so.", givesTruth, always(strict(testText(strings.HasPrefix))), 2, text, text).takingBytes(2),
		textFunction("ENDSWITH", "ENDSWITH(x, suffix)", "Whether text or bytes end so.", givesTruth, always(strict(testText(strings.HasSuffix))), 2, text, text).takingBytes(2),
		textFunction("REPLACE", "REPLACE(s, old, new)", "With every `old` replaced.", givesText, eachText(replace), 3, text, text, text),
		textFunction("TRANSLATE", "TRANSLATE(s, from, to)", "With each character of `from` replaced by the one at its place in `to`, or removed if there is none.",
			func(call SQLCall) sqltype.Type { return sqltype.String.WithNotNull(call.Args[0].Type.NotNull) }, always(translateCharacters), 3, text, text, text),
		textFunction("REVERSE", "REVERSE(s)", "The characters from the last to the first.", textOrNull, eachText(reverseCharacters), 1, text),
		textFunction("ASCII", "ASCII(s)", "The code of the first character, or 0 if there is none. Beyond ASCII it is the first byte of its UTF-8, which is negative.", givesCount, eachRow(firstByte), 1, text),
		textFunction("CHR", "CHR(n)", "The character whose code is `n` modulo 256, or no text if `n` is negative.", textOrNull, eachText(characterOfCode), 1, batch.Int),
	}
}
