package postgres

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestRowsAppearOnceThroughRestoresAndZombies(t *testing.T) {
	db := newDatabase(t)
	zombie := db.start("job", settings{}, pairs)
	zombie.write(`["a", 1]`)
	saved := zombie.prepare(`["b", 2]`, `["b", 2]`)
	db.holds("TABLE results", "(a,1)")

	successor := db.start("job", settings{}, pairs)
	for range 2 {
		successor.Restore(saved)
		db.holds("TABLE results", "(a,1)", "(b,2)", "(b,2)")
	}
	must(t, zombie.commit())
	zombie.prepare(`["c", 3]`)
	successor.checkpoint = 3
	successor.write(`["c", 3]`)
	db.holds("TABLE results", "(a,1)", "(b,2)", "(b,2)", "(c,3)")
	db.holds("TABLE tidemark_staged")
}

func TestStagedRowsKeepTheirLayoutWhenTheJobIsEdited(t *testing.T) {
	db := newDatabase(t)
	saved := db.start("old", settings{}, pairs).prepare(`["a", 1]`)
	db.start("new", settings{Table: "other"}, operator.Stream{Schema: pairs.Schema[1:]}).Restore(saved)
	db.holds("TABLE results", "(a,1)")
	db.holds("TABLE other")
}

func TestStagedRowsThatVanishAreReported(t *testing.T) {
	db := newDatabase(t)
	r := db.start("job", settings{}, pairs)
	saved := r.prepare(`["a", 1]`)
	db.exec("DELETE FROM tidemark_staged")
	fails(t, r.commit(), "removed from tidemark_staged", "lost")
	_, err := r.Plan.New(restoring{instance: operator.Instance{Job: "job"}, saved: saved})
	fails(t, err, "removed from tidemark_staged", "lost")
	// A savepoint may be started against another database.
	if heir := db.startFrom(saved, "heir", settings{}, pairs); !strings.Contains(heir.Warnings["missing"], "no record") {
		t.Errorf("the warnings are %q", heir.Warnings)
	}
	r.Restore(nil)
	r.write(`["b", 2]`)
	saved = r.prepare(`["c", 3]`)
	db.exec("DELETE FROM tidemark_staged")
	_, err = r.Plan.New(restoring{instance: operator.Instance{Job: "heir"}, saved: saved})
	fails(t, err, "removed from tidemark_staged", "lost")
}

