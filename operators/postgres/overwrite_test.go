package postgres

import (
	"testing"

	"github.com/tidemark/tidemark/operator"
)

var overwrite = operator.ClaimRequest{Overwrite: true}

func TestOverwriteDeletesJustTheRowsThatWereUpserted(t *testing.T) {
	for _, definition := range []string{
		"CREATE TABLE results (name text UNIQUE NULLS NOT DISTINCT, n bigint, note text)",
		"CREATE TABLE results (name text UNIQUE NULLS NOT DISTINCT, n bigint, note text) PARTITION BY LIST (name); CREATE TABLE part PARTITION OF results DEFAULT",
	} {
		db := newDatabase(t)
		db.exec(definition + "; INSERT INTO results VALUES ('theirs', 0), ('shared', 0), (null, 0)")
		plan, first := db.plan(byName, pairs), db.start("first", byName, pairs)
		first.write(`["a", 1]`, `["b", 1]`, `["shared", 1]`, `[null, 1]`)
		first.write(`["b", 2]`, `["c", 2]`, `["shared", 2]`)
		db.exec("VACUUM (FULL, FREEZE) results, tidemark_commits")

		must(t, claim(plan, operator.ClaimRequest{}))
		must(t, claim(plan, operator.ClaimRequest{Overwrite: true, DryRun: true}))
		must(t, claim(plan, operator.ClaimRequest{Overwrite: true, History: map[string]uint64{"first": 2}}))
		must(t, claim(db.plan(settings{Key: byName.Key, EarlierRows: "keep"}, pairs), overwrite))
		db.holds("SELECT count(*) FROM results", "(6)")

		must(t, claim(plan, operator.ClaimRequest{Overwrite: true, History: map[string]uint64{"first": 1}}))
		db.holds("SELECT name FROM results", "(theirs)", "(shared)", "()", "(a)", "(b)")
		for range 2 {
			must(t, claim(plan, overwrite))
			db.holds("SELECT name FROM results", "(theirs)", "(shared)", "()")
		}
	}
}

func TestOverwriteKeepsWhatTheSavepointWroteOverAnOlderRun(t *testing.T) {
	db := newDatabase(t)
	db.start("first", byName, pairs).write(`["a", 1]`, `["b", 1]`)
	second := db.start("second", byName, pairs)
	second.write(`["a", 2]`)
	must(t, claim(db.plan(byName, pairs), operator.ClaimRequest{Overwrite: true, History: map[string]uint64{"second": 1}}))
	db.holds("TABLE results", "(a,2)")
}

func TestOverwriteSparesARowThatTookAnUpsertedOnesPlace(t *testing.T) {
	db := newDatabase(t)
	plan := db.plan(byName, pairs)
	db.start("first", byName, pairs).write(`["a", 1]`, `["b", 1]`)
	db.exec("DELETE FROM results WHERE name = 'a'; INSERT INTO results VALUES ('a', 0)")
	fails(t, claim(plan, overwrite), "1 rows", "someone else's")
	db.holds("TABLE results", "(a,0)", "(b,1)")

	db.exec("TRUNCATE results")
	must(t, claim(plan, overwrite))
}

func TestOverwriteFindsRowsWhoseKeyHasChanged(t *testing.T) {
	db := newDatabase(t)
	db.start("first", byName, pairs).write(`["a", 1]`)
	db.exec("CREATE UNIQUE INDEX ON results (n); INSERT INTO results VALUES ('theirs', 0)")
	must(t, claim(db.plan(settings{Key: []string{"n"}}, pairs), overwrite))
	db.holds("TABLE results", "(theirs,0)")
}
