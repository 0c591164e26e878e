package operator_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

type clampSettings struct {
	Column string `setting:"column,required" doc:"The int column to limit."`
	Most   int64  `setting:"most" doc:"The highest value to let through."`
}

func (s *clampSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	column, err := input.Column(s.Column, "column")
	if err != nil {
		return nil, err
	}
	if input.Schema[column].Type != batch.Int {
		return nil, operator.At("column").Errorf("%s is not an int; name a column that is", s.Column)
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: input}},
		New:     func(ctx operator.Context) (operator.Operator, error) { return &clamp{ctx, column, s.Most}, nil },
	}, nil
}

type clamp struct {
	ctx    operator.Context
	column int
	most   int64
}

func (c *clamp) Process(_ int, rows *batch.Batch) error {
	values := make([]int64, rows.Len)
	for i, value := range rows.Columns[c.column].Ints {
		values[i] = min(value, c.most)
	}
	// The input is shared, so the output is a new batch that reuses its other columns.
	out := rows.Slice(0, rows.Len)
	out.Columns[c.column].Ints = values
	c.ctx.Emit(0, out)
	return nil
}

func Example() {
	definition := operator.Definition{
		Type: "clamp", Summary: "Limits a column's values.", Inputs: []string{"input"},
		Settings: func() operator.Settings { return &clampSettings{Most: 100} },
	}
	job := tidemark.NewJob("clamp")
	job.Add("in", "stdin-source").Set("format", "csv").Set("schema", tidemark.Set("n", "int")).
		Then("limited", "clamp").Set("column", "n").
		Then("out", "stdout-sink")
	options := tidemark.RunOptions{Extensions: []operator.Extension{definition}, Stdin: strings.NewReader("n\n7\n250\n")}
	if _, err := tidemark.Run(context.Background(), job, options); err != nil {
		fmt.Println(err)
	}
	// Output:
	// {"n":7}
	// {"n":100}
}
