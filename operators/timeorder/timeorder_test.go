package timeorder

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/state"
)

// sorter is an operator that hands its inputs' runs to a test.
type sorter struct {
	buffers []*Buffer
	take    func(Run)
}

func startSorter(t *testing.T, batchRows int, limits harness.Limits, take func(Run), specs ...Spec) *harness.Harness {
	plan := &operator.Plan{New: func(ctx operator.Context) (operator.Operator, error) {
		s := &sorter{take: take}
		for _, spec := range specs {
			b, err := Open(state.Of(ctx), spec)
			if err != nil {
				return nil, err
			}
			s.buffers = append(s.buffers, b)
		}
		state.Of(ctx).Attach(s)
		return s, nil
	}}
	return harness.StartWith(t, plan, operator.Instance{BatchRows: batchRows}, limits)
}

func (s *sorter) StateBytes() int64 { return memory.Of(s.buffers) }

func (s *sorter) Process(input int, rows *batch.Batch) error {
	s.buffers[input].Add(rows, held.All(rows))
	return s.buffers[input].store.Grew(rows.Size())
}

func (s *sorter) Advance(watermark int64) (int64, error) {
	for run, err := range Due(watermark, s.buffers...) {
		if err != nil {
			return 0, err
		}
		s.take(run)
	}
	return watermark, nil
}

func (s *sorter) Snapshot() ([]operator.Table, error) {
	for _, b := range s.buffers {
		b.Save()
	}
	return nil, nil
}

func (s *sorter) Spill() error {
	for _, b := range s.buffers {
		b.Spill()
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var schema = batch.Schema{{Name: "time", Type: batch.String}, {Name: "f", Type: batch.Float}, {Name: "l", Type: batch.ListOf(batch.Float)}}

// row is one row of an input.
type row struct {
	input int
	rows  *batch.Batch
	at    int
	place held.Place
}

func (r row) String() string {
	return fmt.Sprint(r.rows.Times[r.at], r.input, harness.Lines(schema, r.rows.Slice(r.at, r.at+1)), r.rows.Position(r.at), r.place)
}

func randomRows(random *rand.Rand, from, spread int64) *batch.Batch {
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	texts := make([]string, 1+random.IntN(25))
	for i := range texts {
		texts[i] = fmt.Sprintf("[%s,%s,%s]", one(`""`, `"a"`, `"a\u0000"`, `"a long shared start 1"`, `"a long shared start 2"`, "null"),
			one("0.0", "-0.0", "-1.5", "null"), one("[]", "[0.0]", "[-0.0]", "[0.0,null]", "null"))
	}
	rows, positioned := harness.Rows(schema, texts...), random.IntN(2) == 0
	rows.Origin = batch.Origin{Partition: batch.Partition{Name: one("a.csv", "b.csv")}, FirstLine: random.Int64N(1000)}
	for row := range rows.Len {
		if rows.Times = append(rows.Times, from+random.Int64N(spread)); positioned {
			rows.Origin.AppendPosition(row, batch.Position{Partition: one("p", "pq"), Row: random.Int64N(3), Item: one("", "\x00\x00\x00\x01")})
		}
	}
	return rows
}

func TestRowsComeInOneOrderWheneverTheySpill(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		by := [][]Order{nil, {{Column: 0}}, {{Column: 1, Descending: true}, {Column: 0, Descending: true}}}[random.IntN(3)]
		var specs []Spec
		for input := range 1 + random.IntN(3) {
			specs = append(specs, Spec{Name: fmt.Sprint(input), Schema: schema, Key: []int{random.IntN(3)}, By: by, Places: true})
		}
		var want, got []row
		var h *harness.Harness
		batchRows, spread, spillEvery := 1+random.IntN(12), 1+random.Int64N(8), 1+random.IntN(30)
		h = startSorter(t, batchRows, harness.Limits{Budget: random.Int64N(2) << 17}, func(run Run) {
			if run.Len > batchRows {
				t.Fatalf("a chunk has %d rows, and the most is %d", run.Len, batchRows)
			}
			for at := run.First; at < run.End; at++ {
				got = append(got, row{run.Input, run.Batch, at, run.Places[at]})
			}
			if random.IntN(spillEvery) == 0 {
				must(t, h.Spill())
			}
		}, specs...)
		for watermark := int64(-3); watermark < 4; {
			switch random.IntN(8) {
			case 0:
				watermark += random.Int64N(4)
				must(t, h.Advance(watermark))
			case 1:
				must(t, h.Spill())
			case 2:
				if saved := h.Snapshot(); random.IntN(3) == 0 {
					h.Restore(saved)
				}
			default:
				input, rows := random.IntN(len(specs)), randomRows(random, watermark, spread)
				must(t, h.Operator.Process(input, rows))
				for at := range rows.Len {
					want = append(want, row{input, rows, at, held.PlaceOf(rows, at)})
				}
			}
			for input, b := range h.Operator.(*sorter).buffers {
				awaited := eventtime.End
				for _, r := range want {
					if at := r.rows.Times[r.at]; r.input == input && at >= watermark {
						awaited = min(awaited, at+1)
					}
				}
				if b.Awaits() != awaited {
					t.Fatalf("input %d awaits %d, want %d", input, b.Awaits(), awaited)
				}
			}
		}
		must(t, h.Advance(eventtime.End))
		slices.SortStableFunc(want, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.rows.Times[a.at], b.rows.Times[b.at]), a.input-b.input, Compare(by, a.rows, a.at, b.rows, b.at), batch.BreakTie(a.rows, a.at, b.rows, b.at))
		})
		if diff := gocmp.Diff(texts(want), texts(got)); diff != "" {
			t.Fatalf("-want +got:\n%s", diff)
		}
		if must(t, h.Tidy()); h.Store.DiskBytes() > 0 {
			t.Errorf("%d bytes are left on disk", h.Store.DiskBytes())
		}
	})
}

func texts(rows []row) (lines []string) {
	for _, r := range rows {
		lines = append(lines, r.String())
	}
	return lines
}

func TestWideRowsComeInSmallChunks(t *testing.T) {
	const count, width = 12, held.ChunkBytes / 3
	wide, given := batch.Schema{{Name: "text", Type: batch.String}}, 0
	h := startSorter(t, 100, harness.Limits{}, func(run Run) {
		if given += run.Len; run.Size() > 3*held.ChunkBytes {
			t.Errorf("a chunk has %d bytes", run.Size())
		}
	}, Spec{Name: "wide", Schema: wide})
	for i := range 2 * count {
		rows := batch.New(wide)
		rows.Columns[0].AppendString(strings.Repeat("x", width))
		rows.Len, rows.Times = 1, []int64{0}
		if must(t, h.Operator.Process(0, rows)); i == count {
			must(t, h.Spill())
		}
	}
	if must(t, h.Advance(1)); given != 2*count {
		t.Errorf("got %d rows, want %d", given, 2*count)
	}
}
