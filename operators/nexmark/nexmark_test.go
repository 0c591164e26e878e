package nexmark

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bounded(stream string, events int64) *settings {
	s := defaults()
	s.Stream, s.Events = stream, &events
	return s
}

func open(t testing.TB, s *settings, partition int, position []byte, batchRows int) operator.Reader {
	plan, err := s.Plan(&operator.Planner{})
	must(t, err)
	names, err := plan.Source.Partitions(t.Context())
	must(t, err)
	r, err := plan.Source.Open(t.Context(), operator.OpenRequest{Partition: names[partition], Position: position, Instance: operator.Instance{BatchRows: batchRows}})
	must(t, err)
	return r
}

func read(t testing.TB, r operator.Reader) operator.Chunk {
	chunk, err := r.Read(t.Context())
	must(t, err)
	return chunk
}

// generate returns all rows, reopening each partition after every chunk.
func generate(t *testing.T, s *settings, batchRows int) *batch.Batch {
	all := batch.New(streams[s.Stream].schema)
	for partition := range s.Partitions {
		for chunk := (operator.Chunk{}); !chunk.Ended; {
			chunk = read(t, open(t, s, partition, chunk.Position, batchRows))
			for row := 0; chunk.Rows != nil && row < chunk.Rows.Len; row++ {
				all.AppendRow(chunk.Rows, row)
			}
		}
	}
	return all
}

func TestRowsDependOnlyOnTheSeed(t *testing.T) {
	// A restored job replays its rows, so they must be the same in every release.
	for stream, checksum := range map[string]uint32{"people": 0x19bfbda6, "auctions": 0x3729df74, "bids": 0x5cbafbc8} {
		lines := func(seed int64, partitions, batchRows int) []string {
			s := bounded(stream, 1234)
			s.Seed, s.Partitions, s.Disorder = seed, partitions, time.Second
			return slices.Sorted(slices.Values(harness.Lines(streams[stream].schema, generate(t, s, batchRows))))
		}
		want := lines(1, 1, 4096)
		if !slices.Equal(want, lines(1, 3, 7)) || !slices.Equal(want, lines(1, 64, 1)) || slices.Equal(want, lines(2, 1, 4096)) {
			t.Errorf("%s depend on partitions or batches, or not on the seed", stream)
		}
		if got := crc32.ChecksumIEEE([]byte(strings.Join(want, ""))); got != checksum {
			t.Errorf("%s have changed: their checksum is %#x", stream, got)
		}
	}
}

func TestEveryEventIsInOneStream(t *testing.T) {
	for events := range int64(2*round + 1) {
		var times []int64
		for name, stream := range streams {
			times = append(times, generate(t, bounded(name, events), 16).Columns[stream.schema.Index("ts")].Ints...)
		}
		slices.Sort(times)
		if len(slices.Compact(slices.Clone(times))) != int(events) || len(times) != int(events) || events > 0 && times[events-1]-times[0] != 100*(events-1) {
			t.Fatalf("%d events have the times %v", events, times)
		}
	}
}

func TestTheMarketHasTheUsualShape(t *testing.T) {
	const rounds = 3000
	all := map[string]*batch.Batch{}
	for name, want := range map[string]struct{ share, bytes int }{"people": {1, 200}, "auctions": {3, 500}, "bids": {46, 100}} {
		rows := generate(t, bounded(name, rounds*50), 4096)
		all[name] = rows
		size := 0
		for _, column := range rows.Columns {
			size += 8*len(column.Ints) + len(column.Bytes)
		}
		if rows.Len != rounds*want.share || math.Abs(float64(size)/float64(rows.Len*want.bytes)-1) > 0.05 {
			t.Errorf("there are %d %s of %d bytes each", rows.Len, name, size/rows.Len)
		}
	}
	ints := func(stream, column string) []int64 {
		return all[stream].Columns[streams[stream].schema.Index(column)].Ints
	}
	for _, link := range []struct {
		from, column, to string
		hotID            int64
		hotShare         float64
	}{{"auctions", "seller", "people", 0, 0.75}, {"bids", "bidder", "people", 1, 0.75}, {"bids", "auction", "auctions", 0, 0.5}} {
		ids, began, times, hot := ints(link.to, "id"), ints(link.to, "ts"), ints(link.from, "ts"), 0.0
		for row, id := range ints(link.from, link.column) {
			if at, found := slices.BinarySearch(ids, id); !found || began[at] >= times[row] {
				t.Fatalf("%s %d does not exist yet", link.column, id)
			}
			if id%100 == link.hotID {
				hot++
			}
		}
		if share := hot / float64(len(times)); math.Abs(share-link.hotShare) > 0.03 {
			t.Errorf("%.2f of %s have a hot %s, want %.2f", share, link.from, link.column, link.hotShare)
		}
	}
}

