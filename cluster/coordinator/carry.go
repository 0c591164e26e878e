package coordinator

import (
	"context"
	"errors"
	"slices"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

// carry is Snapshot.Carry, but also discards state that misfits only by an edit of an operator's code.
func carry(ctx context.Context, snapshot checkpoint.Snapshot, g *graph.Graph, discard []string) (checkpoint.Carryover, error) {
	carried, err := snapshot.Carry(g, discard)
	if err == nil && carried.Discarded == nil {
		err = rehearse(ctx, g, carried, func(id string) bool { return slices.Contains(discard, id) })
		if err == nil {
			return carried, carried.ExplainNulls(ctx, g)
		}
		if _, refused := errors.AsType[Refusal](err); !refused {
			return carried, err
		}
		// A failure to read the state is no reason to discard it.
		if err := snapshot.Verify(ctx, 0); err != nil {
			return checkpoint.Carryover{}, err
		}
		carried, err = snapshot.Discard(g, discard)
	}
	if err != nil {
		return carried, Refusal{err}
	}
	return carried, carried.ExplainNulls(ctx, g)
}

// rehearse amends the verdicts of the chosen operators that would refuse their state only as they start.
func rehearse(ctx context.Context, g *graph.Graph, carried checkpoint.Carryover, chosen func(id string) bool) error {
	var refusals []error
	for position, node := range g.Nodes {
		verdict := &carried.Verdicts[position]
		if !node.Plan.Rehearsed || verdict.Fate != checkpoint.Kept || !chosen(node.ID) {
			continue
		}
		err := task.Rehearse(ctx, g, position, carried.Snapshot)
		if _, damaged := errors.AsType[*checkpoint.DamageError](err); damaged || operator.IsTransient(err) || ctx.Err() != nil {
			return err
		} else if err != nil {
			verdict.Fate, verdict.Outcome = checkpoint.Refused, err.Error()
			refusals = append(refusals, node.Locate(err))
		}
	}
	if len(refusals) == 0 {
		return nil
	}
	return Refusal{errors.Join(refusals...)}
}
