package source

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/timetext"
	"github.com/tidemark/tidemark/operator"
)

const (
	// endlessRate makes event time keep up with the wall clock at the default step.
	endlessRate            = 10.0
	maxGeneratorPartitions = 4096
	maxGeneratedRows       = 16384
	generatedValues        = 100
	// A generator's stored position is this byte and a varint of the partition's rows so far.
	generatorPositionVersion = 1
)

var generatedSchema = batch.Schema{
	{Name: "key", Type: batch.String},
	{Name: "ts", Type: batch.Timestamp},
	{Name: "value", Type: batch.Int},
	{Name: "seq", Type: batch.Int},
}

type generatorSettings struct {
	Rows       *int64        `setting:"rows" doc:"How many rows to make in all; endless by default."`
	Rate       *float64      `setting:"rate" doc:"Rows per second from each partition; 10 by default, or unlimited if rows is set."`
	Partitions int           `setting:"partitions" doc:"How many partitions take turns with the rows; 1 by default."`
	Keys       int64         `setting:"keys" doc:"How many different keys there are; 10 by default."`
	Start      string        `setting:"start" doc:"The event time of the first row; 2026-01-01T00:00:00Z by default."`
	Step       time.Duration `setting:"step" doc:"The event time from one row to the next; 100ms by default."`
	Disorder   time.Duration `setting:"disorder" doc:"The most by which a row's time lags at random; 0 by default."`
	Seed       int64         `setting:"seed" doc:"Chooses the keys, values and lags; 0 by default."`
}

func newGeneratorSettings() operator.Settings {
	return &generatorSettings{Partitions: 1, Keys: 10, Start: "2026-01-01T00:00:00Z", Step: 100 * time.Millisecond}
}

func (s *generatorSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	start, err := timetext.Parse(s.Start)
	g := &generator{
		rows: math.MaxInt64, rate: s.Rate, partitions: int64(s.Partitions), keys: uint64(s.Keys),
		start: start, step: s.Step.Microseconds(), disorder: s.Disorder.Microseconds(), seed: mix(uint64(s.Seed)),
	}
	g.build, g.mostRows = g.buildOwn, maxGeneratedRows
	switch unshared := checkShares(s.Rows, s.Partitions); {
	case err != nil:
		return nil, operator.At("start").Errorf("%q is not a time; write one such as 2026-01-01T00:00:00Z", s.Start)
	case unshared != nil:
		return nil, unshared
	case s.Keys < 1:
		return nil, operator.At("keys").Errorf("there cannot be %d keys; use 1 or more", s.Keys)
	case s.Step < 0:
		return nil, operator.At("step").Errorf("step cannot be negative; use 0s or more, and disorder for rows out of order")
	case s.Disorder < 0 || start-g.disorder < eventtime.Earliest:
		return nil, operator.At("disorder").Errorf("disorder is negative or reaches before the year 1; use 0s or more, with a later start")
	case s.Rows != nil && *s.Rows-1 > g.lastSeq():
		return nil, operator.At("rows").Errorf("the last row would fall after the year 9999; use fewer rows or a smaller step")
	case s.Rows != nil:
		g.rows = *s.Rows
	case s.Rate == nil:
		g.rate = new(endlessRate)
	}
	if err := checkRate(s.Rate); err != nil {
		return nil, err
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: generatedSchema, Partitioned: true, Bounded: s.Rows != nil}}},
		Source:  &operator.SourcePlan{Source: g, Replayable: true, Stored: true},
		Shape:   map[string]string{"partitions": strconv.Itoa(s.Partitions)},
	}, nil
}

func checkShares(rows *int64, partitions int) error {
	switch {
	case rows != nil && *rows < 0:
		return operator.At("rows").Errorf("rows cannot be negative; give a count, or leave it out for no end")
	case partitions < 1 || partitions > maxGeneratorPartitions:
		return operator.At("partitions").Errorf("there cannot be %d partitions; use from 1 to %d", partitions, maxGeneratorPartitions)
	}
	return nil
}

