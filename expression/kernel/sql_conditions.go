package kernel

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlConditionFunctions() []*Entry {
	extreme := func(name, doc string, wins outcomes) *Entry {
		return sqlFunction(name, name+"(a, b, ...)", doc, extremeRule, takes(typeT, more{typeT}).gives(typeT, extremeArgument(wins))).ordering()
	}
	return []*Entry{
		sqlFunction("COALESCE", "COALESCE(a, b, ...)", "The first that is not null. Those after it cannot fail the row.", coalesceRule(0),
			takes(typeT, more{typeT}).handles(typeT, coalesce)),
		sqlFunction("IFNULL", "IFNULL(a, b)", "The same as `COALESCE(a, b)`.", coalesceRule(2), takes(typeT, typeT).handles(typeT, coalesce)),
		sqlFunction("IF", "IF(condition, a, b)", "`a` if the condition is true, and `b` if it is false or null.", ifRule,
			takes(batch.Bool, typeT, typeT).handles(typeT, choose)),
		sqlFunction("NULLIF", "NULLIF(a, b)", "Null if `a = b`, and otherwise `a`.", nullIfRule,
			takes(exactNumber, exactNumber).handles(likeFirst, nullIf(func(a, b *Vector, row int) bool { return a.decimal(row).Compare(b.decimal(row)) == 0 })),
			takes(exactNumber, batch.Float).handles(likeFirst, nullIf(func(a, b *Vector, row int) bool { return a.decimal(row).Float64() == b.float(row) })),
			takes(typeT, typeT).handles(typeT, nullIf(func(a, b *Vector, row int) bool {
				return orderRows(&a.Column, row&a.mask, &b.Column, row&b.mask) == equal
			}))),
		extreme("GREATEST", "The greatest, or null if any is null.", greater),
		extreme("LEAST", "The least, likewise.", less),
		textClass("IS_ALPHA", "Whether text is all letters. This and the next two give false for null and for empty text.", allOf(unicode.IsLetter), false, false),
		textClass("IS_DIGIT", "Whether text is all digits, or `x` is an integer.", allOf(unicode.IsDigit), true, false),
		textClass("IS_DECIMAL", "Whether text spells a number, or `x` is one.", spellsNumber, true, true),
	}
}

// allOfOneType converts every argument to the type that fits them all.
func allOfOneType(call SQLCall) (Typing, error) {
	t, ok := sqltype.Widest(call.Types()...)
	if !ok || len(call.Args) == 0 {
		return Typing{}, call.mismatch()
	}
	return Typing{Params: slices.Repeat([]sqltype.Type{t}, len(call.Args)), Result: t}, nil
}

func extremeRule(call SQLCall) (Typing, error) {
	typing, err := allOfOneType(call)
	if typing.Result.IsNested() {
		err = call.mismatch()
	}
	return typing, err
}

// coalesceRule takes so many arguments, or any number for 0.
func coalesceRule(count int) SQLRule {
	return func(call SQLCall) (Typing, error) {
		typing, err := allOfOneType(call)
		if count > 0 && len(call.Args) != count {
			err = call.mismatch()
		}
		typing.Result.NotNull = slices.ContainsFunc(call.Args, func(arg Operand) bool { return arg.Type.NotNull })
		return typing, err
	}
}

func ifRule(call SQLCall) (Typing, error) {
	if len(call.Args) == 3 {
		if t, ok := sqltype.Common(call.Types()[1:]...); ok {
			return Typing{Params: []sqltype.Type{sqltype.Of(sqltype.Boolean), t, t}, Result: t.WithNotNull(false)}, nil
		}
	}
	return Typing{}, call.mismatch()
}

func nullIfRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 2 {
		return Typing{}, call.mismatch()
	}
	a, b := call.Args[0].Type, call.Args[1].Type
	switch both, ok := sqltype.Common(a, b); {
	case a.IsExact() && b.IsExact():
	case a.IsTime() && b.IsText():
		b = a
	case !ok:
		return Typing{}, call.mismatch()
	case a.IsNumber() || a.Column() == both.Column():
		b = both
	default:
		a, b = both, both
	}
	return Typing{Params: []sqltype.Type{a, b}, Result: a.WithNotNull(false)}, nil
}

func nullIf(equals func(a, b *Vector, row int) bool) kernel {
	return ofParts(func(c *call, row int) {
		if a, b := c.args[0], c.args[1]; !a.null(row) && !b.null(row) && equals(a, b, row) {
			c.setNull(row)
		} else {
			c.appendFrom(row, &a.Column, row&a.mask)
		}
	})
}

// textClass makes a test of text, which has a fixed answer for integers and another for other numbers.
func textClass(name, doc string, test func(string) bool, ofIntegers, ofNumbers bool) *Entry {
	testing := func(passes func(v *Vector, row int) bool) kernel {
		return ofParts(func(c *call, row int) { c.out.AppendBool(!c.args[0].null(row) && passes(c.args[0], row)) })
	}
	fixed := testing(func(v *Vector, _ int) bool { return v.Type == batch.Int && ofIntegers || ofNumbers })
	return sqlFunction(name, name+"(x)", doc, func(call SQLCall) (Typing, error) {
		if len(call.Args) != 1 || !call.Args[0].Type.IsText() && !call.Args[0].Type.IsNumber() && call.Args[0].Type.Kind != sqltype.Null {
			return Typing{}, call.mismatch()
		}
		return Typing{Params: call.Types(), Result: sqltype.Of(sqltype.Boolean).WithNotNull(true)}, nil
	},
		oneString.handles(batch.Bool, testing(func(v *Vector, row int) bool { return test(v.text(row)) })),
		takes(exactNumber).handles(batch.Bool, fixed), oneFloat.handles(batch.Bool, fixed))
}

// allOf tests UTF-16 units, as Flink does, so no character that takes two passes.
func allOf(test func(rune) bool) func(string) bool {
	return func(text string) bool {
		return text != "" && !strings.ContainsFunc(text, func(char rune) bool { return char > 0xffff || !test(char) })
	}
}

var allDigits = allOf(unicode.IsDigit)

func spellsNumber(text string) bool {
	if allDigits(withoutSign(text)) {
		return true
	}
	_, err := parseJavaFloat(text, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}
