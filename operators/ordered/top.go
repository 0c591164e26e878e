package ordered

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
)

type topSettings struct {
	N     int      `setting:"n,required" doc:"How many rows to keep for each window and key."`
	By    string   `setting:"by,required" doc:"The column to rank by."`
	Key   []string `setting:"key" doc:"Columns whose values each get a ranking of their own. With none, a window has one ranking."`
	Order string   `setting:"order" oneof:"desc asc" doc:"Whether the highest value (the default) or the lowest comes first. Nulls come last."`
	Ties  string   `setting:"ties" oneof:"break keep" doc:"Whether tied rows are ordered by their columns (the default), or share a rank and are all kept."`
}

// ranking is a top-n's checked settings.
type ranking struct {
	schema              batch.Schema
	n, by               int
	ascending, keepTies bool
	key                 []int
	// grouping has the columns that, with its time, decide which rows a row competes with.
	grouping []int
}

func (s *topSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	switch {
	case !input.Windowed:
		return nil, operator.At("input").Errorf("a top-n ranks the rows of each window, but these rows are not results of a window; read from a window or a window-join")
	case s.N < 1:
		return nil, operator.At("n").Errorf("n is %d, which keeps no rows; use 1 or more", s.N)
	case input.Schema.Index("rank") >= 0:
		return nil, operator.At("input").Errorf("a top-n adds the column rank, which the input already has; rename or drop that one with a map")
	}
	r := ranking{schema: input.Schema, n: s.N, ascending: s.Order == "asc", keepTies: s.Ties == "keep"}
	var err error
	if r.by, err = input.Column(s.By, "by"); err != nil {
		return nil, err
	}
	plan, key, err := keyedPlan(input, s.Key, append(slices.Clip(input.Schema), batch.Field{Name: "rank", Type: batch.Int}))
	if err != nil {
		return nil, err
	}
	// In a union, windows of different sizes may end together.
	for _, name := range []string{"window_start", "window_end"} {
		if position := input.Schema.Index(name); position >= 0 {
			r.grouping = append(r.grouping, position)
		}
	}
	r.key, r.grouping = key, append(r.grouping, key...)
	plan.Shape["n"], plan.Shape["by"], plan.Shape["order"], plan.Shape["ties"] = strconv.Itoa(s.N), s.By, s.Order, s.Ties
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		t := &top{ranking: r, ctx: ctx, batchRows: ctx.Instance().BatchRows, gate: lateness.NewGate(ctx, lateOutput, lateName, 0), watermark: eventtime.None}
		t.load(ctx.Restored(waitingTable)...)
		return t, nil
	}
	return plan, nil
}

const (
	// stride is how many rows are taken in between two chances to prune. It is
	// small so that a new window soon has a cutoff.
	stride         = 256
	noCutoff int32 = -1
)

// top lets candidates pile up, and prunes them whenever they have doubled.
type top struct {
	ranking
	ctx       operator.Context
	batchRows int
	gate      lateness.Gate
	watermark int64

	// waiting has the id of the group that each row competes in as its key.
	waiting  *timeorder.Buffer
	groupIDs held.Keys
	// cutoffs has each group's last winner as of the last pruning, if it had n.
	cutoffs []int32
	// pruned is how many rows that pruning left.
	pruned int

	winners []int32
	ranks   []int64
}

func (t *top) load(parts ...*batch.Batch) {
	t.waiting, t.cutoffs = timeorder.New(t.schema), nil
	t.groupIDs = held.NewKeys(append(t.schema.Pick(t.grouping), batch.Field{Type: batch.Timestamp}))
	for _, part := range parts {
		all := held.All(part)
		t.waiting.Add(part, all, t.groupsOf(part, all))
	}
}

func (t *top) groupsOf(from *batch.Batch, rows []int32) []int32 {
	ids := t.groupIDs.Add(append(from.Pick(t.grouping), batch.Column{Type: batch.Timestamp, Ints: from.Times}), from.Len, rows)
	t.cutoffs = held.Extend(t.cutoffs, t.groupIDs.Len(), noCutoff)
	return ids
}