func TestDisorderIsBounded(t *testing.T) {
	s := bounded("bids", 5000)
	ordered := generate(t, s, 4096).Columns[3].Ints
	s.Disorder = time.Second
	var lags []int64
	for row, at := range generate(t, s, 4096).Columns[3].Ints {
		lags = append(lags, ordered[row]-at)
	}
	if !slices.IsSorted(ordered) || slices.Min(lags) < 0 || slices.Max(lags) > 1e6 || slices.Max(lags) < 0.9e6 {
		t.Errorf("lags run from %d to %d microseconds", slices.Min(lags), slices.Max(lags))
	}
}

func TestEndlessStreamsKeepUpWithTheClock(t *testing.T) {
	for stream, want := range map[string]int{"people": 1, "auctions": 3, "bids": 46} {
		s := defaults()
		s.Stream, s.Partitions = stream, 2
		if chunk := read(t, open(t, s, 1, nil, 4096)); chunk.Ended || chunk.Rows.Len != want || chunk.Pause.Round(time.Millisecond) != 10*time.Millisecond {
			t.Errorf("%s: got %d rows and a pause of %v, want %d and 10ms", stream, chunk.Rows.Len, chunk.Pause, want)
		}
	}
}

func TestFaultsAreExplained(t *testing.T) {
	attempt := func(s *settings, request operator.OpenRequest) error {
		plan, err := s.Plan(&operator.Planner{})
		if err != nil {
			return err
		}
		r, err := plan.Source.Open(t.Context(), request)
		if err != nil {
			return err
		}
		_, err = r.Read(t.Context())
		return err
	}
	for want, change := range map[string]func(*settings, *operator.OpenRequest){
		"not a time":     func(s *settings, _ *operator.OpenRequest) { s.Start = "now" },
		"1us or more":    func(s *settings, _ *operator.OpenRequest) { s.Step = 0 },
		"negative":       func(s *settings, _ *operator.OpenRequest) { s.Disorder = -1 },
		"0 partitions":   func(s *settings, _ *operator.OpenRequest) { s.Partitions = 0 },
		"usable rate":    func(s *settings, _ *operator.OpenRequest) { s.Rate = new(math.NaN()) },
		"fewer events":   func(s *settings, _ *operator.OpenRequest) { s.Events = new(int64(math.MaxInt64)) },
		"set events":     func(s *settings, _ *operator.OpenRequest) { s.Events, s.Step = nil, 100_000*time.Hour },
		"no partition":   func(_ *settings, r *operator.OpenRequest) { r.Partition = "nexmark-1" },
		"saved position": func(_ *settings, r *operator.OpenRequest) { r.Position = []byte{2, 0} },
	} {
		s, request := bounded("bids", 100), operator.OpenRequest{Partition: "nexmark-0"}
		change(s, &request)
		if err := attempt(s, request); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestNoAllocationPerRow(t *testing.T) {
	for stream := range streams {
		r := open(t, bounded(stream, 1e9), 0, nil, 4096)
		if allocations := testing.AllocsPerRun(3, func() { read(t, r) }); allocations > 40 {
			t.Errorf("4096 %s take %v allocations", stream, allocations)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, stream := range []string{"people", "auctions", "bids"} {
		b.Run(stream, func(b *testing.B) {
			r := open(b, bounded(stream, 1e14), 0, nil, 4096)
			for b.Loop() {
				read(b, r)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*4096), "ns/row")
		})
	}
}
