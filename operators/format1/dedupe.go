package format1

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// Kept gives a dedupe the keys that it remembered: a key's columns, and then the time of
// its last kept row. The operator must be attached to its store.
func Kept(ctx operator.Context, add func(*batch.Batch)) error {
	for _, part := range ctx.Restored("kept") {
		for rows := range held.Chunks(part.Columns, held.All(part), ctx.Instance().BatchRows) {
			chunk := part.Take(rows)
			add(chunk)
			if err := state.Of(ctx).Grew(chunk.Size()); err != nil {
				return err
			}
		}
	}
	return nil
}
