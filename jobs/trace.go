package jobs

import (
	"context"
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// traceID is the id of the node that Definition.Trace adds. No job file can use it.
const traceID = "(trace)"

// addTrace sends every trace output, if there are any, to one printer.
func addTrace(g *graph.Graph) {
	var edges []graph.Edge
	for from, node := range g.Nodes {
		for position, output := range node.Plan.Outputs {
			if output.Name == operator.TraceOutput.Name {
				edges = append(edges, graph.Edge{From: from, Output: position})
			}
		}
	}
	if len(edges) == 0 {
		return
	}
	g.Nodes = append(g.Nodes, &graph.Node{
		ID: traceID, Type: "trace", Parallelism: 1, Inputs: edges,
		Plan: &operator.Plan{
			Console: true,
			New:     func(ctx operator.Context) (operator.Operator, error) { return tracePrinter{ctx}, nil },
		},
		Locate: func(err error) error { return err },
	})
}

type tracePrinter struct {
	ctx operator.Context
}

func (p tracePrinter) Process(_ int, rows *batch.Batch) error {
	var lines []byte
	for row := range rows.Len {
		lines = append(append(lines, rows.Columns[0].Text(row)...), '\n')
	}
	console := p.ctx.Instance().Console
	return p.ctx.Await(func(context.Context) error {
		if _, err := console.Err.Write(lines); err != nil {
			return fmt.Errorf("cannot print the trace: %w", err)
		}
		return nil
	})
}
