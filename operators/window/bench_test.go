package window

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
)

const (
	benchBatch    = 4096
	benchDisorder = 3 * second
)

var benchSchema = batch.Schema{{Name: "key", Type: batch.String}, {Name: "qty", Type: batch.Int}, {Name: "temp", Type: batch.Float}}

// load is a stream of readings that are out of order by up to benchDisorder. It
// times the rows and the firing apart, and leaves out the making of rows.
type load struct {
	*harness.Harness
	b      *testing.B
	random *rand.Rand
	rows   *batch.Batch
	// Row i has one of spread keys, from the key i/drift on.
	spread, drift, microsPerRow int64
	// The watermark trails by delay. Below benchDisorder, rows miss some of their windows.
	delay int64

	sent, results     int64
	adding, finishing time.Duration
	batchTimes        []time.Duration
}

func newLoad(b *testing.B, s settings, spread, drift, rowsPerSecond int64) *load {
	s.Key, s.Aggregate = []string{"key"}, aggregates("n=count() total=sum(qty) hi=max(temp)")
	planned, err := tryPlan(s, benchSchema, false)
	if err != nil {
		b.Fatal(err)
	}
	return &load{Harness: harness.Start(b, planned, operator.Instance{}), b: b, random: rand.New(rand.NewPCG(1, 2)),
		rows: batch.New(benchSchema), spread: spread, drift: drift, delay: benchDisorder, microsPerRow: second / rowsPerSecond}
}

func (l *load) send(count int64) {
	var key []byte
	for until := l.sent + count; l.sent < until; {
		rows := l.rows
		for i := range rows.Columns {
			rows.Columns[i].Truncate(0)
		}
		for rows.Len, rows.Times = 0, rows.Times[:0]; rows.Len < benchBatch; rows.Len, l.sent = rows.Len+1, l.sent+1 {
			key = strconv.AppendInt(append(key[:0], "sensor_"...), l.sent/l.drift+l.random.Int64N(l.spread), 10)
			rows.Columns[0].AppendText(key)
			rows.Columns[1].AppendInt(l.random.Int64N(1000))
			rows.Columns[2].AppendFloat(l.random.Float64())
			rows.Times = append(rows.Times, l.sent*l.microsPerRow-l.random.Int64N(benchDisorder))
		}
		began := time.Now()
		err := l.Operator.Process(0, rows)
		added := time.Now()
		if err == nil {
			err = l.Advance(l.sent*l.microsPerRow - l.delay)
		}
		if l.adding, l.finishing = l.adding+added.Sub(began), l.finishing+time.Since(added); err != nil {
			l.b.Fatal(err)
		}
		l.batchTimes = append(l.batchTimes, added.Sub(began))
		for _, fired := range l.Outputs[mainOutput] {
			l.results += int64(fired.Len)
		}
		l.Outputs[mainOutput] = nil
	}
}

// measure warms up for one period and then times whole ones, since some of the
// work of firing comes once in each window's length. The median is that of the
// batches, which other programs on the machine disturb less than the mean.
func (l *load) measure(period time.Duration) {
	rows := period.Microseconds() / l.microsPerRow
	l.send(rows)
	l.results, l.adding, l.finishing, l.batchTimes = 0, 0, 0, nil
	before := l.sent
	for l.b.Loop() {
		l.send(rows)
	}
	slices.Sort(l.batchTimes)
	l.b.ReportMetric(float64(l.batchTimes[len(l.batchTimes)/2])/benchBatch, "median-ns/row")
	l.b.ReportMetric(0, "ns/op")
	l.b.ReportMetric(float64(l.adding)/float64(l.sent-before), "ns/row")
	l.b.ReportMetric(float64(l.finishing)/float64(max(l.results, 1)), "ns/result")
}

const steadyKeys = 1 << 62

func BenchmarkTumbling(b *testing.B) {
	newLoad(b, settings{Settings: tumbling(10 * time.Second)}, 10_000, steadyKeys, 100_000).measure(time.Minute)
}

func BenchmarkSliding(b *testing.B) {
	newLoad(b, settings{Settings: sliding(time.Minute, 2*time.Second)}, 10_000, steadyKeys, 100_000).measure(time.Minute)
}

func BenchmarkManyKeys(b *testing.B) {
	newLoad(b, settings{Settings: tumbling(time.Minute)}, 100_000, 10, 100_000).measure(time.Minute)
}

func BenchmarkSessions(b *testing.B) {
	newLoad(b, settings{Session: new(5 * time.Second)}, 100_000, 10, 100_000).measure(time.Minute)
}

// BenchmarkRowInASlidingHour gives one load to two shapes by turns, so that a busy machine slows both alike.
func BenchmarkRowInASlidingHour(b *testing.B) {
	const keyCount, rowsPerSecond = 1000, 10_000
	plain := newLoad(b, settings{Settings: tumbling(time.Hour)}, keyCount, steadyKeys, rowsPerSecond)
	slid := newLoad(b, settings{Settings: sliding(time.Hour, time.Second)}, keyCount, steadyKeys, rowsPerSecond)
	slid.send(3600 * rowsPerSecond)
	slid.adding = 0
	for b.Loop() {
		for range 100 {
			plain.send(10 * rowsPerSecond)
			slid.send(10 * rowsPerSecond)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(plain.adding)/float64(plain.sent), "tumbling-ns/row")
	b.ReportMetric(float64(slid.adding)/float64(plain.adding), "sliding/tumbling")
}

// BenchmarkSlidingFiring shows ns/result as size / slide grows.
func BenchmarkSlidingFiring(b *testing.B) {
	for _, count := range []time.Duration{10, 100, 1000, 10_000} {
		for _, delay := range []int64{benchDisorder, 0} {
			b.Run(fmt.Sprintf("slices=%d/stragglers=%t", count, delay == 0), func(b *testing.B) {
				l := newLoad(b, settings{Settings: sliding(count*time.Second, time.Second)}, 100, steadyKeys, 500)
				l.delay = delay
				l.measure(count * time.Second)
			})
		}
	}
}

// BenchmarkEverNewKeys should show the same ns/row and heap at both lengths.
func BenchmarkEverNewKeys(b *testing.B) {
	for _, c := range []struct {
		name string
		settings
	}{
		{"tumbling", settings{Settings: tumbling(10 * time.Second)}},
		{"sliding", settings{Settings: sliding(10*time.Second, 2*time.Second)}},
		{"sliding-lateness", settings{Settings: sliding(10*time.Second, 5*time.Second), AllowedLateness: 5 * time.Second}},
		{"cumulating", settings{Settings: shape.Settings{Cumulating: &shape.Cumulating{Size: 10 * time.Second, Step: 2 * time.Second}}}},
		{"calendar", settings{Settings: shape.Settings{Tumbling: &shape.Tumbling{Size: shape.Size{Duration: 10 * time.Second}, Timezone: "Europe/Berlin"}}}},
		{"session", settings{Session: new(5 * time.Second)}},
		{"session-lateness", settings{Session: new(5 * time.Second), AllowedLateness: 5 * time.Second}},
	} {
		for _, rows := range []int64{400_000, 4_000_000} {
			b.Run(fmt.Sprintf("%s/rows=%d", c.name, rows), func(b *testing.B) {
				var l *load
				for b.Loop() {
					l = newLoad(b, c.settings, 1, 1, 5000)
					l.send(rows)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(l.adding+l.finishing)/float64(rows), "ns/row")
				held := liveHeap()
				l.Operator = nil
				b.ReportMetric((held-liveHeap())/1e6, "heap-MB")
			})
		}
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
