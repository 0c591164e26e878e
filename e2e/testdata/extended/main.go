// Extended is tidemark with one more operator, which passes rows on.
package main

import (
	"os"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/cmd/cli"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
)

type settings struct{}

func (*settings) Plan(p *operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: p.Inputs[0]}},
		New:     func(ctx operator.Context) (operator.Operator, error) { return relay{ctx}, nil },
	}, nil
}

type relay struct{ ctx operator.Context }

func (r relay) Process(_ int, rows *batch.Batch) error {
	r.ctx.Emit(0, rows)
	return nil
}

func main() {
	os.Exit(cli.Main(builtin.Registry(operator.Definition{
		Type: "relay", Summary: "Passes rows on.", Inputs: []string{"input"}, Settings: func() operator.Settings { return &settings{} },
	}), os.Args[1:]))
}
