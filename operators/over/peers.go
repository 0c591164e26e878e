package over

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/state"
)

// peers holds rows whose frames end at a peer that a later step may bring. They never outlast a watermark,
// so no checkpoint has them. There may be any number, and those that do not fit go to a scratch table.
type peers struct {
	store  *state.Store
	table  *state.Table
	recent []*batch.Batch
	bytes  int
	// stored counts the rows in the table.
	stored int64
}

// peersSchema comes ahead of the rows' own columns. A position is stored as its label and its row.
var peersSchema = batch.Schema{
	{Name: "number", Type: batch.Int}, {Name: "time", Type: batch.Timestamp}, {Name: "label", Type: batch.Bytes}, {Name: "row", Type: batch.Int},
}

func openPeers(store *state.Store, schema batch.Schema) *peers {
	spec := state.Spec{Name: "peers", Schema: slices.Clone(peersSchema), After: []int{0}, Shared: true, Scratch: true}
	for i, field := range schema {
		spec.Schema = append(spec.Schema, batch.Field{Name: strconv.Itoa(i), Type: field.Type})
	}
	return &peers{store: store, table: store.Open(spec)}
}

func (p *peers) any() bool { return p != nil && (len(p.recent) > 0 || p.stored > 0) }

func (p *peers) hold(rows *batch.Batch) error {
	if p.recent, p.bytes = append(p.recent, rows), p.bytes+rows.Size(); p.bytes <= p.store.WorkBytes()/2 {
		return nil
	}
	for _, rows := range p.recent {
		own := batch.New(peersSchema).Columns
		own[1].Ints = rows.Times
		for row := range rows.Len {
			own[0].AppendInt(p.stored)
			own[2].AppendString(rows.Position(row).Label())
			own[3].AppendInt(rows.Position(row).Row)
			p.stored++
		}
		if err := p.table.Put(&batch.Batch{Len: rows.Len, Columns: append(own, rows.Columns...)}); err != nil {
			return err
		}
	}
	p.recent, p.bytes = nil, 0
	return nil
}

// release gives out all the rows, in order.
func (p *peers) release(take func(*batch.Batch) error) (err error) {
	if p.stored > 0 {
		if err = p.table.Expose(); err == nil {
			err = p.table.Scan().Each(func(found *state.Found) error { return take(decodePeers(found.Batch)) })
		}
		p.table.Clear()
	}
	for i := 0; i < len(p.recent) && err == nil; i++ {
		err = take(p.recent[i])
	}
	p.recent, p.bytes, p.stored = nil, 0, 0
	return err
}

func decodePeers(stored *batch.Batch) *batch.Batch {
	rows := &batch.Batch{Len: stored.Len, Columns: stored.Columns[len(peersSchema):], Times: stored.Columns[1].Ints}
	for row := range rows.Len {
		position := batch.LabelledPosition(string(stored.Columns[2].Text(row)))
		position.Row = stored.Columns[3].Ints[row]
		rows.Origin.AppendPosition(row, position)
	}
	return rows
}
