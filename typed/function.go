package typed

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Function defines a function for expressions. Args is its one argument, or a
// struct with a field for each in order. A null argument gives a null result
// without a call, unless its Go type can be nil. An error makes the row a bad one.
//
// Many goroutines call it at once, and equal arguments must give equal results.
// It panics if no column can hold one of the types.
func Function[Args, Result any](name, summary string, call func(Args) (Result, error), options ...ResultOption) operator.Extension {
	return function(name, summary, call, options, nil)
}

// TableFunction defines a function that gives any number of rows for one call. A script reads them with LATERAL
// TABLE, which makes a column of each field of a struct, and a job file as the items of an unnest.
// The rows of one call may take up to 64 MiB. It is otherwise like a Function, and Returns declares the type of one row.
func TableFunction[Args, Row any](name, summary string, call func(Args) ([]Row, error), options ...ResultOption) operator.Extension {
	var ofLists []ResultOption
	for _, option := range options {
		ofLists = append(ofLists, Returns("list<"+option.columnType+">"))
	}
	return function(name, summary, call, ofLists, kernel.BuiltTooMuch)
}

func function[Args, Result any](name, summary string, call func(Args) (Result, error), options []ResultOption, limit func(*batch.Column) error) expression.Function {
	args, result := signature[Args, Result](name, options)
	f := expression.Function{Name: name, Summary: summary, Params: typesOf(args.Schema), Takes: args.Reads, Result: result.Schema[0].Type}
	f.Bind = func(batch.Schema) (expression.Kernel, error) {
		// The arguments' types are fixed for each use, but are first seen with its rows.
		var once sync.Once
		var bound *structs.Layout
		return func(rows *batch.Batch, columns []batch.Column) (batch.Column, []expression.RowError) {
			once.Do(func() {
				given := slices.Clone(args.Schema)
				for i := range given {
					given[i].Type = columns[i].Type
				}
				var err error
				bound, err = args.InOrder(given)
				mustFit(name, err)
			})
			return apply(bound, result, columns, rows.Len, call, limit)
		}, nil
	}
	return f
}

func typesOf(schema batch.Schema) (types []batch.Type) {
	for _, field := range schema {
		types = append(types, field.Type)
	}
	return types
}

// Timestamp defines a timestamp extractor: a function of a whole row, which a
// watermark operator uses as time: NAME(). It is otherwise like a Function.
func Timestamp[Row any](name, summary string, extract func(Row) (time.Time, error)) operator.Extension {
	_, result := signature[Row, time.Time](name, nil)
	return expression.Function{Name: name, Summary: summary, Result: batch.Timestamp, Bind: func(input batch.Schema) (expression.Kernel, error) {
		layout, err := rowReader[Row](input)
		return func(rows *batch.Batch, _ []batch.Column) (batch.Column, []expression.RowError) {
			return apply(layout, result, rows.Columns, rows.Len, extract, nil)
		}, err
	}}
}

// ResultOption is an optional argument of Function, TableFunction and Aggregate.
type ResultOption struct{ columnType string }

// Returns declares the result's type, as a columntype tag does for a field. Without
// it, a Decimal that is not the field of a struct is a decimal(38,9).
func Returns(columnType string) ResultOption { return ResultOption{columnType} }

func signature[Args, Result any](name string, options []ResultOption) (args, result *structs.Layout) {
	args, err := structs.OfValues(reflect.TypeFor[Args]())
	mustFit(name, err)
	declared := ""
	for _, option := range options {
		declared = option.columnType
	}
	result, err = structs.OfValue(reflect.TypeFor[Result](), declared)
	mustFit(name, err)
	mustFit(name, result.CheckEmitted())
	return args, result
}

// apply fails every row from the one that takes the results over a limit, which may be nil.
func apply[Args, Result any](args, result *structs.Layout, columns []batch.Column, rows int, call func(Args) (Result, error), limit func(*batch.Column) error) (batch.Column, []expression.RowError) {
	results := batch.New(result.Schema)
	var failed []expression.RowError
	var in Args
	var out Result
	var overLimit error
	for row := range rows {
		err := overLimit
		if err == nil {
			err = args.Read(&in, columns, row)
		}
		if err == nil {
			out, err = call(in)
		}
		if err == nil {
			err = result.Append(results, &out)
		}
		if err == nil && limit != nil {
			if overLimit = limit(&results.Columns[0]); overLimit != nil {
				results.Columns[0].Truncate(row)
				results.Len, err = row, overLimit
			}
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
