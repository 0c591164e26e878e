package expression_test

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func ExampleCompile() {
	program, err := expression.Compile(nil, "celsius * 1.8 + 32", batch.Schema{{Name: "celsius", Type: batch.Float}})
	if err != nil {
		panic(err)
	}
	values, _ := program.Eval(&batch.Batch{Len: 2, Columns: []batch.Column{{Type: batch.Float, Floats: []float64{0, 100}}}})
	fmt.Println(values.Floats)
	// Output: [32 212]
}
