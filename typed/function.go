package typed

import (
	"errors"
	"reflect"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Function defines a function for expressions. Args is its one argument, or a
// struct with a field for each in order. A null argument gives a null result
// without a call, unless its Go type is a pointer. An error makes the row a bad one.
//
// Many goroutines call it at once, and equal arguments must give equal results.
// It panics if no column can hold one of the types.
func Function[Args, Result any](name, summary string, call func(Args) (Result, error)) operator.Extension {
	args, result := signature[Args, Result](name)
	f := expression.Function{Name: name, Summary: summary, Result: result.Schema[0].Type}
	for _, arg := range args.Schema {
		f.Params = append(f.Params, arg.Type)
	}
	f.Bind = func(batch.Schema) (expression.Kernel, error) {
		return func(rows *batch.Batch, columns []batch.Column) (batch.Column, []expression.RowError) {
			return apply(args, result, columns, rows.Len, call)
		}, nil
	}
	return f
}

// Timestamp defines a timestamp extractor: a function of a whole row, which a
// watermark operator uses as time: NAME(). It is otherwise like a Function.
func Timestamp[Row any](name, summary string, extract func(Row) (time.Time, error)) operator.Extension {
	_, result := signature[Row, time.Time](name)
	return expression.Function{Name: name, Summary: summary, Result: batch.Timestamp, Bind: func(input batch.Schema) (expression.Kernel, error) {
		layout, err := rowReader[Row](input)
		return func(rows *batch.Batch, _ []batch.Column) (batch.Column, []expression.RowError) {
			return apply(layout, result, rows.Columns, rows.Len, extract)
		}, err
	}}
}

func signature[Args, Result any](name string) (args, result *structs.Layout) {
	args, err := structs.OfValues(reflect.TypeFor[Args]())
	mustFit(name, err)
	_, err = structs.TypeOf(reflect.TypeFor[Result]())
	mustFit(name, err)
	result, err = structs.OfValues(reflect.TypeFor[Result]())
	mustFit(name, err)
	return args, result
}

func apply[Args, Result any](args, result *structs.Layout, columns []batch.Column, rows int, call func(Args) (Result, error)) (batch.Column, []expression.RowError) {
	results := batch.New(result.Schema)
	var failed []expression.RowError
	var in Args
	var out Result
	for row := range rows {
		err := args.Read(&in, columns, row)
		if err == nil {
			out, err = call(in)
		}
		if err == nil {
			err = result.Append(results, &out)
		}
		if err == nil {
			continue
		}
		results.Columns[0].AppendNull()
		if results.Len++; !errors.Is(err, structs.ErrNull) {
			failed = append(failed, expression.RowError{Row: row, Err: err})
		}
	}
	return results.Columns[0], failed
}
