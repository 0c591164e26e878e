package e2e

import (
	"cmp"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

// benchSize shrinks a benchmark under -short, which only shows that it works.
func benchSize(full int) int {
	if testing.Short() {
		return full / 50
	}
	return full
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(q*float64(len(values))))-1]
}

// spending is in seconds, and includes a run's nodes.
type spending struct{ wall, cpu float64 }

func (w *workspace) spend(args ...string) spending {
	var ended *os.ProcessState
	wall := timed(func() { ended = w.run(0, args...).command.ProcessState })
	return spending{wall.Seconds(), (ended.UserTime() + ended.SystemTime()).Seconds()}
}

// contender is one side of a comparison. Its zero value is the plain workload.
type contender struct {
	name              string
	oneFile, hot, sql bool
	steps, flags      []string
}

func (c contender) file() string {
	if c.sql {
		return c.name + ".sql"
	}
	return c.name + ".yaml"
}

// contest runs two forms of a workload by turns. It reports each one's rate and cores, and
// the median over the turns of the second's rate as a share of the first's.
func contest(b *testing.B, load workload.Workload, sides [2]contender) {
	w, rows := newWorkspace(b), benchSize(throughputRows)
	folders := map[workload.Input]string{}
	for _, side := range sides {
		input := workload.Input{Format: load.Format, Rows: rows, Files: 2, HotKey: side.hot}
		if side.oneFile {
			input.Files = 1
		}
		if folders[input] == "" {
			folders[input] = "in-" + side.name
			must(b, input.Write(w.path(folders[input])))
		}
		if side.sql {
			w.write(side.file(), load.Script(folders[input], "out-"+side.name))
		} else {
			w.write(side.file(), load.Job(folders[input], "out-"+side.name, side.steps...))
		}
	}

	var rates, cores [2][]float64
	var shares []float64
	for turn := 0; b.Loop(); turn++ {
		for _, i := range []int{turn % 2, 1 - turn%2} {
			must(b, os.RemoveAll(w.path("out-"+sides[i].name)))
			spent := w.spend(append([]string{"run", sides[i].file()}, sides[i].flags...)...)
			rates[i], cores[i] = append(rates[i], float64(rows)/spent.wall/1e6), append(cores[i], spent.cpu/spent.wall)
		}
		shares = append(shares, rates[1][turn]/rates[0][turn])
	}

	var digests [2]workload.Digest
	for i, side := range sides {
		var err error
		digests[i], err = workload.DigestOf(w.path("out-" + side.name))
		must(b, err)
		windowsOfARow := int64(load.Seconds / cmp.Or(load.SlideSeconds, load.Seconds))
		if lost := int64(rows) - digests[i].Counted/windowsOfARow; lost < 0 || lost > 0 && side.steps == nil || lost > int64(rows)/50 {
			b.Fatalf("%s counted %d of %d rows", side.name, digests[i].Counted, rows)
		}
		b.ReportMetric(quantile(rates[i], 0.5), side.name+"-Mrows/s")
		b.ReportMetric(quantile(cores[i], 0.5), side.name+"-cores")
	}
	if !sides[1].hot && sides[1].steps == nil && digests[0] != digests[1] {
		b.Fatalf("the results differ: %+v", digests)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*quantile(shares, 0.5), "%-of-rate")
}

func contestOnWindowsAndSessions(b *testing.B, sides [2]contender) {
	for _, load := range []workload.Workload{workload.CSVTumbling, workload.CSVSession} {
		b.Run(load.Name, func(b *testing.B) { contest(b, load, sides) })
	}
}

func BenchmarkTwoNodes(b *testing.B) {
	contestOnWindowsAndSessions(b, [2]contender{{name: "one"}, {name: "two", flags: []string{"--nodes", "2"}}})
}

func BenchmarkSQL(b *testing.B) {
	for _, load := range workload.All {
		b.Run(load.Name, func(b *testing.B) { contest(b, load, [2]contender{{name: "job"}, {name: "script", sql: true}}) })
	}
}

func BenchmarkOneFile(b *testing.B) {
	contest(b, workload.CSVTumbling, [2]contender{{name: "two"}, {name: "one", oneFile: true}})
}

func BenchmarkHotKey(b *testing.B) {
	contestOnWindowsAndSessions(b, [2]contender{{name: "even"}, {name: "hot", hot: true}})
}

// BenchmarkFilterAndMap keeps 98.5% of the rows, and aggregates both of the columns that it computes.
func BenchmarkFilterAndMap(b *testing.B) {
	contest(b, workload.CSVTumbling, [2]contender{{name: "plain"}, {name: "shaped", steps: []string{
		"type: filter, where: temp > -9.5 and qty < 995",
		"type: map, set: {temp: temp * 1.8 + 32, qty: qty * 2 + 1}",
	}}})
}
