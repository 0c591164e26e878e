package kafka

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Every instance is given all saved transactions, and those of their records whose keys it owns.
const transactionsTable, recordsTable = "transactions", "records"

var transactionsSchema = batch.Schema{
	{Name: "id", Type: batch.String}, {Name: "producer", Type: batch.Int}, {Name: "epoch", Type: batch.Int}, {Name: "rows", Type: batch.Int},
	{Name: "topic", Type: batch.String}, {Name: "partition", Type: batch.Int}, {Name: "offset", Type: batch.Int},
	// State of storage format 1 lacks this column, and the records.
	{Name: "topic_id", Type: batch.String},
}

// recordsSchema is followed by the key, if there is one.
var recordsSchema = batch.Schema{{Name: "producer", Type: batch.Int}, {Name: "value", Type: batch.String}}

var errLayout = errors.New("its saved transactions are not laid out as this release expects; run the release that saved them")

func (s *sink) Snapshot() ([]operator.Table, error) {
	rows := batch.New(transactionsSchema)
	tables := []operator.Table{{Name: transactionsTable, Rows: rows}}
	for _, d := range s.prepared {
		if d.savedIn == 0 {
			s.watch(d)
		}
		d.savedIn = s.checkpoint
		c := rows.Columns
		c[0].AppendString(d.id)
		c[1].AppendInt(d.producerID)
		c[2].AppendInt(int64(d.epoch))
		c[3].AppendInt(d.rows)
		c[4].AppendString(d.witness.topic)
		c[5].AppendInt(int64(d.witness.number))
		c[6].AppendInt(d.witnessOffset)
		c[7].AppendText(d.topicID[:])
		rows.Len++
		for _, part := range d.records.parts {
			producer := batch.Column{Type: batch.Int, Ints: slices.Repeat([]int64{d.producerID}, part.Len)}
			// Records with no key go by their producer, so that one instance gets them all.
			table := operator.Table{Name: recordsTable, Rows: &batch.Batch{Len: part.Len, Columns: append([]batch.Column{producer}, part.Columns...)}, Key: []int{0}}
			if keysOf(part) != nil {
				table.Key = []int{1 + keyColumn}
			}
			tables = append(tables, table)
		}
	}
	return tables, nil
}

// savedTransaction is one that the restored checkpoint covers.
type savedTransaction struct {
	transaction
	// kept is set if its records were saved, of which parts holds this instance's share.
	kept  bool
	parts []*batch.Batch
}

// restored lists each old instance's transactions in the order written.
func (s *sink) restored() (covered []*savedTransaction, _ error) {
	byProducer := map[int64]*savedTransaction{}
	for _, rows := range s.ctx.Restored(transactionsTable) {
		kept := len(rows.Columns) == len(transactionsSchema)
		if !startsWith(rows, transactionsSchema[:7]) || kept && !startsWith(rows, transactionsSchema) {
			return nil, errLayout
		}
		for row, c := 0, rows.Columns; row < rows.Len; row++ {
			t := &savedTransaction{kept: kept, transaction: transaction{
				id: string(c[0].Text(row)), producerID: c[1].Ints[row], epoch: int16(c[2].Ints[row]), rows: c[3].Ints[row],
				witness: partitionID{string(c[4].Text(row)), int32(c[5].Ints[row])}, witnessOffset: c[6].Ints[row],
			}}
			if kept {
				copy(t.topicID[:], c[7].Text(row))
			}
			covered, byProducer[t.producerID] = append(covered, t), t
		}
	}
	for _, rows := range s.ctx.Restored(recordsTable) {
		if !startsWith(rows, recordsSchema) {
			return nil, errLayout
		}
		for from, to, producers := 0, 0, rows.Columns[0].Ints; from < rows.Len; from = to {
			for to < rows.Len && producers[to] == producers[from] {
				to++
			}
			t, part := byProducer[producers[from]], rows.Slice(from, to)
			if t == nil {
				return nil, errLayout
			}
			part.Columns = part.Columns[1:]
			t.parts = append(t.parts, part)
		}
	}
	return covered, nil
}

func startsWith(rows *batch.Batch, schema batch.Schema) bool {
	first := &batch.Batch{Len: rows.Len, Columns: rows.Columns[:min(len(rows.Columns), len(schema))]}
	return operator.Output{Stream: operator.Stream{Schema: schema}}.Check(first) == nil
}
