package simulation

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/operator"
)

const (
	// pollEvery is how often a partition looks for rows, unless it waits for them.
	pollEvery   = 50 * time.Millisecond
	longestWait = 5 * time.Second
)

var rowSchema = batch.Schema{{Name: "k", Type: batch.String}, {Name: "ts", Type: batch.Timestamp}, {Name: "v", Type: batch.Int}}

// script is what one source plays.
type script struct {
	live       bool
	partitions []*partition
	// open counts its readers, and mostOpen is the highest that has been.
	open, mostOpen int
}

type partition struct {
	name string
	rows []row
	// endless partitions wait for more after their last row.
	endless bool
	// read is how many rows the latest reader has got past.
	read int
}

func (s *script) partition(name string) *partition {
	return s.partitions[slices.IndexFunc(s.partitions, func(p *partition) bool { return p.name == name })]
}

// planFunc is the settings of an operator that has none.
type planFunc struct {
	plan func(*operator.Planner) *operator.Plan
}

func (f *planFunc) Plan(p *operator.Planner) (*operator.Plan, error) { return f.plan(p), nil }

func define(operatorType string, inputs []string, plan func(*operator.Planner) *operator.Plan) operator.Definition {
	return operator.Definition{Type: operatorType, Inputs: inputs, Settings: func() operator.Settings { return &planFunc{plan} }}
}

func (w *world) scriptSource() operator.Definition {
	return define("script", nil, func(p *operator.Planner) *operator.Plan {
		s := w.scripts[p.ID]
		endless := slices.ContainsFunc(s.partitions, func(p *partition) bool { return p.endless })
		return &operator.Plan{
			Outputs: []operator.Output{{Stream: operator.Stream{Schema: rowSchema, Partitioned: true, Bounded: !endless}}, operator.ErrorsOutput},
			Source:  &operator.SourcePlan{Source: player{w, s}, Replayable: true, Stored: !s.live},
		}
	})
}

type player struct {
	*world
	script *script
}

func (p player) Partitions(context.Context) (names []string, _ error) {
	for _, partition := range p.script.partitions {
		names = append(names, partition.name)
	}
	return names, nil
}

func (p player) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	p.script.open++
	p.script.mostOpen = max(p.script.mostOpen, p.script.open)
	return &reader{player: p, partition: p.script.partition(request.Partition), next: rowsBefore(request.Position)}, nil
}

func rowsBefore(position []byte) int {
	rows, _ := strconv.Atoi(string(position))
	return rows
}

type reader struct {
	player
	partition *partition
	next      int
}

func (r *reader) Read(ctx context.Context) (operator.Chunk, error) {
	if ctx.Err() != nil && r.oneIn(2) {
		return operator.Chunk{}, ctx.Err()
	}
	rows := r.partition.rows
	chunk := operator.Chunk{Rows: batch.New(rowSchema)}
	chunk.Rows.Origin.FirstLine = int64(r.next + 1)
	first, limit := r.next, min(len(rows), r.next+1+r.random.IntN(r.batchRows))
	// A live source may poll, or wait inside its read.
	if r.script.live && r.oneIn(2) {
		if r.next < len(rows) {
			r.waited = min(max(rows[r.next].arrives-r.elapsed, 0), longestWait)
		} else if r.partition.endless {
			r.waited = longestWait
		}
	}
	for r.next < limit && rows[r.next].arrives <= r.elapsed+r.waited && chunk.Errors == nil {
		if rows[r.next].garbled {
			var bad operator.BadRows
			bad.SetAside([]byte("\xff"), r.partition.name, errors.New("\"\xff\" is garbled"))
			chunk.Errors = bad.Take()
		} else {
			appendRow(chunk.Rows, rows[r.next])
		}
		r.next++
	}
	r.partition.read, chunk.Position = r.next, strconv.AppendInt(nil, int64(r.next), 10)
	// The end comes with the last rows or by itself.
	chunk.Ended = r.next == len(rows) && !r.partition.endless && (r.next == first || r.oneIn(2))
	if r.next == first && !chunk.Ended {
		chunk.Pause = pollEvery
	}
	chunk.Rows = inArena(chunk.Rows)
	return chunk, nil
}

// inArena copies rows into memory that the runtime takes back, as it does a file's.
func inArena(rows *batch.Batch) *batch.Batch {
	all := make([]int32, rows.Len)
	for row := range all {
		all[row] = int32(row)
	}
	rows.Arena = new(arena.Arena)
	lent := rows.Take(all)
	lent.Origin = rows.Origin
	return lent
}

func (r *reader) Close() error {
	r.script.open--
	return nil
}

func appendRow(rows *batch.Batch, r row) {
	if r.k == "" {
		rows.Columns[0].AppendNull()
	} else {
		rows.Columns[0].AppendString(r.k)
	}
	for i, value := range []int64{r.ts, r.v} {
		if value == null {
			rows.Columns[1+i].AppendNull()
		} else {
			rows.Columns[1+i].AppendInt(value)
		}
	}
	rows.Len++
}