func TestManyChunksAndLostConnections(t *testing.T) {
	db := newDatabase(t)
	r := db.start("job", settings{Key: []string{"n"}}, pairs)
	cut := func() {
		db.holds(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`, "(t)")
	}
	for round := range 3 {
		var lines []string
		for n := range 1000 {
			lines = append(lines, fmt.Sprintf(`["%d%s", %d]`, round, strings.Repeat("x", 1100), n))
		}
		must(t, r.process(lines...))
	}
	cut()
	r.prepare()
	cut()
	must(t, r.commit())
	db.holds("SELECT left(name, 1), count(*) FROM results GROUP BY 1", "(2,1000)")
	if r.Warnings["outage"] != "" {
		t.Errorf("the warning stayed: %q", r.Warnings)
	}
}

func TestEveryTypeAndAwkwardNames(t *testing.T) {
	db := newDatabase(t)
	db.exec("SET timezone = 'UTC'")
	schema := batch.Schema{
		{Name: `x"); DROP TABLE y; --`, Type: batch.String}, {Name: "Select $1 %s", Type: batch.Int}, {Name: "t", Type: batch.Float},
		{Name: "c0", Type: batch.Bool}, {Name: "final", Type: batch.Timestamp}, {Name: "all", Type: batch.ListOf(batch.String)},
	}
	for table, key := range map[string][]string{`it's "mine"`: nil, "stored": {schema[0].Name}} {
		r := db.start("job", settings{Table: table, Key: key}, operator.Stream{Schema: schema})
		rows := harness.Rows(schema,
			`["'\\u0000\t🙂", -9223372036854775808, 0.1, true, "0001-01-01T00:00:00.000001Z", ["a,b", null]]`,
			`["", 9223372036854775807, 0, false, "9999-12-31T23:59:59.999999Z", []]`,
			`[null, null, null, null, null, null]`)
		rows.Columns[2].Floats[1] = math.Inf(1)
		must(t, r.Operator.Process(0, rows))
		r.write()
		db.holds("TABLE "+quote(table),
			`("'\\u0000`+"\t"+`🙂",-9223372036854775808,0.1,t,"0001-01-01 00:00:00.000001+00","{""a,b"",NULL}")`,
			`("",9223372036854775807,Infinity,f,"9999-12-31 23:59:59.999999+00",{})`,
			`(,,,,,)`)
	}
}

func TestAnExistingTableMayHaveOtherTypesAndColumns(t *testing.T) {
	db := newDatabase(t)
	db.exec(`CREATE DOMAIN code AS varchar(3) NOT NULL;
		CREATE TABLE results (id serial, userName code, n smallint, price numeric(6, 2), at timestamp, doc jsonb, items jsonb, note text)`)
	r := db.start("job", settings{}, operator.Stream{Schema: batch.Schema{
		{Name: "n", Type: batch.Int}, {Name: "userName", Type: batch.String}, {Name: "price", Type: batch.Float},
		{Name: "at", Type: batch.Timestamp}, {Name: "doc", Type: batch.String}, {Name: "items", Type: batch.ListOf(batch.Int)},
	}})
	r.write(`[7, "abc", 1.5, 60, "[true]", [1]]`)
	db.holds("TABLE results", `(1,abc,7,1.50,"1970-01-01 00:01:00",[true],[1],)`)
	for row, cause := range map[string]string{
		`[70000, "abc", 1, 0, "1", []]`: "out of range", `[7, "abcd", 1, 0, "1", []]`: "too long", `[7, "abc", 1, 0, "{", []]`: "json",
	} {
		r.Restore(nil)
		must(t, r.process(row))
		fails(t, r.Operator.(operator.Committer).Prepare(9), cause, "widen")
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE TABLE results (name text UNIQUE, n bigint NOT NULL)")
	r := db.start("job", settings{Key: []string{"name"}}, pairs)
	fails(t, r.process(`["a\u0000b", 1]`), `column "name"`, `"a\x00b"`, "NUL")
	broken := harness.Rows(pairs.Schema, `["é", 1]`, `["xy", 1]`)
	broken.Columns[0].Offsets[1] = 1
	fails(t, r.Operator.Process(0, broken), `column "name"`, "UTF-8")
	fails(t, r.process(`["a", null]`), `column "n"`, "is null")
	fails(t, r.process(`[null, 1]`), "NULLS NOT DISTINCT")

	saved := r.prepare(`["a", 1]`, `["b", 11]`)
	db.exec("ALTER TABLE results ADD CHECK (n < 10)")
	fails(t, r.commit(), "results_n_check", "resume")
	db.exec("ALTER TABLE results DROP CONSTRAINT results_n_check")
	r.Restore(saved)
	db.holds("TABLE results", "(a,1)", "(b,11)")
}

func TestRevisionsReplaceAndRetractionsDelete(t *testing.T) {
	const bounds = `SELECT "user", extract(epoch FROM window_start)::int, extract(epoch FROM window_end)::int, n FROM `
	db := newDatabase(t)
	for i, key := range [][]string{{"user", startColumn, endColumn}, {"user", startColumn}, {endColumn, "user"}, {"user"}} {
		for j, user := range []string{`"a"`, "null"} {
			first := []string{`[U, 0, 5, 1, 0, "on-time"]`, `[U, 0, 5, 2, 1, "late"]`, `[U, 8, 13, 1, 0, "on-time"]`, `[U, 30, 35, 1, 0, "on-time"]`}
			second := []string{`[U, 0, 5, null, 2, "retracted"]`, `[U, 8, 13, null, 1, "retracted"]`, `[U, 0, 13, 4, 0, "late"]`, `[U, 0, 13, 5, 1, "late"]`}
			for k, checkpoints := range [][][]string{{first, second}, {slices.Concat(first, second)}} {
				table := fmt.Sprintf("t%d%d%d", i, j, k)
				r := db.start(table, settings{Table: table, Key: key}, sessions)
				for _, lines := range checkpoints {
					// The worst order that parallel maps could give.
					for _, line := range slices.Backward(lines) {
						must(t, r.process(strings.Replace(line, "U", user, 1)))
					}
					r.write()
				}
				shown := map[string]string{`"a"`: "(a"}[user]
				if shown == "" {
					shown = "("
				}
				if want := []string{shown + ",30,35,1)", shown + ",0,13,5)"}; len(key) > 1 {
					db.holds(bounds+table, want...)
				} else {
					db.holds(bounds+table, want[0])
				}
			}
		}
	}
}

func TestATableNeedNotHoldRevisionColumns(t *testing.T) {
	db := newDatabase(t)
	db.exec(`CREATE TABLE results ("user" text, window_start timestamptz, window_end timestamptz, n int NOT NULL, note text, PRIMARY KEY (window_start, "user"))`)
	r := db.start("job", settings{Key: []string{"user", startColumn}}, sessions)
	r.write(`["a", 0, 5, 1, 0, "early"]`, `["b", 0, 5, 1, 0, "early"]`)
	db.exec("UPDATE results SET note = 'seen'")
	r.write(`["a", 0, 5, 2, 1, "on-time"]`, `["b", 0, 5, null, 1, "retracted"]`)
	db.holds(`SELECT "user", n, note FROM results`, "(a,2,seen)")
}

func BenchmarkAppend(b *testing.B) {
	r := newDatabase(b).start("job", settings{}, pairs)
	rows := harness.Rows(pairs.Schema, slices.Repeat([]string{`["sensor_17", 123456]`}, 100_000)...)
	for b.Loop() {
		must(b, r.Operator.Process(0, rows))
		r.write()
	}
	b.ReportMetric(float64(b.N*rows.Len)/b.Elapsed().Seconds(), "rows/s")
}
