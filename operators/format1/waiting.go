package format1

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

// Waiting fills a buffer from the table of its name, which had whole rows with their times and
// positions. setting is where the Plan.Shape has their columns. The operator must be attached to its store.
func Waiting(ctx operator.Context, buffer *timeorder.Buffer, setting string) error {
	store := state.Of(ctx)
	saved, known := checkpoint.SavedColumns(store.Restore.Shape()[setting])
	if !known {
		saved = buffer.Schema
	}
	for _, part := range ctx.Restored(buffer.Name) {
		for rows := range held.Chunks(part.Columns, held.All(part), ctx.Instance().BatchRows) {
			chunk := part.Take(rows)
			chunk.Columns = columnsByName(chunk, saved, buffer.Schema)
			buffer.Add(chunk, held.All(chunk))
			if err := store.Grew(chunk.Size()); err != nil {
				return err
			}
		}
	}
	return nil
}

// columnsByName returns the wanted columns of some rows, with nulls for those that they were saved without.
func columnsByName(rows *batch.Batch, saved, wanted batch.Schema) []batch.Column {
	columns := batch.New(wanted).Columns
	for i, field := range wanted {
		if position := saved.Index(field.Name); position >= 0 {
			columns[i] = rows.Columns[position]
			continue
		}
		for range rows.Len {
			columns[i].AppendNull()
		}
	}
	return columns
}
