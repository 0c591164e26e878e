package batch

import (
	"fmt"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/arena"
)

// Partition is one ordered part of a source, such as a file.
type Partition struct {
	// Source is the id of the operator that reads it.
	Source string
	Name   string
	// Slot decides which instance of each operator handles it in this attempt.
	Slot int
}

// Origin says where a batch's rows were read.
type Origin struct {
	// Partition and the lines are zero once rows of several partitions may have mixed.
	Partition Partition
	// Row i was at Lines[i], or at FirstLine+i when Lines is nil.
	FirstLine int64
	Lines     []int64
	// Positions has an entry for every row, or is nil. It survives a shuffle and a
	// checkpoint, but only rows on their way to an operator with Plan.NeedsPositions have it.
	Positions []Position
}

// Batch is a run of rows. Once emitted it is shared, and nobody may change it;
// a new batch may reuse its columns.
type Batch struct {
	Len     int
	Columns []Column
	// Times holds each row's event time. It is nil before a watermark operator.
	Times []int64
	// Marks holds the watermark of each row's partition just before that row, or
	// eventtime.None if the row was not behind it. It is nil if no row was.
	Marks  []int64
	Origin Origin
	// Arena is the runtime's own, and nil in every batch that it hands to users' code.
	Arena *arena.Arena
}

// New returns a batch with no rows, ready to append to.
func New(schema Schema) *Batch {
	columns := make([]Column, len(schema))
	for i, field := range schema {
		columns[i].Type = field.Type
	}
	return &Batch{Columns: columns}
}

// Mark returns a row's entry in Marks.
func (b *Batch) Mark(row int) int64 {
	if b.Marks == nil {
		return eventtime.None
	}
	return b.Marks[row]
}

// Line returns the line of its partition at which a row was read.
func (b *Batch) Line(row int) int64 {
	if b.Origin.Lines != nil {
		return b.Origin.Lines[row]
	}
	return b.Origin.FirstLine + int64(row)
}

// Place names where a row was read, as "file:line", or is empty if unknown.
func (b *Batch) Place(row int) string {
	if b.Origin.Partition.Name == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", b.Origin.Partition.Name, b.Line(row))
}

// AppendRow adds the values of one row of a batch with the same schema. Times,
// marks and origin are left to the caller.
func (b *Batch) AppendRow(from *Batch, row int) {
	for i := range b.Columns {
		b.Columns[i].AppendFrom(&from.Columns[i], row)
	}
	b.Len++
}

// Slice returns rows [from, to) without copying them.
func (b *Batch) Slice(from, to int) *Batch {
	part := &Batch{
		Len:     to - from,
		Columns: make([]Column, len(b.Columns)),
		Times:   window(b.Times, from, to),
		Marks:   window(b.Marks, from, to),
		Origin:  Origin{b.Origin.Partition, b.Origin.FirstLine + int64(from), window(b.Origin.Lines, from, to), window(b.Origin.Positions, from, to)},
		Arena:   b.Arena,
	}
	for i := range b.Columns {
		part.Columns[i] = b.Columns[i].Slice(from, to)
	}
	return part
}

// Take returns a copy of these rows, in this order, with their times, marks and origin.
func (b *Batch) Take(rows []int32) *Batch {
	memory := b.Arena.ForCopy()
	taken := &Batch{
		Len:     len(rows),
		Columns: make([]Column, len(b.Columns)),
		Times:   gather(memory, b.Times, rows),
		Marks:   gather(memory, b.Marks, rows),
		Arena:   memory,
	}
	for i := range b.Columns {
		taken.Columns[i] = b.Columns[i].take(memory, rows)
	}
	if b.Origin.Partition.Name != "" {
		taken.Origin = Origin{Partition: b.Origin.Partition, Lines: arena.Make[int64](memory, len(rows))}
		for i, row := range rows {
			taken.Origin.Lines[i] = b.Line(int(row))
		}
	}
	if b.Origin.Positions != nil && len(rows) > 0 {
		taken.Origin.Positions = gatherInto(make([]Position, len(rows)), b.Origin.Positions, rows)
	}
	return taken
}

// Pick returns the columns at these positions, without copying their rows.
func (b *Batch) Pick(positions []int) []Column {
	picked := make([]Column, len(positions))
	for i, position := range positions {
		picked[i] = b.Columns[position]
	}
	return picked
}

// Size returns about how many bytes the rows take.
func (b *Batch) Size() int {
	size := 8 * (len(b.Times) + len(b.Marks) + len(b.Origin.Lines) + 5*len(b.Origin.Positions))
	for i := range b.Columns {
		size += b.Columns[i].Size()
	}
	return size
}
