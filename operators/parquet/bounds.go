package parquet

import (
	"time"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/where"
)

// Skip has the reader pass over the row groups whose statistics a condition rules out, and count their rows as filtered.
func (r *Reader) Skip(condition *where.Condition) { r.where = condition }

// skipGroups moves on to one that may have a match, and returns the rows before it.
func (r *Reader) skipGroups() (skipped int, _ error) {
	for r.left > 0 && r.judged < r.begun && !r.format.PlacesByNearness() {
		if r.judged = r.begun; !r.where.RulesOut(r.bounds) {
			break
		}
		skipped, r.row, r.left = skipped+int(r.left), r.row+r.left, 0
		if err := r.nextGroup(0); err != nil {
			return 0, err
		}
	}
	return skipped, nil
}

// bounds is a where.Known for the current row group.
func (r *Reader) bounds(name string) *batch.Column {
	position := r.schema.Index(name)
	if position < 0 || r.columns[position].shape == nil || r.columns[position].shape.form != single {
		return nil
	}
	leaf, bounds := r.columns[position].leaves[0], &batch.Column{Type: r.schema[position].Type}
	least, greatest, known := r.file.RowGroups()[r.begun-1].ColumnChunks()[leaf.column.Index()].(*parquet.FileColumnChunk).Bounds()
	if !known || !r.keepsOrder(leaf.column.Type(), position) || leaf.convert(bounds, least) != nil || leaf.convert(bounds, greatest) != nil ||
		bounds.IsNull(0) || bounds.IsNull(1) || batch.Compare(bounds, 0, bounds, 1) > 0 {
		return nil
	}
	return bounds
}

// keepsOrder reports whether a field's values are in the same order once a column has them.
func (r *Reader) keepsOrder(stored parquet.Type, position int) bool {
	field := r.format.Fields()[position]
	if _, isText := logicalType(stored).(*parquetformat.StringType); isText {
		return field.Type == batch.String
	}
	isInteger := stored.Kind() == parquet.Int32 || stored.Kind() == parquet.Int64
	return isInteger && field.Type.Layout() == batch.InInts && field.Type != batch.Bool && field.Layout == "" && r.format.Zone() == time.UTC
}