// generator makes each row from its seq alone. Saved positions rely on that never changing.
type generator struct {
	rows, partitions      int64
	start, step, disorder int64
	keys, seed            uint64
	rate                  *float64
	// build makes up to mostRows of a partition's rows.
	build    func(firstSeq int64, count int) *batch.Batch
	mostRows int
}

// lastSeq returns the last row whose time is a valid timestamp.
func (g *generator) lastSeq() int64 {
	if g.step == 0 {
		return math.MaxInt64
	}
	return (eventtime.Latest - g.start) / g.step
}

func (g *generator) names() []string {
	names := make([]string, g.partitions)
	for i := range names {
		names[i] = "generator-" + strconv.Itoa(i)
	}
	return names
}

func (g *generator) Partitions(context.Context) ([]string, error) { return g.names(), nil }

func (g *generator) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	partition := slices.Index(g.names(), request.Partition)
	if partition < 0 {
		return nil, fmt.Errorf("the generator has no partition %q; set partitions as it was, or start the job afresh", request.Partition)
	}
	reader := &generatorReader{generator: g, partition: int64(partition)}
	reader.pacer = NewPacer(g.rate, min(request.Instance.BatchRows, g.mostRows))
	if stored := request.Position; len(stored) > 0 {
		made, size := binary.Uvarint(stored[1:])
		if stored[0] != generatorPositionVersion || size <= 0 || made > uint64(math.MaxInt64/g.partitions) {
			return nil, fmt.Errorf("%s: %w", request.Partition, errUnknownPosition)
		}
		reader.made = int64(made)
	}
	return reader, nil
}

// goldenGamma is the step of SplitMix64.
const goldenGamma = 0x9e3779b97f4a7c15

// mix is the finishing step of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// draw returns one of a row's three random numbers, below limit.
func (g *generator) draw(seq int64, which, limit uint64) int64 {
	value, _ := bits.Mul64(mix(g.seed+(3*uint64(seq)+which+1)*goldenGamma), limit)
	return int64(value)
}

func (g *generator) buildOwn(firstSeq int64, count int) *batch.Batch {
	rows := batch.New(generatedSchema)
	offsets, keys := make([]uint32, count+1), make([]byte, 0, count*len("key-"+strconv.FormatUint(g.keys-1, 10)))
	times, values, seqs := make([]int64, count), make([]int64, count), make([]int64, count)
	for row := range count {
		seq := firstSeq + int64(row)*g.partitions
		keys = strconv.AppendInt(append(keys, "key-"...), g.draw(seq, 0, g.keys), 10)
		offsets[row+1] = uint32(len(keys))
		times[row] = g.start + seq*g.step - g.draw(seq, 1, uint64(g.disorder)+1)
		values[row], seqs[row] = g.draw(seq, 2, generatedValues), seq
	}
	rows.Len, rows.Columns[0].Offsets, rows.Columns[0].Bytes = count, offsets, keys
	rows.Columns[1].Ints, rows.Columns[2].Ints, rows.Columns[3].Ints = times, values, seqs
	return rows
}

type generatorReader struct {
	*generator
	partition, made int64
	pacer           Pacer
}

func (r *generatorReader) Read(ctx context.Context) (operator.Chunk, error) {
	if err := ctx.Err(); err != nil {
		return operator.Chunk{}, err
	}
	chunk := operator.Chunk{Ended: true}
	if seq := r.partition + r.made*r.partitions; seq < r.rows {
		if seq > r.lastSeq() {
			return operator.Chunk{}, fmt.Errorf("row %d would fall after the year 9999; set rows, or use a smaller step", seq)
		}
		count := min(int64(r.pacer.Limit()-1), (min(r.rows-1, r.lastSeq())-seq)/r.partitions) + 1
		chunk.Rows = r.build(seq, int(count))
		chunk.Rows.Origin.FirstLine = r.made + 1
		chunk.Ended = seq+count*r.partitions >= r.rows
		r.made += count
	}
	chunk.Position = binary.AppendUvarint([]byte{generatorPositionVersion}, uint64(r.made))
	r.pacer.Pace(&chunk)
	return chunk, nil
}

func (r *generatorReader) Close() error { return nil }
