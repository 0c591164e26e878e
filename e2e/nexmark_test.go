package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// nexmarkRow has the columns of the streams and of all the queries' results.
type nexmarkRow struct {
	ID, Seller, Auction, Bidder int
	Name, Extra                 string
	Price                       float64
	Bids, Auctions, Rank        int
	TS                          time.Time
	Start                       time.Time `json:"window_start"`
	End                         time.Time `json:"window_end"`
}

func nexmarkRows(p *process) []nexmarkRow {
	var rows []nexmarkRow
	for line := range strings.Lines(p.stdout.String()) {
		var row nexmarkRow
		must(p.t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func nexmarkStream(w *workspace, stream string) []nexmarkRow {
	w.write("stream.yaml", `
operators:
  - {id: rows, type: nexmark-source, stream: `+stream+`, events: "${EVENTS}", step: "${STEP:-100us}", disorder: "${DISORDER:-0s}"}
  - {id: results, type: stdout-sink, input: rows}
`)
	return nexmarkRows(w.run(0, "run", "stream.yaml"))
}

const nexmarkWindow = 10 * time.Second

// nexmarkWindows groups rows by the start of each window that they are in.
func nexmarkWindows(rows []nexmarkRow, slide time.Duration) map[time.Time][]nexmarkRow {
	windows := map[time.Time][]nexmarkRow{}
	for _, row := range rows {
		for start := row.TS.Truncate(slide); start.Add(nexmarkWindow).After(row.TS); start = start.Add(-slide) {
			windows[start] = append(windows[start], row)
		}
	}
	return windows
}

func modelEuros(bids []nexmarkRow) (results []nexmarkRow) {
	for _, bid := range bids {
		bid.Price *= 0.908
		results = append(results, bid)
	}
	return results
}

func modelSelection(bids []nexmarkRow) (results []nexmarkRow) {
	for _, bid := range bids {
		if bid.Auction%123 == 0 {
			results = append(results, nexmarkRow{Auction: bid.Auction, Price: bid.Price})
		}
	}
	return results
}

func modelHotItems(bids []nexmarkRow) (results []nexmarkRow) {
	for start, window := range nexmarkWindows(bids, 2*time.Second) {
		counts, most := map[int]int{}, 0
		for _, bid := range window {
			counts[bid.Auction]++
			most = max(most, counts[bid.Auction])
		}
		for auction, count := range counts {
			if count == most {
				results = append(results, nexmarkRow{Auction: auction, Bids: count, Rank: 1, Start: start, End: start.Add(nexmarkWindow)})
			}
		}
	}
	return results
}

func modelHighestBids(bids []nexmarkRow) (results []nexmarkRow) {
	for start, window := range nexmarkWindows(bids, nexmarkWindow) {
		for _, bid := range window {
			if !slices.ContainsFunc(window, func(other nexmarkRow) bool { return other.Price > bid.Price }) {
				bid.Start, bid.End = start, start.Add(nexmarkWindow)
				results = append(results, bid)
			}
		}
	}
	return results
}

func modelNewUsers(people, auctions []nexmarkRow) (results []nexmarkRow) {
	for _, person := range people {
		start, opened := person.TS.Truncate(nexmarkWindow), 0
		for _, auction := range auctions {
			if auction.Seller == person.ID && auction.TS.Truncate(nexmarkWindow).Equal(start) {
				opened++
			}
		}
		if opened > 0 {
			results = append(results, nexmarkRow{ID: person.ID, Name: person.Name, Auctions: opened, Start: start, End: start.Add(nexmarkWindow)})
		}
	}
	return results
}

func modelUserSessions(bids []nexmarkRow) (results []nexmarkRow) {
	latest := map[int]int{}
	for _, bid := range slices.SortedFunc(slices.Values(bids), func(a, b nexmarkRow) int { return a.TS.Compare(b.TS) }) {
		if session, seen := latest[bid.Bidder]; !seen || bid.TS.After(results[session].End) {
			latest[bid.Bidder] = len(results)
			results = append(results, nexmarkRow{Bidder: bid.Bidder, Start: bid.TS})
		}
		session := &results[latest[bid.Bidder]]
		session.Bids, session.End = session.Bids+1, bid.TS.Add(nexmarkWindow)
	}
	return results
}

func sameNexmarkRows(t *testing.T, what string, got, want []nexmarkRow) {
	t.Helper()
	if len(want) == 0 {
		t.Fatalf("%s has no rows, so it tests nothing", what)
	}
	texts := func(rows []nexmarkRow) (lines []string) {
		for _, row := range rows {
			lines = append(lines, fmt.Sprintf("%+v", row))
		}
		return lines
	}
	sameRows(t, what, texts(got), texts(want))
}

func TestNexmarkQueriesMatchTheirModels(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/nexmark").with("EVENTS=10000")
	bids := nexmarkStream(w, "bids")
	for query, want := range map[string][]nexmarkRow{"q0": bids, "q1": modelEuros(bids), "q2": modelSelection(bids)} {
		sameNexmarkRows(t, query, nexmarkRows(w.run(0, "run", query+".yaml")), want)
	}

	// A long step spreads few events over many windows and sessions.
	w = w.with("STEP=20ms", "DISORDER=3s")
	bids = nexmarkStream(w, "bids")
	for query, want := range map[string][]nexmarkRow{
		"q5":  modelHotItems(bids),
		"q7":  modelHighestBids(bids),
		"q8":  modelNewUsers(nexmarkStream(w, "people"), nexmarkStream(w, "auctions")),
		"q11": modelUserSessions(bids),
	} {
		sameNexmarkRows(t, query, nexmarkRows(w.run(0, "run", query+".yaml")), want)
		sameNexmarkRows(t, query+" on two nodes", nexmarkRows(w.run(0, "run", query+".yaml", "--nodes", "2", "--parallelism", "3")), want)
	}
}

func TestNexmarkWallClockWindowsCountEveryBidOnce(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/nexmark").with("EVENTS=30000")
	bids := nexmarkStream(w, "bids")
	for _, size := range []time.Duration{nexmarkWindow, time.Millisecond} {
		uncounted, seen := map[int]int{}, map[nexmarkRow]bool{}
		for _, bid := range bids {
			uncounted[bid.Bidder]++
		}
		began := time.Now()
		results := nexmarkRows(w.with(fmt.Sprint("WINDOW=", size)).run(0, "run", "q12.yaml"))
		for _, r := range results {
			window := nexmarkRow{Bidder: r.Bidder, Start: r.Start}
			if seen[window] || r.Bids < 1 || !r.Start.Equal(r.Start.Truncate(size)) || r.End.Sub(r.Start) != size || r.End.Before(began) || r.Start.After(time.Now()) {
				t.Fatalf("%+v is repeated, empty, or not a %v window of the run that began at %v", r, size, began)
			}
			seen[window] = true
			uncounted[r.Bidder] -= r.Bids
		}
		for bidder, missing := range uncounted {
			if missing != 0 {
				t.Fatalf("in %v windows, the count for bidder %d is off by %d", size, bidder, -missing)
			}
		}
	}
}

// BenchmarkNexmark runs each query into a discard-sink. Events of all three kinds count.
func BenchmarkNexmark(b *testing.B) {
	events := benchSize(50_000_000)
	for _, query := range []string{"q0", "q1", "q2", "q5", "q7", "q8", "q11", "q12"} {
		b.Run(query, func(b *testing.B) {
			w := copyOf(b, "../examples/nexmark").with(fmt.Sprint("EVENTS=", events), "SINK=discard-sink")
			var wall, cpu []float64
			for b.Loop() {
				spent := w.spend("run", query+".yaml")
				wall, cpu = append(wall, spent.wall), append(cpu, spent.cpu)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(events)/quantile(cpu, 0.5)/1e6, "Mevents/core-s")
			b.ReportMetric(float64(events)/quantile(wall, 0.5)/1e6, "Mevents/s")
		})
	}
}
