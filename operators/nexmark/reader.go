package nexmark

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/source"
)

const (
	maxBatchRows = 16384
	// A stored position is this byte and a varint of the partition's rows so far.
	positionVersion = 1
)

// generator deals the rows of one stream to its partitions in turn.
type generator struct {
	market
	stream stream
	// rows is where a bounded stream ends, and where an endless one runs out of timestamps.
	rows, partitions int64
	bounded          bool
	// rate is in rows per second from each partition.
	rate *float64
}

func (g *generator) names() []string {
	names := make([]string, g.partitions)
	for i := range names {
		names[i] = "nexmark-" + strconv.Itoa(i)
	}
	return names
}

func (g *generator) Partitions(context.Context) ([]string, error) { return g.names(), nil }

func (g *generator) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	partition := slices.Index(g.names(), request.Partition)
	if partition < 0 {
		return nil, fmt.Errorf("there is no partition %q; set partitions as it was, or start the job afresh", request.Partition)
	}
	r := &reader{generator: g, partition: int64(partition), pacer: source.NewPacer(g.rate, min(request.Instance.BatchRows, maxBatchRows))}
	if stored := request.Position; len(stored) > 0 {
		made, size := binary.Uvarint(stored[1:])
		if stored[0] != positionVersion || size <= 0 || made >= uint64(math.MaxInt64/g.partitions) {
			return nil, fmt.Errorf("%s: the saved position is not one that this release knows; use the release that wrote it, or start the job afresh", request.Partition)
		}
		r.made = int64(made)
	}
	return r, nil
}

// build makes count rows of one partition.
func (g *generator) build(first int64, count int) *batch.Batch {
	rows := batch.New(g.stream.schema)
	rows.Len = count
	for i := range rows.Columns {
		column := &rows.Columns[i]
		if column.Type == batch.String {
			column.Offsets = make([]uint32, 1, count+1)
			column.Bytes = make([]byte, 0, count*g.stream.room[g.stream.schema[i].Name])
		} else {
			column.Ints = make([]int64, 0, count)
		}
	}
	for i := range int64(count) {
		g.stream.write(g.event(g.stream.eventOf(first+i*g.partitions)), rows.Columns)
	}
	return rows
}

type reader struct {
	*generator
	partition, made int64
	pacer           source.Pacer
}

func (r *reader) next() int64 { return r.partition + r.made*r.partitions }

func (r *reader) Read(ctx context.Context) (operator.Chunk, error) {
	var chunk operator.Chunk
	if err := ctx.Err(); err != nil {
		return chunk, err
	}
	if r.next() < r.rows {
		count := min(int64(r.pacer.Limit()), (r.rows-r.next()-1)/r.partitions+1)
		chunk.Rows = r.build(r.next(), int(count))
		chunk.Rows.Origin.FirstLine = r.made + 1
		r.made += count
	} else if !r.bounded {
		return chunk, errors.New("the next auctions would end after the year 9999; set events, or use a smaller step")
	}
	chunk.Ended = r.bounded && r.next() >= r.rows
	chunk.Position = binary.AppendUvarint([]byte{positionVersion}, uint64(r.made))
	r.pacer.Pace(&chunk)
	return chunk, nil
}

func (r *reader) Close() error { return nil }
