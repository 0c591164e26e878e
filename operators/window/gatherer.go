package window

import "github.com/tidemark/tidemark/batch"

// gatherer passes large batches on as they are, and joins small ones up to a limit.
type gatherer struct {
	limit   int
	send    func(*batch.Batch)
	pending *batch.Batch
	bytes   int
}

func (g *gatherer) add(rows *batch.Batch) {
	const worthSending, mostBytes = 256, 256 << 10
	bytes := rows.Size()
	if rows.Len >= worthSending || bytes >= mostBytes {
		g.flush()
		g.send(rows)
		return
	}
	if g.pending != nil && (g.pending.Len+rows.Len > g.limit || g.bytes >= mostBytes) {
		g.flush()
	}
	if g.pending == nil {
		g.pending = rows.Take(nil)
	}
	for row := range rows.Len {
		g.pending.AppendRow(rows, row)
	}
	g.pending.Times, g.bytes = append(g.pending.Times, rows.Times...), g.bytes+bytes
}

func (g *gatherer) flush() {
	if rows := g.pending; rows != nil {
		g.pending, g.bytes = nil, 0
		g.send(rows)
	}
}