func (t *top) LateRule() lateness.Rule { return t.gate.Rule() }

func (t *top) Process(_ int, rows *batch.Batch) error {
	for from := 0; from < rows.Len; from += stride {
		t.consider(rows.Slice(from, min(from+stride, rows.Len)))
		t.pruneIfDoubled()
	}
	return nil
}

func (t *top) consider(rows *batch.Batch) {
	onTime := t.gate.Admit(rows, rows.Times, t.watermark)
	groups := t.groupsOf(rows, onTime)
	candidates := 0
	for i, row := range onTime {
		if cutoff := t.cutoffs[groups[i]]; cutoff == noCutoff || t.byScore(rows, row, cutoff) <= 0 {
			onTime[candidates], groups[candidates] = row, groups[i]
			candidates++
		}
	}
	t.ctx.Count(operator.Filtered, len(onTime)-candidates)
	t.waiting.Add(rows, onTime[:candidates], groups[:candidates])
}

// byScore orders a row of any batch and a waiting one, the better first.
func (t *top) byScore(rows *batch.Batch, row, other int32) int {
	a, b := &rows.Columns[t.by], &t.waiting.Rows.Columns[t.by]
	order := batch.Compare(a, int(row), b, int(other))
	if t.ascending || a.IsNull(int(row)) || b.IsNull(int(other)) {
		return order
	}
	return -order
}

// rank sorts rows, calls win for each that is among the first n of its group,
// and counts the rest. A group is full from its nth row on.
func (t *top) rank(rows []int32, win func(row int32, rank int, full bool)) {
	slices.SortFunc(rows, func(a, b int32) int {
		if order := cmp.Compare(t.waiting.Keys[a], t.waiting.Keys[b]); order != 0 {
			return order
		}
		if order := t.byScore(t.waiting.Rows, a, b); order != 0 {
			return order
		}
		return t.waiting.BreakTie(a, b)
	})
	var place, rank, losers int
	for i, row := range rows {
		if i == 0 || t.waiting.Keys[row] != t.waiting.Keys[rows[i-1]] {
			place = 0
		}
		if place++; place == 1 || !t.keepTies || t.byScore(t.waiting.Rows, row, rows[i-1]) != 0 {
			rank = place
		}
		if rank <= t.n {
			win(row, rank, place >= t.n)
		} else {
			losers++
		}
	}
	t.ctx.Count(operator.Filtered, losers)
}

func (t *top) pruneIfDoubled() {
	if !held.Sparse(t.waiting.Rows.Len, min(t.pruned, t.waiting.Len()), min(stride, t.batchRows)) {
		return
	}
	var kept, cutoffs []int32
	t.rank(t.waiting.Waiting(), func(row int32, _ int, full bool) {
		if full {
			cutoffs = append(cutoffs, int32(len(kept)))
		}
		kept = append(kept, row)
	})
	t.load(t.waiting.Rows.Take(kept))
	t.pruned = len(kept)
	for _, row := range cutoffs {
		t.cutoffs[t.waiting.Keys[row]] = row
	}
}

func (t *top) Advance(watermark int64) (int64, error) {
	t.watermark = watermark
	for t.waiting.Due(watermark) {
		t.rank(t.waiting.NextUnsorted(), func(row int32, rank int, _ bool) {
			t.winners, t.ranks = append(t.winners, row), append(t.ranks, int64(rank))
			if len(t.winners) == t.batchRows {
				t.flush()
			}
		})
	}
	t.flush()
	t.pruneIfDoubled()
	return watermark, nil
}

func (t *top) flush() {
	if len(t.winners) == 0 {
		return
	}
	results := t.waiting.Rows.Take(t.winners)
	results.Columns = append(results.Columns, batch.Column{Type: batch.Int, Ints: slices.Clone(t.ranks)})
	t.ctx.Emit(mainOutput, results)
	t.winners, t.ranks = t.winners[:0], t.ranks[:0]
}

func (t *top) Snapshot() ([]operator.Table, error) {
	return []operator.Table{t.waiting.Table(waitingTable, t.key), t.gate.Table()}, nil
}
