package postgres

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var (
	byName     = settings{Key: []string{"name"}}
	timedPairs = operator.Stream{Schema: pairs.Schema, Timed: true}
)

// placed is a row of pairs with its time and position.
type placed struct {
	line      string
	time      int64
	partition string
	row       int64
}

func (r *run) upsert(rows ...placed) []operator.Table {
	r.t.Helper()
	for _, p := range rows {
		one := harness.Rows(r.schema, p.line)
		one.Times, one.Origin.Positions = []int64{p.time}, []batch.Position{{Partition: p.partition, Row: p.row}}
		must(r.t, r.Operator.Process(0, one))
	}
	return r.prepare()
}

func TestTheRowThatStaysDoesNotDependOnArrival(t *testing.T) {
	rows := []placed{
		{`["time", 3]`, 1, "z", 9}, {`["time", 1]`, 2, "a", 1},
		{`["partition", 3]`, 5, "B", 9}, {`["partition", 2]`, 5, "a10", 8}, {`["partition", 1]`, 5, "a9\xff", 1},
		{`[null, 3]`, 5, "a", 9}, {`[null, 1]`, 5, "a", 256},
		{`["joined", -7]`, 5, "", 0}, {`["joined", 1]`, 5, "", 0},
	}
	db, random := newDatabase(t), rand.New(rand.NewPCG(1, 1))
	for round := range 6 {
		s := settings{Table: fmt.Sprint("t", round), Key: byName.Key}
		r := db.start(s.Table, s, timedPairs)
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		for i, between := range slices.Collect(slices.Chunk(rows, []int{1, 3, len(rows)}[round%3])) {
			switch saved := r.upsert(between...); (i + round) % 3 {
			case 0:
				must(t, r.commit())
			case 1:
				r.Restore(saved)
			default:
				heir := db.start(fmt.Sprint(s.Table, "-", i), s, timedPairs)
				heir.Restore(saved)
				heir.checkpoint, r = r.checkpoint, heir
			}
		}
		db.holds("TABLE "+s.Table, "(time,1)", "(partition,1)", "(,1)", "(joined,1)")
	}
}

func TestRowsWithNoTimeGoByPosition(t *testing.T) {
	db := newDatabase(t)
	r := db.start("job", byName, pairs)
	if !r.Plan.NeedsPositions {
		t.Error("the sink asks for no positions")
	}
	r.Restore(r.upsert(placed{`["a", 1]`, 0, "2.csv", 2}, placed{`["a", 9]`, 0, "2.csv", 1}, placed{`["b", 9]`, 0, "2.csv", 3}, placed{line: `["c", 9]`}, placed{line: `["c", 1]`}))
	r.Restore(r.upsert(placed{`["a", 9]`, 0, "1.csv", 7}, placed{`["b", 1]`, 0, "2.csv", 4}))
	db.holds("TABLE results", "(a,1)", "(b,1)", "(c,1)")
}

func TestOnlyAJobsOwnHistoryOutranksItsRows(t *testing.T) {
	db := newDatabase(t)
	first := db.start("first", byName, timedPairs)
	savepoint := first.upsert(placed{`["a", 1]`, 50, "p", 1})
	first.upsert(placed{`["b", 1]`, 50, "p", 2})
	must(t, first.commit())

	heir := db.start("heir", byName, timedPairs)
	heir.Restore(savepoint)
	heir.Restore(heir.upsert(placed{`["a", 2]`, 10, "p", 2}, placed{`["b", 2]`, 10, "p", 3}))
	db.holds("TABLE results", "(a,1)", "(b,2)")
	unrelated := db.start("unrelated", byName, timedPairs)
	unrelated.Restore(unrelated.upsert(placed{`["a", 3]`, 1, "p", 1}))
	db.holds("TABLE results", "(a,3)", "(b,2)")
}

