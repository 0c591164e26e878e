package heldtest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var seeds = flag.Int("seeds", 60, "how many seeds each property test tries")

// Schema is that of a Row.
var Schema = batch.Schema{{Name: "key", Type: batch.String}, {Name: "value", Type: batch.Int}}

// Stream is an input of Rows.
var Stream = operator.Stream{Schema: Schema, Timed: true, Windowed: true}

// Null is a Row's key or value when it has none.
const Null = "null"

// Row has its key and value as JSON.
type Row struct {
	Key, Value string
	Time       int64
	// Mark is its partition's watermark just before it.
	Mark int64
	// Position is zero unless a test sets it.
	Position batch.Position
}

// Line writes the row as Fleet.Lines does.
func (r Row) Line() string {
	return Line(fmt.Sprintf(`{"key":%s,"value":%s}`, r.Key, r.Value), r.Time)
}

// At returns a row that is not behind its partition.
func At(time int64, key string, value int) Row {
	return Row{Key: fmt.Sprintf("%q", key), Value: fmt.Sprint(value), Time: time, Mark: eventtime.None}
}

// Batch builds rows as a watermark operator would send them.
func Batch(rows ...Row) *batch.Batch {
	var texts []string
	var times, marks []int64
	for _, r := range rows {
		if r.Mark <= r.Time {
			r.Mark = eventtime.None
		}
		texts, times, marks = append(texts, "["+r.Key+","+r.Value+"]"), append(times, r.Time), append(marks, r.Mark)
	}
	built := harness.Rows(Schema, texts...)
	built.Times, built.Marks = times, marks
	for row, r := range rows {
		built.Origin.AppendPosition(row, r.Position)
	}
	return built
}

// ForSeeds runs a property as one subtest for each seed.
func ForSeeds(t *testing.T, property func(t *testing.T, random *rand.Rand)) {
	for seed := range uint64(*seeds) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { property(t, rand.New(rand.NewPCG(seed, 0))) }) {
			return
		}
	}
}

// Partition makes up disordered rows around 1970. They are microseconds apart,
// so that ties and hits on every bound are common.
func Partition(random *rand.Rand) []Row {
	rows := make([]Row, random.IntN(90))
	clock, mark := int64(-40), eventtime.None
	keyCount, disorder, delay, pace := 1+random.IntN(6), 1+random.Int64N(12), random.Int64N(10), 2+random.Int64N(4)
	for i := range rows {
		clock += random.Int64N(pace)
		rows[i] = At(clock-random.Int64N(disorder), fmt.Sprint("k", random.IntN(keyCount)), random.IntN(10))
		if random.IntN(10) == 0 {
			rows[i].Key = Null
		}
		if random.IntN(10) == 0 {
			rows[i].Value = Null
		}
		rows[i].Mark, mark = mark, max(mark, rows[i].Time-delay)
	}
	return rows
}

// Play runs a plan to its end on one partition for each input, with a random
// interleaving, batch sizes, watermarks, memory budget, spills, snapshots, restores and rescales.
func Play(t *testing.T, random *rand.Rand, plan *operator.Plan, inputs ...[]Row) *Fleet {
	t.Helper()
	sizes := []int{1, 3, 50}
	f := LaunchWith(t, plan, sizes[random.IntN(len(sizes))], RandomLimits(random))
	disturbEvery := 1 + random.IntN(6)
	largest, restoreEvery, advanceEvery := sizes[random.IntN(len(sizes))], 1+random.IntN(30), 1+random.IntN(3)
	inputs = slices.Clone(inputs)
	for f.watermark != eventtime.End {
		input := random.IntN(len(inputs))
		if count := min(1+random.IntN(largest), len(inputs[input])); count > 0 {
			f.Send(input, Batch(inputs[input][:count]...))
			inputs[input] = inputs[input][count:]
		}
		if random.IntN(disturbEvery) == 0 {
			f.Disturb(random)
		}
		if random.IntN(advanceEvery) == 0 {
			watermark := eventtime.End
			for _, rest := range inputs {
				if len(rest) > 0 {
					watermark = min(watermark, rest[0].Mark)
				}
			}
			f.Advance(watermark)
		}
		if random.IntN(restoreEvery) == 0 {
			f.Rescale(1 + random.IntN(4))
		}
	}
	if f.open != nil {
		f.Rescale(1 + random.IntN(4))
	}
	return f
}

// Split parts rows into those on time and the lines of those that are late, when
// a row is late if it is behind its mark by more than grace.
func Split(rows []Row, grace int64) (onTime []Row, late []string) {
	for _, r := range rows {
		if r.Time+grace < r.Mark {
			late = append(late, r.Line())
		} else {
			onTime = append(onTime, r)
		}
	}
	return onTime, late
}
