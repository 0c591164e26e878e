package format1

import (
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// Waiting fills a buffer from the table of its name, which had whole rows with their times and
// positions. setting is where the Plan.Shape has their columns. The operator must be attached to its store.
func Waiting(ctx operator.Context, buffer *timeorder.Buffer, setting string) error {
	for rows := range wholeRows(ctx, buffer.Name, setting, buffer.Schema) {
		buffer.Add(rows, held.All(rows))
		if err := state.Of(ctx).Grew(rows.Size()); err != nil {
			return err
		}
	}
	return nil
}
