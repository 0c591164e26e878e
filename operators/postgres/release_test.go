package postgres

import (
	"fmt"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// asFirstReleased leaves the schema as the first release did when its job "old" had
// upserted a and b, and was killed with a second delivery staged. It returns that job's state.
func (db *database) asFirstReleased() []operator.Table {
	db.exec(`CREATE TABLE "results" ("name" text, "n" bigint, UNIQUE NULLS NOT DISTINCT ("name"));
		CREATE TABLE tidemark_staged (id text, chunk integer, target text NOT NULL, job text NOT NULL, operator text NOT NULL,
			attempt bigint NOT NULL, staged_at timestamptz NOT NULL DEFAULT now(), data json NOT NULL, PRIMARY KEY (id, chunk));
		CREATE TABLE tidemark_commits (id text PRIMARY KEY, target text NOT NULL, job text NOT NULL, checkpoint bigint NOT NULL, appended bigint NOT NULL,
			transaction bigint NOT NULL DEFAULT txid_current(), committed_at timestamptz NOT NULL DEFAULT now(), UNIQUE (target, committed_at, id));
		INSERT INTO results VALUES ('theirs', 0)`)
	db.exec(`INSERT INTO tidemark_commits VALUES ('ONE', 'results', 'old', 1, 0); INSERT INTO results VALUES ('a', 1), ('b', 1)`)
	db.exec(`INSERT INTO tidemark_staged VALUES ('TWO', 0, 'results', 'old', 'sink', 1, now(), '[{"c0":"b","c1":9},{"c0":"b","c1":2},{"c0":"c","c1":2}]')`)
	var schema string
	must(db.t, db.connection.QueryRow(db.t.Context(), "SELECT current_schema()").Scan(&schema))
	layout := `{"Version":1,"Schema":"` + schema + `","Table":"results","Columns":[{"Name":"name","Type":1},{"Name":"n","Type":2}],"Key":[0],"Windowed":false,"Revised":false}`
	return []operator.Table{{Name: "prepared", Rows: harness.Rows(preparedSchema, fmt.Sprintf(`["TWO", "old", 2, 1, %q]`, layout))}}
}

func TestTheFirstReleasesUpsertsResumeAndCanBeOverwritten(t *testing.T) {
	db := newDatabase(t)
	saved, plan := db.asFirstReleased(), db.plan(byName, timedPairs)
	must(t, claim(plan, operator.ClaimRequest{History: map[string]uint64{"old": 2}}))
	resumed := db.startFrom(saved, "old", byName, timedPairs)
	db.holds("TABLE results", "(theirs,0)", "(a,1)", "(b,2)", "(c,2)")
	resumed.Restore(resumed.upsert(placed{`["b", 3]`, -5, "p", 1}))
	db.holds("TABLE results", "(theirs,0)", "(a,1)", "(b,3)", "(c,2)")
	must(t, claim(plan, overwrite))
	db.holds("TABLE results", "(theirs,0)")
}

func TestTheFirstReleasesRowsAreNotDeletedWithOthersColumns(t *testing.T) {
	db := newDatabase(t)
	db.asFirstReleased()
	db.exec("ALTER TABLE results ADD note text")
	fails(t, claim(db.plan(byName, pairs), overwrite), "2 rows", "may have been there before")
}

// The first release stored this layout and this row for a window's results.
func TestTheFirstReleasesStagedListsArePublished(t *testing.T) {
	db := newDatabase(t)
	db.asFirstReleased()
	db.exec(`SET timezone = 'UTC'; CREATE TABLE lists (k text UNIQUE, window_start timestamptz, window_end timestamptz,
			ks text[], ns bigint[], fs float8[], bs bool[], tss timestamptz[], f float8, b bool, n bigint);
		INSERT INTO tidemark_staged VALUES ('LISTS', 0, 'lists', 'old', 'sink', 1, now(), '[{"c0":"a","c1":"2026-01-01T00:00:00Z","c2":"2026-01-01T00:01:00Z",` +
		`"c3":["a"],"c4":[1],"c5":[0.5],"c6":[true],"c7":["2026-01-01T00:00:01Z"],"c8":0.5,"c9":true,"c10":1,"t":1767225659999999}]')`)
	var schema string
	must(t, db.connection.QueryRow(t.Context(), "SELECT current_schema()").Scan(&schema))
	layout := `{"Version":1,"Schema":"` + schema + `","Table":"lists","Columns":[{"Name":"k","Type":1},{"Name":"window_start","Type":5},{"Name":"window_end","Type":5},` +
		`{"Name":"ks","Type":129},{"Name":"ns","Type":130},{"Name":"fs","Type":131},{"Name":"bs","Type":132},{"Name":"tss","Type":133},` +
		`{"Name":"f","Type":3},{"Name":"b","Type":4},{"Name":"n","Type":2}],"Key":[0],"Windowed":true,"Revised":false}`
	db.startFrom([]operator.Table{{Name: "prepared", Rows: harness.Rows(preparedSchema, fmt.Sprintf(`["LISTS", "old", 2, 1, %q]`, layout))}}, "old", byName, pairs)
	db.holds("TABLE lists", `(a,"2026-01-01 00:00:00+00","2026-01-01 00:01:00+00",{a},{1},{0.5},{t},"{""2026-01-01 00:00:01+00""}",0.5,t,1)`)
}
