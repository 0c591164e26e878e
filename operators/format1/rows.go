package format1

import (
	"iter"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// wholeRows reads in chunks a table that had the columns in a setting of Plan.Shape. It gives
// rows with the columns that are now wanted, and apart from those the ones that followed.
func wholeRows(ctx operator.Context, table, setting string, wanted batch.Schema) iter.Seq2[*batch.Batch, []batch.Column] {
	saved := state.Of(ctx).SavedColumns(setting, wanted)
	return func(yield func(*batch.Batch, []batch.Column) bool) {
		for _, part := range ctx.Restored(table) {
			for rows := range held.Chunks(part.Columns, held.All(part), ctx.Instance().BatchRows) {
				chunk := part.Take(rows)
				following := chunk.Columns[len(saved):]
				if chunk.Columns = state.ColumnsByName(chunk, saved, wanted); !yield(chunk, following) {
					return
				}
			}
		}
	}
}