func TestTheLatestWindowStaysWithoutItsEndColumn(t *testing.T) {
	db := newDatabase(t)
	r := db.start("job", byName, operator.Stream{Schema: pairs.Schema, Timed: true, Windowed: true})
	r.Restore(r.upsert(placed{line: `["a", 1]`, time: 20}))
	r.Restore(r.upsert(placed{line: `["a", 2]`, time: 10}))
	db.holds("TABLE results", "(a,1)")
}

func TestResultsThatEndTogetherDoNotGoByArrival(t *testing.T) {
	db := newDatabase(t)
	unrevised := operator.Stream{Schema: sessions.Schema[:4], Timed: true, Windowed: true}
	for name, c := range map[string]struct {
		input operator.Stream
		lines []string
		want  string
	}{
		"by_value": {unrevised, []string{`["a", 0, 9, 1]`, `["a", 0, 9, 3]`, `["a", 0, 9, 2]`}, "(3)"},
		"longest":  {sessions, []string{`["a", 4, 9, 3, 0, "on-time"]`, `["a", -2, 9, 1, 0, "on-time"]`, `["a", 2, 9, 2, 0, "on-time"]`}, "(1)"},
	} {
		for round := range 6 {
			table := fmt.Sprint(name, round)
			r := db.start(table, settings{Table: table, Key: []string{"user"}}, c.input)
			for lines := range slices.Chunk(slices.Concat(c.lines[round%3:], c.lines[:round%3]), 1+round/3*2) {
				r.write(lines...)
			}
			db.holds("SELECT n FROM "+table, c.want)
		}
	}
}

func TestRevisedResultsWithOneKeyAndWindowAreRefused(t *testing.T) {
	const first, rival = `["a", 0, 5, 1, 0, "early"]`, `["a", 0, 5, 2, 0, "early"]`
	db := newDatabase(t)
	for name, before := range map[string]func(*run){
		"together":  func(r *run) { must(t, r.process(first)) },
		"prepared":  func(r *run) { r.prepare(first) },
		"published": func(r *run) { r.write(first); r.write(`["a", 0, 5, 7, 1, "late"]`) },
	} {
		r := db.start(name, settings{Table: name, Key: []string{"user", endColumn}}, sessions)
		before(r)
		must(t, r.process(rival))
		if err := r.Operator.(operator.Committer).Prepare(9); err == nil || !strings.Contains(err.Error(), "the window's key columns") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestKeysAreComparedAsTheTableComparesThem(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE TABLE results (name jsonb PRIMARY KEY, n int)")
	r := db.start("job", byName, timedPairs)
	r.Restore(r.upsert(placed{`["[1,2]", 1]`, 3, "p", 1}, placed{`["[1, 2]", 2]`, 2, "p", 2}))
	r.Restore(r.upsert(placed{`[" [1,2]", 3]`, 1, "p", 3}))
	db.holds("SELECT n FROM results", "(1)")
}

func TestRanksSortAsTiesAreBroken(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}, {Name: "l", Type: batch.ListOf(batch.Int)}, {Name: "f", Type: batch.Float}}
	var lines []string
	for _, s := range []string{`null`, `""`, `"a"`, `"ab"`} {
		for _, l := range []string{`null`, `[]`, `[-1]`, `[-1, null]`, `[1]`} {
			for _, f := range []string{`null`, `-2`, `-1`, `-0.0`, `0`, `1`, `7`} {
				lines = append(lines, fmt.Sprintf("[%s, %s, %s]", s, l, f))
			}
		}
	}
	rows := harness.Rows(schema, lines...)
	rows.Columns[2].Floats[6] = math.NaN()
	rank := func(row int) string { return string(appendRank(nil, rows, row, []int{0, 1, 2})) }
	for i := range rows.Len {
		for j := range rows.Len {
			if got, want := strings.Compare(rank(i), rank(j)), cmp.Compare(batch.BreakTie(rows, i, rows, j), 0); got != want {
				t.Fatalf("%s against %s: got %d, want %d", lines[i], lines[j], got, want)
			}
		}
	}
}
