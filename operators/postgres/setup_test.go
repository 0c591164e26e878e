package postgres

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func (r *run) tryPrepare(lines ...string) error {
	if err := r.process(lines...); err != nil {
		return err
	}
	r.checkpoint++
	return r.Operator.(operator.Committer).Prepare(r.checkpoint)
}

// incompressible returns a text of this many characters, which must be a multiple of 8.
func incompressible(length int) (text string) {
	for n := uint32(1); len(text) < length; n = n*1664525 + 1013904223 {
		text += fmt.Sprintf("%08x", n)
	}
	return text
}

func TestWhatTheTableRefusesIsFoundBeforeTheCheckpoint(t *testing.T) {
	const plain = "CREATE TABLE results (name text, n bigint); "
	long := fmt.Sprintf(`[%q, 2]`, incompressible(3000))
	for name, test := range map[string]struct {
		definition string
		key        []string
		row, want  string
	}{
		"a long key":            {"SELECT", byName.Key, long, "too long for an index"},
		"a long indexed value":  {plain + "CREATE INDEX ON results (name)", nil, long, "too long for an index"},
		"a long included value": {plain + "CREATE UNIQUE INDEX ON results (n) INCLUDE (name)", []string{"n"}, long, "too long for an index"},
		"an expression":         {plain + "CREATE INDEX ON results ((1 / n))", nil, `["b", 0]`, "division by zero"},
		"a check":               {plain + "ALTER TABLE results ADD CHECK (n < 2)", nil, `["b", 2]`, "results_n_check"},
		"a domain":              {"CREATE DOMAIN small AS bigint CHECK (VALUE < 2); CREATE TABLE results (name text, n small)", nil, `["b", 2]`, "small_check"},
		"a generated column":    {plain + "ALTER TABLE results ADD inverse bigint GENERATED ALWAYS AS (1 / n) STORED", nil, `["b", 0]`, "division by zero"},
		"a repeat":              {plain + "CREATE UNIQUE INDEX ON results (name)", nil, `["a", 2]`, "duplicate key"},
		"a deferred repeat":     {plain + "ALTER TABLE results ADD UNIQUE (name) INITIALLY DEFERRED", nil, `["a", 2]`, "duplicate key"},
		"a second unique index": {plain + "CREATE UNIQUE INDEX ON results (name); CREATE UNIQUE INDEX ON results (n) WHERE n > 0", byName.Key, `["b", 1]`, "duplicate key"},
		"one on an expression":  {plain + "CREATE UNIQUE INDEX ON results (name); CREATE UNIQUE INDEX ON results (lower(name))", byName.Key, `["A", 2]`, "duplicate key"},
		"a foreign key":         {"CREATE TABLE known (n bigint PRIMARY KEY); INSERT INTO known VALUES (1); CREATE TABLE results (name text, n bigint REFERENCES known INITIALLY DEFERRED)", nil, `["b", 2]`, "foreign key"},
		"a missing partition":   {"CREATE TABLE results (name text, n bigint) PARTITION BY LIST (n); CREATE TABLE one PARTITION OF results FOR VALUES IN (1)", nil, `["b", 2]`, "no partition"},
		"a rounded int":         {"CREATE TABLE results (name text, n real)", nil, `["b", 16777217]`, "would round"},
	} {
		t.Run(name, func(t *testing.T) {
			db := newDatabase(t)
			db.exec(test.definition)
			r := db.start("job", settings{Key: test.key}, pairs)
			r.write(`["a", 1]`)
			fails(t, r.tryPrepare(test.row), test.want)
			db.holds("SELECT name, n FROM results", "(a,1)")
		})
	}
}

func TestALongKeyThatTheIndexCanCompressIsStored(t *testing.T) {
	db := newDatabase(t)
	db.start("job", byName, pairs).write(fmt.Sprintf(`[%q, 1]`, strings.Repeat("x", 3000)))
	db.holds("SELECT length(name), n FROM results", "(3000,1)")
}

func TestATableThatRefusesNothingIsWrittenOnce(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE TABLE results (id serial PRIMARY KEY, name text UNIQUE, n bigint); CREATE INDEX ON results (n)")
	db.start("job", byName, pairs).write(`["a", 1]`)
	db.holds("TABLE results", "(1,a,1)")
}

