package kernel

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errTypeSetting = errors.New(`a type of SQL must be given in quotes, such as "DECIMAL(12, 2)"`)

func sqlConversionFunctions() []*Entry {
	cast := func(name, doc string, finish func(kernel) kernel) *Entry {
		bind := func(args []Argument) (kernel, error) {
			run, err := bindSQLCast(args)
			return withOperands(1, strict(finish(run))), err
		}
		return function(name, name+"(x AS type)", doc,
			takes(anything, batch.String, batch.String).binds(rule(columnOfThird), bind),
			takes(anything, batch.String, batch.String, batch.String).binds(rule(columnOfThird), bind))
	}
	return append([]*Entry{
		cast("CAST", "`x` [converted](#conversions). A value that does not convert or fit is an error.", func(run kernel) kernel { return run }),
		cast("TRY_CAST", "The same, but null for such a value.", forgivingOwnFailures),
		sqlFunction("TYPEOF", "TYPEOF(x); TYPEOF(x, TRUE)", "The name of `x`'s type, or its name in full.", typeOfRule, oneString.gives(batch.String, identity)),
		sqlFunction("HASH_CODE", "HASH_CODE(x)", "Flink's 32-bit hash of a number, a boolean, text or a time.", hashCodeRule,
			takes(anything, batch.String).binds(batch.Int, bindHashCode)),
		sqlFunction("NOT_NULL", "", "Its first argument, which fails if it is null. The second names a column.", columnCheckRule(true),
			takes(typeT, batch.String).handles(typeT, requireValue)),
		sqlFunction("WITHIN_LENGTH", "", "Text or bytes, which fail unless they have a length that their type allows.", columnCheckRule(false),
			takes(textOrBytes, batch.String).binds(likeFirst, bindLengthCheck)),
	}, sqlConditionFunctions()...)
}

// sqlType reads an argument that is a type of SQL.
func (a Argument) sqlType() (sqltype.Type, error) {
	text, known := a.text()
	if !known {
		return sqltype.Type{}, errTypeSetting
	}
	return sqltype.Parse(text)
}

// sqlTypeOf is sqlType for the type that a value is said to have.
func (a Argument) sqlTypeOf(value Argument) (sqltype.Type, error) {
	t, err := a.sqlType()
	if err == nil && t.Column() != value.Type {
		err = fmt.Errorf("%s is not held as %s; name the type that the value has", t.Name(), TypeName(value.Type))
	}
	return t, err
}

// columnOfThird gives the column that holds the type of SQL which the third argument names.
func columnOfThird(args []Argument) (batch.Type, error) {
	t, err := args[2].sqlType()
	if err != nil {
		return 0, err
	}
	return t.Column(), nil
}

// withOperands hides the settings that follow the first arguments, so that a failure does not list them.
func withOperands(count int, run kernel) kernel {
	return func(c *call) {
		c.args = c.args[:count]
		run(c)
	}
}

func bindSQLCast(args []Argument) (kernel, error) {
	from, err := args[1].sqlTypeOf(args[0])
	if err != nil {
		return nil, err
	}
	to, _ := args[2].sqlType()
	zone, err := zoneAt(args, 3)
	if err != nil {
		return nil, err
	}
	return sqlCast(from, to, zone)
}

// forgivingOwnFailures leaves null the rows that a kernel fails, unless it is for a limit of tidemark's.
func forgivingOwnFailures(run kernel) kernel {
	return func(c *call) {
		run(c)
		c.failures = slices.DeleteFunc(c.failures, func(f failure) bool {
			return !errors.Is(f.reason, errOverBudget) && !errors.Is(f.reason, errCastNanoseconds)
		})
	}
}

func typeOfRule(call SQLCall) (Typing, error) {
	full := false
	if len(call.Args) == 2 && call.Args[1].Type.Kind == sqltype.Boolean && call.Args[1].Constant != nil {
		full = ConstantVector(*call.Args[1].Constant).is(0, true)
	} else if len(call.Args) != 1 {
		return Typing{}, call.mismatch()
	}
	return Typing{Settings: []string{call.Args[0].Type.Described(full)}, Result: sqltype.String}, nil
}

// columnCheckRule types the checks of an INSERT, which take a value and some text.
func columnCheckRule(notNull bool) SQLRule {
	return func(call SQLCall) (Typing, error) {
		if len(call.Args) != 2 || !call.Args[1].Type.IsText() {
			return Typing{}, call.Mismatch("a value and then text")
		}
		value := call.Args[0].Type
		return Typing{Params: call.Types(), Result: value.WithNotNull(notNull || call.NeverNull())}, nil
	}
}

func requireValue(c *call) {
	value, column := c.args[0], c.args[1]
	c.args = c.args[:1]
	c.inherit(value, nil)
	for row := 0; value.Nulls != nil && row < c.rows; row++ {
		if value.null(row) {
			c.fail(row, fmt.Errorf("the column %s is NOT NULL, and this row has a null for it; give it a value with COALESCE, "+
				"or leave such rows out with SET 'table.exec.sink.not-null-enforcer' = 'DROP'", column.text(row)))
		}
	}
	identity(c)
}

func bindLengthCheck(args []Argument) (kernel, error) {
	t, err := args[1].sqlTypeOf(args[0])
	unfit := fmt.Errorf("that has the wrong length for a %s; change the column's type, or SET 'table.exec.sink.type-length-enforcer' = 'TRIM_PAD'", t.Name())
	return withOperands(1, strict(func(c *call) {
		for row := range c.rows {
			length := len(c.args[0].text(row))
			if t.IsText() {
				length = utf8.RuneCountInString(c.args[0].text(row))
			}
			if length > t.Precision || length < t.Precision && isPadded(t) {
				c.fail(row, unfit)
			}
		}
		identity(c)
	})), err
}
