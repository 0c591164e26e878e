package postgres

import (
	"math"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

func TestATableThatDoesNotFitIsRefused(t *testing.T) {
	db := newDatabase(t)
	db.exec(`CREATE TABLE results (n boolean, owner text NOT NULL);
		CREATE TABLE unkeyed (name text, n bigint, UNIQUE (name, n)); CREATE UNIQUE INDEX ON unkeyed (n) INCLUDE (name);
		CREATE VIEW seen AS TABLE unkeyed`)
	check := func(s settings) error { return claim(db.plan(s, pairs), operator.ClaimRequest{DryRun: true}) }
	fails(t, check(settings{}), `no column "name"`, `"n" is boolean where the rows need bigint`, `"owner" needs a value`)
	fails(t, check(settings{Table: "unkeyed", Key: []string{"name"}}), "CREATE UNIQUE INDEX")
	must(t, check(settings{Table: "unkeyed", Key: []string{"n"}}))
	fails(t, check(settings{Table: "Unkeyed"}), ".unkeyed", "case matters")
	fails(t, check(settings{Table: "seen"}), "not a table")
	fails(t, check(settings{Table: "nowhere.results"}), `schema "nowhere" does not exist`)
	must(t, check(settings{Table: "fresh"}))
	db.holds("SELECT to_regclass('fresh'), to_regclass('tidemark_staged')", "(,)")

	plan, err := (&settings{URL: db.url, Table: "fresh"}).Plan(&operator.Planner{Inputs: []operator.Stream{pairs}})
	must(t, err)
	fails(t, claim(plan, operator.ClaimRequest{}), "there is no table", "create: true")
}

func TestASecondRunNeverSilentlyAdds(t *testing.T) {
	db := newDatabase(t)
	plan := db.plan(settings{}, pairs)
	db.exec("CREATE TABLE results (name text, n bigint); INSERT INTO results VALUES ('theirs', 0)")
	must(t, claim(plan, operator.ClaimRequest{}))
	first := db.start("first", settings{}, pairs)
	first.write(`["a", 1]`)
	first.write(`["b", 2]`, `["theirs", 0]`)
	db.exec("VACUUM (FULL, FREEZE) results, tidemark_commits")

	fails(t, claim(plan, operator.ClaimRequest{}), "3 rows that the job first appended", "--overwrite")
	must(t, claim(db.plan(settings{EarlierRows: "keep"}, pairs), operator.ClaimRequest{Overwrite: true}))
	must(t, claim(plan, operator.ClaimRequest{History: map[string]uint64{"first": 2}}))
	must(t, claim(plan, operator.ClaimRequest{History: map[string]uint64{"first": math.MaxUint64}}))
	must(t, claim(plan, operator.ClaimRequest{Overwrite: true, DryRun: true}))
	db.holds("SELECT count(*) FROM results", "(4)")

	older := operator.ClaimRequest{History: map[string]uint64{"first": 1}}
	fails(t, claim(plan, older), "2 rows")
	older.Overwrite = true
	must(t, claim(plan, older))
	db.holds("TABLE results", "(theirs,0)", "(a,1)")
	must(t, claim(plan, operator.ClaimRequest{Overwrite: true}))
	db.holds("TABLE results", "(theirs,0)")
	must(t, claim(plan, operator.ClaimRequest{}))
}

func TestOverwriteDeletesNothingThatItIsUnsureOf(t *testing.T) {
	db := newDatabase(t)
	plan := db.plan(settings{}, pairs)
	db.start("first", settings{}, pairs).write(`["a", 1]`, `["b", 2]`)
	db.exec("UPDATE results SET n = 3 WHERE name = 'b'")
	fails(t, claim(plan, operator.ClaimRequest{Overwrite: true}), "cannot be told from other rows")
	db.holds("TABLE results", "(a,1)", "(b,3)")
	db.exec("TRUNCATE results")
	must(t, claim(plan, operator.ClaimRequest{}))
}

func TestTwoRunsAtOnceAreCaught(t *testing.T) {
	db := newDatabase(t)
	first, second, sharing := db.start("first", settings{}, pairs), db.start("second", settings{}, pairs), db.start("third", settings{EarlierRows: "keep"}, pairs)
	first.write(`["a", 1]`)
	second.prepare(`["a", 1]`)
	fails(t, second.commit(), "the job first is appending")
	sharing.write(`["b", 2]`)
	db.holds("TABLE results", "(a,1)", "(b,2)")
}
