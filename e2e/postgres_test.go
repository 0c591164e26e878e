package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	random "math/rand/v2"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// postgres is a schema of one test's own, which is first in its URL's search path.
type postgres struct {
	t          *testing.T
	url        *url.URL
	connection *pgx.Conn
}

func newPostgres(t *testing.T) *postgres {
	server := os.Getenv("TIDEMARK_TEST_POSTGRES")
	if server == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_POSTGRES names no server")
	} else if server == "" {
		t.Skip("TIDEMARK_TEST_POSTGRES names no server; .ci/run starts one")
	}
	address, err := url.Parse(server)
	must(t, err)
	schema := "test_" + strings.ToLower(rand.Text())
	address.RawQuery += "&search_path=" + schema
	address.RawQuery = strings.TrimPrefix(address.RawQuery, "&")
	db := &postgres{t: t, url: address}
	db.connection, err = pgx.Connect(t.Context(), address.String())
	must(t, err)
	db.query("CREATE SCHEMA " + schema)
	db.query("SET timezone = 'UTC'")
	t.Cleanup(func() {
		db.query("DROP SCHEMA " + schema + " CASCADE")
		must(t, db.connection.Close(context.Background()))
	})
	return db
}

// query returns one column of text.
func (db *postgres) query(sql string) []string {
	db.t.Helper()
	rows, _ := db.connection.Query(context.Background(), sql)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	must(db.t, err)
	return texts
}

// lines returns rows as a file sink writes them, if their times are whole seconds.
func (db *postgres) lines(query string) []string {
	db.t.Helper()
	return db.query(`SELECT replace(row_to_json(q)::text, '+00:00', 'Z') || E'\n' FROM (` + query + `) q`)
}

// The map has more instances than the window, so revisions reach the sink out of order.
const postgresSinks = `
  - {id: pg_pairs, type: postgres-sink, input: pairs, url: "${DATABASE}", table: pairs}
  - {id: pg_sliding, type: postgres-sink, input: sliding, url: "${DATABASE}", table: sliding}
  - {id: revised, type: window, input: timed, parallelism: 1, key: [key], session: 3s, allowed_lateness: 8s, early: 50ms, aggregate: {n: count()}}
  - {id: doubled, type: map, input: revised, set: {twice: n * 2}}
  - {id: pg_revised, type: postgres-sink, input: doubled, url: "${DATABASE}", table: revised, key: [key, window_start]}
  - {id: to_revised, type: file-sink, input: doubled, path: revisions}
`

func TestPostgresIsExactThroughFaults(t *testing.T) {
	db, seed := newPostgres(t), uint64(*firstSeed)
	w := newWorkload(t, seed, slowRows).with("DATABASE=" + db.url.String())
	w.write("job.yaml", w.read("job.yaml")+postgresSinks)
	c := startCluster(w, faultWorkers, "--failure-timeout", "2s")
	o := &ordeal{cluster: c, id: c.submitSlowly(), random: random.New(random.NewPCG(seed, 2))}
	for _, next := range o.random.Perm(len(faults)) {
		o.untilCheckpoints(o.id, 1)
		before := o.untilProcessing(o.id, 0)
		faults[next].inject(o, before)
		o.replenish(faultWorkers)
		o.untilProcessing(o.id, before.Attempt)
	}
	o.run(0, "rescale", o.id, "2")
	o.untilCheckpoints(o.id, 2)
	o.finishQuickly(o.id)

	sameRows(t, "pairs", db.lines("TABLE pairs"), w.published("want/pairs"))
	sameRows(t, "sliding", db.lines("TABLE sliding"), w.published("want/sliding"))
	sameRows(t, "revised", db.lines("TABLE revised"), standingRevisions(t, w.published("revisions")))
}

// standingRevisions keeps each window's highest revision, unless that retracts it.
func standingRevisions(t *testing.T, lines []string) (standing []string) {
	type window struct {
		Key   string
		Start string `json:"window_start"`
		End   string `json:"window_end"`
	}
	highest, last := map[window]int{}, map[window]string{}
	for _, line := range lines {
		var row struct {
			window
			Revision int
		}
		if must(t, json.Unmarshal([]byte(line), &row)); row.Revision >= highest[row.window] {
			highest[row.window], last[row.window] = row.Revision, line
		}
	}
	for _, line := range last {
		if !strings.Contains(line, `"retracted"`) {
			standing = append(standing, line)
		}
	}
	if len(standing) == 0 || len(standing) == len(last) {
		t.Errorf("%d of %d windows stand, so this tests nothing", len(standing), len(last))
	}
	return standing
}

const numbersToPostgres = `
checkpoint: {interval: 50ms}
operators:
  - {id: numbers, type: file-source, paths: [in.csv], rate: "${RATE:-1e9}", schema: {n: int}}
  - {id: stored, type: postgres-sink, input: numbers, url: "${DATABASE}", table: numbers}
`

func numbersWorkspace(t *testing.T, address *url.URL, count int) *workspace {
	w, text := newWorkspace(t).with("DATABASE="+address.String()), []byte("n\n")
	for n := range count {
		text = fmt.Appendln(text, n)
	}
	w.write("in.csv", string(text))
	w.write("job.yaml", numbersToPostgres)
	return w
}

func (db *postgres) holdsNumbers(want string) {
	db.t.Helper()
	sameRows(db.t, "the counts of rows and of different ones", db.query("SELECT count(*) || ' ' || count(DISTINCT n) FROM numbers"), []string{want})
}

func TestASecondRunIntoPostgresNeedsOverwrite(t *testing.T) {
	db := newPostgres(t)
	w := numbersWorkspace(t, db.url, 100).with("PGOPTIONS=-c default_transaction_read_only=on")
	w.run(0, "run", "job.yaml", "--parallelism", "4")
	db.query("INSERT INTO numbers VALUES (-1)")
	contains(t, w.run(2, "run", "job.yaml").stderr.String(), "job.yaml:5", "100 rows", "--overwrite")
	w.run(0, "run", "job.yaml", "--overwrite")
	db.holdsNumbers("101 101")
}

func TestAJobWaitsForPostgres(t *testing.T) {
	db, link := newPostgres(t), startProxy(t)
	link.aimAt(db.url.Host)
	indirect := *db.url
	indirect.Host = fmt.Sprint("127.0.0.1:", link.port())
	c := startCluster(numbersWorkspace(t, &indirect, 400).with("RATE=200"), 1)
	id := c.submit("job.yaml")
	c.untilCheckpoints(id, 2)

	link.aimAt("")
	link.cut()
	eventually(t, "a warning", func() bool {
		return strings.Contains(c.run(0, "status", id).stdout.String(), "stored: waiting for PostgreSQL at "+indirect.Host)
	})
	link.aimAt(db.url.Host)
	if status := c.untilState(id, "finished"); status.Attempt != 1 {
		t.Errorf("the job restarted: %v", status.Restarts)
	}
	if shown := c.run(0, "status", id).stdout.String(); strings.Contains(shown, "waiting") {
		t.Errorf("the warning stayed:\n%s", shown)
	}
	db.holdsNumbers("400 400")
}