func TestAConstraintThatIsAddedWhileTheJobRunsIsSeen(t *testing.T) {
	db := newDatabase(t)
	r := db.start("job", settings{}, pairs)
	must(t, r.process(`["a", null]`))
	db.exec("ALTER TABLE results ALTER n SET NOT NULL")
	fails(t, r.tryPrepare(), "not-null")
}

func TestRowsThatClashAcrossInstancesAreFoundBeforeTheCheckpoint(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE TABLE results (name text PRIMARY KEY, n bigint)")
	var runs []*run
	for index := range 3 {
		runs = append(runs, &run{t: t, schema: pairs.Schema, Harness: harness.Start(t, db.plan(settings{}, pairs), operator.Instance{Job: "job", Operator: "sink", Index: index, Parallelism: 3})})
	}
	runs[0].prepare(`["a", 1]`)
	runs[1].prepare(`["b", 1]`)
	runs[2].prepare()
	must(t, runs[0].commit())
	must(t, runs[1].commit())
	db.holds("TABLE tidemark_staged")
	runs[2].prepare(`["c", 1]`)
	runs[0].prepare(`["c", 2]`)
	fails(t, runs[1].tryPrepare(), "duplicate key", "(c)")
}

func TestIndexesThatCannotServeAnUpsertAreRefused(t *testing.T) {
	for index, want := range map[string]string{
		"ALTER TABLE results ADD UNIQUE (name) DEFERRABLE":                                                                 "deferrable",
		"ALTER TABLE results ADD UNIQUE (name) DEFERRABLE, ADD PRIMARY KEY (name)":                                         "deferrable",
		"CREATE UNIQUE INDEX ON results (name) WHERE n > 0":                                                                "no primary key",
		"CREATE UNIQUE INDEX ON results (name, abs(n))":                                                                    "no primary key",
		"CREATE UNIQUE INDEX i ON results (name); UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'i'::regclass": "no primary key",
	} {
		db := newDatabase(t)
		db.exec("CREATE TABLE results (name text, n bigint); " + index)
		fails(t, claim(db.plan(byName, pairs), operator.ClaimRequest{DryRun: true}), want)
	}
}

func TestATimeBeforeTheYear1IsRefused(t *testing.T) {
	stream := operator.Stream{Schema: batch.Schema{{Name: "at", Type: batch.Timestamp}}}
	rows := harness.Rows(stream.Schema, "[0]")
	rows.Columns[0].Ints[0] = eventtime.Earliest - 1
	fails(t, newDatabase(t).start("job", settings{}, stream).Operator.Process(0, rows), "before the year 1")
}

// asRole makes sinks connect as a new role that may use the schema, and returns its name.
func (db *database) asRole() string {
	role := "test_" + strings.ToLower(rand.Text())
	address, err := url.Parse(db.url)
	must(db.t, err)
	db.exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%[1]s'; GRANT ALL ON SCHEMA %s TO %[1]s", role, address.Query().Get("search_path")))
	db.t.Cleanup(func() { db.exec(fmt.Sprintf("DROP OWNED BY %s CASCADE; DROP ROLE %[1]s", role)) })
	address.User = url.UserPassword(role, role)
	db.url = address.String()
	return role
}

