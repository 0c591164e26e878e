package typed

import (
	"context"
	"path/filepath"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

type plannerKey struct{}

func withPlanner(ctx context.Context, p *operator.Planner) context.Context {
	return context.WithValue(ctx, plannerKey{}, p)
}

// Path makes a path from a job's settings absolute, starting at the job file, and
// refuses one that the node's --allow-path does. It takes the context that a source,
// a sink, OnStart or an asynchronous call was given; with any other it starts at the current folder.
func Path(ctx context.Context, path string) (string, error) {
	p, ok := ctx.Value(plannerKey{}).(*operator.Planner)
	if !ok {
		return filepath.Abs(path)
	}
	path = p.Path(path)
	if err := p.Allowed(path); err != nil {
		return "", err
	}
	return path, nil
}

// plannedContext gives the work beside an instance a context that Path can use.
type plannedContext struct {
	operator.Context
	planner *operator.Planner
}

func (c plannedContext) Await(work func(context.Context) error) error {
	return c.Context.Await(func(ctx context.Context) error { return work(withPlanner(ctx, c.planner)) })
}

func (c plannedContext) Go(work func(context.Context) error) {
	c.Context.Go(func(ctx context.Context) error { return work(withPlanner(ctx, c.planner)) })
}

func (c plannedContext) State() *state.Store { return state.Of(c.Context) }
