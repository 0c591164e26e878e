package source

import (
	"math"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// mostMadeBytes bounds the values of one chunk, and so of one row.
const mostMadeBytes = 4 << 20

type datagenSettings struct {
	Columns    operator.Named[madeColumn] `setting:"columns" doc:"The columns to make, each with its SQL type."`
	Rows       *int64                     `setting:"rows" doc:"The most rows to make in all; a sequence that ends sooner ends the source too."`
	Rate       *float64                   `setting:"rate" doc:"Rows per second from all partitions together; unlimited by default."`
	Partitions int                        `setting:"partitions" doc:"How many partitions take turns with the rows; 1 by default."`
	Seed       string                     `setting:"seed" doc:"Any text, which with a column's name chooses its values."`
}

type madeColumn struct {
	Type       string                     `setting:"type,shorthand" doc:"A type of SQL's, such as INT or ARRAY<STRING>. A part of a column has none."`
	Start      *int64                     `setting:"start" doc:"The first value of a sequence; without one, values are random."`
	End        *int64                     `setting:"end" doc:"The last value of the sequence."`
	Min        string                     `setting:"min" doc:"The least random number."`
	Max        string                     `setting:"max" doc:"The greatest random number."`
	MaxPast    *time.Duration             `setting:"max_past" doc:"The most by which a timestamp is before the clock; 0s by default."`
	Length     *int                       `setting:"length" doc:"The length of text or bytes, 100 by default, or the items of an array, a map or a multiset, 3 by default."`
	VaryLength bool                       `setting:"vary_length" doc:"Whether text or bytes have any length from 1 up to that."`
	NullRate   float64                    `setting:"null_rate" doc:"The share of values that are null, from 0 (the default) to 1."`
	Parts      operator.Named[madeColumn] `setting:"parts" doc:"Such settings for an element, a key, a value or a row's fields."`
}

func (s *datagenSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	g := &generator{rows: math.MaxInt64, partitions: int64(s.Partitions)}
	if err := checkShares(s.Rows, s.Partitions); err != nil {
		return nil, err
	}
	if err := checkRate(s.Rate); err != nil {
		return nil, err
	}
	if s.Rate != nil {
		g.rate = new(*s.Rate / float64(s.Partitions))
	}
	if s.Rows != nil {
		g.rows = *s.Rows
	}
	table, bounded, rowBytes := madeTable{stride: g.partitions}, s.Rows != nil, 1
	for _, entry := range s.Columns {
		column, at := entry.Value, operator.At("columns", entry.Name)
		t, err := sqltype.Parse(column.Type)
		if err != nil {
			return nil, at.Wrap(err)
		}
		plan := column.random
		if column.Start != nil || column.End != nil {
			plan = column.sequence
		}
		m, err := plan(t, at)
		if err != nil {
			return nil, err
		}
		if rowBytes += m.bytes; rowBytes > mostMadeBytes {
			return nil, at.Errorf("a row would take over %d MiB; give its columns shorter lengths", mostMadeBytes>>20)
		}
		if column.Start != nil {
			g.rows, bounded = int64(min(uint64(g.rows), min(uint64(*column.End-*column.Start), math.MaxInt64)+1)), true
		}
		table.schema = append(table.schema, batch.Field{Name: entry.Name, Type: t.Column()})
		table.makers, table.seeds = append(table.makers, m), append(table.seeds, xxh3.HashString(s.Seed+"\x00"+entry.Name))
	}
	g.build, g.mostRows = table.build, min(maxGeneratedRows, mostMadeBytes/rowBytes)
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: table.schema, Partitioned: true, Bounded: bounded}}},
		Source:  &operator.SourcePlan{Source: g, Replayable: true, Stored: true},
		Shape:   map[string]string{"partitions": strconv.Itoa(s.Partitions)},
	}, nil
}

// madeTable makes each value from its column's seed and its row's number alone, but for those that tell the time.
type madeTable struct {
	schema batch.Schema
	makers []maker
	seeds  []uint64
	stride int64
}

func (t madeTable) build(firstSeq int64, count int) *batch.Batch {
	rows, d := batch.New(t.schema), draws{now: time.Now().UnixMilli()}
	for i, m := range t.makers {
		for row := range int64(count) {
			d.seq = firstSeq + row*t.stride
			d.state = mix(t.seeds[i] + uint64(d.seq)*goldenGamma)
			m.make(&rows.Columns[i], &d)
		}
	}
	rows.Len = count
	return rows
}