func TestARolesSettingsChangeNothing(t *testing.T) {
	db := newDatabase(t)
	role := db.asRole()
	for _, setting := range []string{
		"statement_timeout = 100", "lock_timeout = 1", "DateStyle = 'German, DMY'", "IntervalStyle = sql_standard", "TimeZone = 'Asia/Tokyo'",
		"extra_float_digits = -15", "client_encoding = LATIN1", "default_transaction_isolation = serializable", "default_transaction_read_only = on",
		"synchronous_commit = off", "standard_conforming_strings = off", "quote_all_identifiers = on", "array_nulls = off",
	} {
		db.exec("ALTER ROLE " + role + " SET " + setting)
	}
	db.exec(`SET timezone = 'UTC'; CREATE TABLE results (at timestamptz, x float8, wall timestamp, names text[], PRIMARY KEY (at, x));
		CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.15); RETURN NULL; END';
		CREATE TRIGGER slow AFTER INSERT ON results EXECUTE FUNCTION slow(); GRANT ALL ON results TO ` + role)
	s, stream := settings{Key: []string{"at", "x"}}, operator.Stream{Schema: batch.Schema{
		{Name: "at", Type: batch.Timestamp}, {Name: "x", Type: batch.Float}, {Name: "wall", Type: batch.Timestamp}, {Name: "names", Type: batch.ListOf(batch.String)},
	}}
	db.start("job", s, stream).write(`["2026-03-01T10:00:00Z", 0.11, "2026-03-01T10:00:00Z", ["é\\", null]]`, `["2026-03-01T10:00:00Z", 0.12, null, null]`)
	db.holds("SELECT at, x, wall, names[1] = 'é\\', names[2] FROM results", `("2026-03-01 10:00:00+00",0.11,"2026-03-01 10:00:00",t,)`, `("2026-03-01 10:00:00+00",0.12,,,)`)
	db.exec("ALTER ROLE " + role + " RESET ALL")
	must(t, claim(db.plan(s, stream), overwrite))
	db.holds("TABLE results")
}

func TestMissingPrivilegesAreFoundBeforeTheCheckpoint(t *testing.T) {
	db := newDatabase(t)
	db.exec("CREATE TABLE results (id serial, name text, n bigint)")
	must(t, claim(db.plan(settings{}, pairs), operator.ClaimRequest{}))
	role := db.asRole()
	db.exec("GRANT ALL ON results, tidemark_staged TO " + role + "; GRANT SELECT, INSERT, DELETE ON tidemark_commits TO " + role)
	fails(t, claim(db.plan(settings{}, pairs), operator.ClaimRequest{}), "permission denied for table tidemark_commits")
	db.exec("GRANT ALL ON tidemark_commits TO " + role)
	fails(t, db.start("job", settings{}, pairs).tryPrepare(`["a", 1]`), "permission denied for sequence")
}

// newPublishingDatabase is a whole database, since a publication of all tables would reach other tests'.
func newPublishingDatabase(t *testing.T) *database {
	server, name := newDatabase(t), "test_"+strings.ToLower(rand.Text())
	server.exec("CREATE DATABASE " + name)
	t.Cleanup(func() { server.exec("DROP DATABASE " + name + " WITH (FORCE)") })
	address, err := url.Parse(server.url)
	must(t, err)
	address.Path, address.RawQuery = "/"+name, ""
	t.Setenv("TIDEMARK_TEST_POSTGRES", address.String())
	db := newDatabase(t)
	db.exec("CREATE PUBLICATION everything FOR ALL TABLES")
	return db
}

func TestADatabaseThatPublishesAllTables(t *testing.T) {
	db := newPublishingDatabase(t)
	revised := db.start("job", settings{Table: "revised", Key: []string{"user"}}, sessions)
	revised.write(`["a", 0, 5, 1, 0, "early"]`, `[null, 0, 5, 1, 0, "early"]`)
	revised.write(`["a", 0, 5, null, 1, "retracted"]`, `[null, 0, 5, 2, 1, "late"]`)
	db.holds(`SELECT "user", n FROM revised`, "(,2)")

	db.exec("CREATE TABLE appended (name text, n bigint)")
	db.start("job", settings{Table: "appended"}, pairs).write(`["a", 1]`)
	must(t, claim(db.plan(settings{Table: "appended"}, pairs), overwrite))
	db.holds("TABLE appended")

	db.exec("CREATE TABLE theirs (name text UNIQUE, n int)")
	theirs := db.plan(settings{Table: "theirs", Key: byName.Key}, pairs)
	fails(t, claim(theirs, operator.ClaimRequest{}), `"theirs" REPLICA IDENTITY FULL`)
	db.exec("ALTER TABLE theirs ADD PRIMARY KEY (name)")
	must(t, claim(theirs, operator.ClaimRequest{}))

	released := newDatabase(t)
	released.startFrom(released.asFirstReleased(), "old", byName, pairs)
	released.holds("TABLE results", "(theirs,0)", "(a,1)", "(b,2)", "(c,2)")
}
