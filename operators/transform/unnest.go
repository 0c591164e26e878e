package transform

import (
	"encoding/binary"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

const (
	// mostRepeatedBytes bounds the copies of carried columns in one batch.
	mostRepeatedBytes = 4 << 20
	// noItem is the index of a row that keep_empty keeps.
	noItem = -1
)

type unnester struct {
	rejecter
	unnesting
	mostRows int

	// The next batch: the input row and the index of each of its rows, and what they repeat.
	owners, indexes []int32
	repeatedBytes   int
}

func (u *unnester) Process(_ int, rows *batch.Batch) error {
	var budget expression.Budget
	lists, failed := u.items.EvalWithin(&budget, rows)
	if budget.TooSmall() {
		return inHalves(u, rows)
	}
	if err := u.reject(rows, blame(failed, "items")); err != nil {
		return err
	}
	carried := *rows
	carried.Columns = rows.Pick(u.carried)
	dropped := 0
	for row := range rows.Len {
		switch {
		case len(failed) > 0 && failed[0].Row == row:
			failed = failed[1:]
		case !lists.IsNull(row) && lists.Offsets[row] < lists.Offsets[row+1]:
			u.add(&carried, &lists, row, 0, int(lists.Offsets[row+1]-lists.Offsets[row]))
		case u.keepEmpty:
			u.add(&carried, &lists, row, noItem, 1)
		default:
			dropped++
		}
	}
	u.ctx.Count(operator.Filtered, dropped)
	u.flush(&carried, &lists)
	return nil
}

// add gives a row's items, from a first index on.
func (u *unnester) add(carried *batch.Batch, lists *batch.Column, row, first, count int) {
	size := 0
	for i := range carried.Columns {
		value := carried.Columns[i].Slice(row, row+1)
		size += value.Size()
	}
	for index := first; index < first+count; index++ {
		u.owners, u.indexes = append(u.owners, int32(row)), append(u.indexes, int32(index))
		if u.repeatedBytes += size; len(u.owners) >= u.mostRows || u.repeatedBytes >= mostRepeatedBytes {
			u.flush(carried, lists)
		}
	}
}

func (u *unnester) flush(carried *batch.Batch, lists *batch.Column) {
	if len(u.owners) == 0 {
		return
	}
	result := carried.Take(u.owners)
	items, indexes := batch.Column{Type: lists.Type.Item()}, batch.Column{Type: batch.Int}
	for i, index := range u.indexes {
		if index == noItem {
			items.AppendNull()
			indexes.AppendNull()
		} else {
			items.AppendFrom(lists.Items, int(lists.Offsets[u.owners[i]])+int(index))
			indexes.AppendInt(int64(index))
		}
	}
	if lists.Type.IsList() {
		result.Columns = append(result.Columns, items)
	} else {
		result.Columns = append(result.Columns, items.Field(0), items.Field(1))
	}
	if u.indexed {
		result.Columns = append(result.Columns, indexes)
	}
	u.placeItems(result.Origin.Positions)
	u.owners, u.indexes, u.repeatedBytes = u.owners[:0], u.indexes[:0], 0
	u.ctx.Emit(mainOutput, result)
}

// placeItems makes the items of one row tie in their list's order. A row with no position stays so.
func (u *unnester) placeItems(positions []batch.Position) {
	for i, position := range positions {
		if position != (batch.Position{}) {
			var index [4]byte
			binary.BigEndian.PutUint32(index[:], uint32(max(u.indexes[i], 0)))
			positions[i].Item += string(index[:])
		}
	}
}
