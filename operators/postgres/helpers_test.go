package postgres

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

// database is a schema of one test's own, which is first in its search path.
type database struct {
	t          testing.TB
	url        string
	connection *pgx.Conn
}

func newDatabase(t testing.TB) *database {
	url := os.Getenv("TIDEMARK_TEST_POSTGRES")
	if url == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_POSTGRES names no server")
	} else if url == "" {
		t.Skip("TIDEMARK_TEST_POSTGRES names no server; .ci/run starts one")
	}
	schema, separator := "test_"+strings.ToLower(rand.Text()), "?"
	if strings.Contains(url, "?") {
		separator = "&"
	}
	db := &database{t: t, url: url + separator + "search_path=" + schema + "&application_name=" + schema}
	var err error
	db.connection, err = pgx.Connect(t.Context(), db.url)
	must(t, err)
	db.exec("CREATE SCHEMA " + schema)
	t.Cleanup(func() {
		db.exec("DROP SCHEMA " + schema + " CASCADE")
		must(t, db.connection.Close(context.Background()))
	})
	return db
}

func (db *database) exec(sql string) {
	db.t.Helper()
	_, err := db.connection.Exec(context.Background(), sql)
	must(db.t, err)
}

// holds compares a query's rows, in any order, with rows as PostgreSQL prints them.
func (db *database) holds(query string, want ...string) {
	db.t.Helper()
	rows, _ := db.connection.Query(context.Background(), "SELECT q::text FROM ("+query+") q")
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(db.t, err)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		db.t.Errorf("%s:\n%s", query, diff)
	}
}

// plan writes to the table "results" unless the settings name another.
func (db *database) plan(s settings, input operator.Stream) *operator.Plan {
	db.t.Helper()
	if s.URL, s.Create = db.url, true; s.Table == "" {
		s.Table = "results"
	}
	plan, err := s.Plan(&operator.Planner{Dir: "/", Inputs: []operator.Stream{input}})
	must(db.t, err)
	return plan
}

func claim(plan *operator.Plan, request operator.ClaimRequest) error {
	_, err := plan.Destination.Claim(context.Background(), request)
	return err
}

// run is one instance of a sink.
type run struct {
	*harness.Harness
	t          testing.TB
	schema     batch.Schema
	checkpoint uint64
}

func (db *database) start(job string, s settings, input operator.Stream) *run {
	db.t.Helper()
	return &run{Harness: harness.Start(db.t, db.plan(s, input), operator.Instance{Job: job, Operator: "sink"}), t: db.t, schema: input.Schema}
}

// startFrom makes an instance whose first attempt has this state.
func (db *database) startFrom(saved []operator.Table, job string, s settings, input operator.Stream) *run {
	db.t.Helper()
	plan := db.plan(s, input)
	create, first := plan.New, true
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		if first {
			ctx, first = restoring{ctx, ctx.Instance(), saved}, false
		}
		return create(ctx)
	}
	return &run{Harness: harness.Start(db.t, plan, operator.Instance{Job: job, Operator: "sink"}), t: db.t, schema: input.Schema}
}

// restoring gives a state to an instance. Without a Context, it serves one that fails to start.
type restoring struct {
	operator.Context
	instance operator.Instance
	saved    []operator.Table
}

func (r restoring) Instance() operator.Instance { return r.instance }

func (r restoring) Await(work func(context.Context) error) error { return work(context.Background()) }

func (r restoring) Raise(topic string, warning operator.Warning) { r.Warn(topic, warning.Message) }

func (r restoring) Warn(topic, message string) {
	if r.Context != nil {
		r.Context.Warn(topic, message)
	}
}

func (r restoring) Restored(name string) (parts []*batch.Batch) {
	for _, table := range r.saved {
		if table.Name == name {
			parts = append(parts, table.Rows)
		}
	}
	return parts
}

func (r *run) process(lines ...string) error {
	rows := harness.Rows(r.schema, lines...)
	if end := r.schema.Index(endColumn); end >= 0 {
		rows.Times = rows.Columns[end].Ints
	}
	return r.Operator.Process(0, rows)
}

// prepare takes the rows into a checkpoint, and returns its state.
func (r *run) prepare(lines ...string) []operator.Table {
	r.t.Helper()
	must(r.t, r.process(lines...))
	r.checkpoint++
	must(r.t, r.Operator.(operator.Committer).Prepare(r.checkpoint))
	return r.Snapshot()
}

func (r *run) commit() error { return r.Operator.(operator.Committer).Commit(r.checkpoint) }

func (r *run) write(lines ...string) {
	r.t.Helper()
	r.prepare(lines...)
	must(r.t, r.commit())
}

var pairs = operator.Stream{Schema: batch.Schema{{Name: "name", Type: batch.String}, {Name: "n", Type: batch.Int}}}

var sessions = operator.Stream{Timed: true, Windowed: true, Revised: true, Schema: batch.Schema{
	{Name: "user", Type: batch.String}, {Name: startColumn, Type: batch.Timestamp}, {Name: endColumn, Type: batch.Timestamp},
	{Name: "n", Type: batch.Int}, {Name: revisionColumn, Type: batch.Int}, {Name: firingColumn, Type: batch.String},
}}
