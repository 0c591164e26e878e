package timeorder

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// A buffer's table starts with the columns that order it. The rows' own follow, and then their places.
const (
	timeColumn = iota
	byColumn
	partitionColumn
	rowColumn
	itemColumn
	tieBreakColumn
	serialColumn
	ownColumns
)

var (
	orderSchema = batch.Schema{
		timeColumn: {Name: "time", Type: batch.Timestamp}, byColumn: {Name: "by", Type: batch.Bytes},
		partitionColumn: {Name: "partition", Type: batch.String}, rowColumn: {Name: "row", Type: batch.Int}, itemColumn: {Name: "item", Type: batch.Bytes},
		tieBreakColumn: {Name: "tie-break", Type: batch.Bytes}, serialColumn: {Name: "serial", Type: batch.Int},
	}
	placeSchema = batch.Schema{{Name: "read-in", Type: batch.String}, {Name: "line", Type: batch.Int}}

	fallingPositions = []Order{{Column: partitionColumn, Descending: true}, {Column: rowColumn, Descending: true}, {Column: itemColumn, Descending: true}}
)

// ownPrefix keeps the names of the rows' columns apart from the others.
const ownPrefix = "."

// layout turns rows into those of a buffer's table, and back.
type layout struct{ Spec }

func (l layout) tableSpec() state.Spec {
	spec := state.Spec{Name: l.Name, Schema: slices.Clone(orderSchema), Expiry: orderSchema[timeColumn].Name}
	for column := range orderSchema {
		spec.Before = append(spec.Before, column)
	}
	for _, column := range l.Key {
		spec.Key = append(spec.Key, ownColumns+column)
	}
	for _, field := range l.Schema {
		spec.Schema = append(spec.Schema, batch.Field{Name: ownPrefix + field.Name, Type: field.Type})
	}
	if l.Places {
		spec.Schema = append(spec.Schema, placeSchema...)
	}
	return spec
}

func (l layout) encode(from *numbered, rows []int32) *batch.Batch {
	chunk, stored := from.take(rows), batch.New(orderSchema)
	columns := stored.Columns
	columns[timeColumn].Ints, columns[serialColumn].Ints = chunk.Times, pick(from.serials, rows)
	var text []byte
	for row := range chunk.Len {
		position := chunk.Position(row)
		columns[partitionColumn].AppendString(position.Partition)
		columns[rowColumn].AppendInt(position.Row)
		columns[itemColumn].AppendString(position.Item)
		if text = appendOrder(text[:0], l.By, chunk.Columns, row); l.LastFirst {
			text = appendOrder(text, fallingPositions, columns, row)
		}
		columns[byColumn].AppendText(text)
		text = appendTieBreak(text[:0], chunk.Columns, row)
		columns[tieBreakColumn].AppendText(text)
	}
	stored.Len, stored.Columns = chunk.Len, slices.Concat(columns, chunk.Columns)
	if l.Places {
		places := batch.New(placeSchema).Columns
		for _, place := range chunk.Places {
			places[0].AppendString(place.Partition)
			places[1].AppendInt(place.Line)
		}
		stored.Columns = append(stored.Columns, places...)
	}
	return stored
}

func (l layout) decode(stored *batch.Batch) *Chunk {
	columns, places := stored.Columns, stored.Columns[ownColumns+len(l.Schema):]
	chunk := &Chunk{Batch: &batch.Batch{Len: stored.Len, Columns: columns[ownColumns:][:len(l.Schema)], Times: columns[timeColumn].Ints}}
	partitions := names{}
	for row := range stored.Len {
		chunk.Origin.AppendPosition(row, batch.Position{
			Partition: partitions.of(columns[partitionColumn].Text(row)), Row: columns[rowColumn].Ints[row], Item: string(columns[itemColumn].Text(row)),
		})
		if l.Places {
			chunk.Places = append(chunk.Places, held.Place{Partition: partitions.of(places[0].Text(row)), Line: places[1].Ints[row]})
		}
	}
	return chunk
}

// names lets rows share the strings of their partitions.
type names map[string]string

func (n names) of(text []byte) string {
	name, known := n[string(text)]
	if !known {
		name = string(text)
		n[name] = name
	}
	return name
}
