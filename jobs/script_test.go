package jobs_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/runtime/graph"
)

const countRows = `
CREATE TABLE t (ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'stdin-source', 'format' = 'csv');
SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_start, window_end;`

func script(text string) jobs.Definition {
	return jobs.Definition{Text: []byte(text), File: "q.sql", Dir: "/jobs"}
}

func compiled(t *testing.T, d jobs.Definition) *graph.Graph {
	t.Helper()
	g, err := jobs.Compile(d, builtin.Registry())
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestSQLIsToldByItsNameOrItsFirstWord(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"a.SQL", "operators: []", true}, {"a.yaml", "SELECT 1", false}, {"a.flink", "select 'a: b'", true},
		{"", "-- name: x\n/* operators: */ (SELECT 1)", true}, {"", "\uFEFFSET 'a' = 'b';", true},
		{"", "---\nname: select", false}, {"", "# create\noperators: []", false}, {"", `{"operators": []}`, false}, {"", "set: {a: 1}", false}, {"", "", false},
	} {
		if got := (jobs.Definition{File: c.file, Text: []byte(c.text)}).IsScript(); got != c.want {
			t.Errorf("%q in the file %q: got %v", c.text, c.file, got)
		}
	}
}

func TestSettingsMeanWhatTheyDoInFlink(t *testing.T) {
	g := compiled(t, script(`SET 'pipeline.name' = 'named'; SET parallelism.default = 2; SET 'table.exec.resource.default-parallelism' = '3';
		SET 'execution.checkpointing.interval' = '1min'; SET 'state.checkpoints.dir' = 'file:///saved'; SET 'state.checkpoints.num-retained' = '5';
		SET 'table.exec.source.idle-timeout' = '2 s'; SET 'execution.runtime-mode' = 'Streaming'; SET 'table.local-time-zone' = 'default';
		SET 'table.exec.mini-batch.enabled' = 'true'; SET 'state.backend' = 'rocksdb'; SET 'state.backend.rocksdb.anything' = 'x';
		SET 'taskmanager.memory.process.size' = '4g'; SET 'sql-client.execution.result-mode' = 'tableau';`+countRows+`SET 'pipeline.name' = 'too late'`))
	want := graph.Checkpointing{Interval: time.Minute, Path: "/saved", Keep: 5}
	if timed := g.Nodes[1]; g.Name != "named" || g.Checkpoint != want || timed.Parallelism != 3 || timed.Plan.Assigner.IdleAfter != 2*time.Second {
		t.Errorf("got %+v, with %+v", g, timed)
	}
	g = compiled(t, script(`SET 'pipeline.name' = 'gone'; RESET; SET 'parallelism.default' = '2'; SET 'table.exec.resource.default-parallelism' = '-1';
		SET 'execution.checkpointing.dir' = 's3a://bucket/saved'; SET 'execution.checkpointing.num-retained' = '9'; RESET 'state.checkpoints.num-retained';`+countRows))
	if g.Name != "q" || g.Nodes[1].Parallelism != 2 || g.Checkpoint.Path != "s3://bucket/saved" || g.Checkpoint.Keep != 2 {
		t.Errorf("got %+v", g)
	}
}

func TestFaultsOfAScript(t *testing.T) {
	const files = " (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = "
	for text, want := range map[string]string{
		"SET 'table.exec.state.tll' = '1h'":                                            "1:5: there is no setting 'table.exec.state.tll'; did you mean 'table.exec.state.ttl'?",
		"RESET 'paralelism.default'":                                                   "1:7: there is no setting 'paralelism.default'; did you mean 'parallelism.default'?",
		"SET 'table.exec.state.ttl' = 'long'":                                          `1:30: "long" is not a length of time`,
		"SET 'table.exec.mini-batch.enabled' = 'ture'":                                 `1:39: "ture" is neither true nor false`,
		"SET 'table.exec.sink.not-null-enforcer' = 'dorp'":                             `did you mean "drop"?`,
		"SET 'parallelism.default' = '0'":                                              "1:29: a parallelism of 0 is out of range",
		"SET 'table.local-time-zone' = 'Mars/Olympus'":                                 `1:31: "Mars/Olympus" is not a time zone`,
		"SET 'state.checkpoints.dir' = 'hdfs:///saved'":                                "the file system hdfs:// is not supported",
		"SET 'execution.runtime-mode' = 'batch'":                                       "'execution.runtime-mode' = 'batch' is not supported",
		"SET 'table.sql-dialect' = 'hive'":                                             "is not supported",
		"SET 'table.exec.emit.late-fire.enabled' = 'true'":                             "is not supported",
		"SET 'table.exec.legacy-cast-behaviour' = 'ENABLED'":                           "TRY_CAST",
		"SET 'execution.savepoint.path' = '/saved'":                                    "with --from",
		"SET 's3.secret-key' = 'hunter2'; SET 'x' = 'y'":                               "SET 's3.secret-key' = *********;",
		"CREATE TABLE a" + files + "'out'); INSERT INTO a VALUES (1); SELECT * FROM a": "define those rows with CREATE VIEW",
		"CREATE TABLE a" + files + "'./out/'); CREATE TABLE b" + files + "'out/part'); INSERT INTO a VALUES (1); SELECT * FROM b": "reads b from files that it writes to a",
	} {
		if _, err := jobs.Compile(script(text), builtin.Registry()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", text, err, want)
		}
	}
}

func TestABareSetShowsNoSecret(t *testing.T) {
	d := script("SET 's3.secret-key' = 'abc'; SET 'fs.x.url' = 'https://me:hunter2@localhost'; SET 'pipeline.name' = '${MY_TOKEN}'; SET 'parallelism.default' = '2'; SET;")
	d.Env = map[string]string{"MY_TOKEN": "opensesame"}
	if got, want := strings.Join(strings.Fields(compiled(t, d).Answers), " "), "key value fs.x.url https://me:***@localhost parallelism.default 2 pipeline.name *** s3.secret-key ***"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAPlanIsOnlyThatOfItsOwnScriptAndVariables(t *testing.T) {
	d := script("SET 'state.checkpoints.dir' = '${DIR}';" + countRows)
	d.Env = map[string]string{"DIR": "saved"}
	d.Plan = compiled(t, d).Plan
	moved, edited, varied := d, d, d
	moved.Dir, moved.Parallelism = "/moved", 4
	if g := compiled(t, moved); !bytes.Equal(g.Plan, d.Plan) || g.Checkpoint.Path != "/moved/saved" || g.Nodes[1].Parallelism != 4 {
		t.Errorf("in another folder, got %+v", g)
	}
	edited.Text, varied.Env = append(bytes.Clone(d.Text), ' '), map[string]string{"DIR": "other"}
	if bytes.Equal(compiled(t, edited).Plan, d.Plan) || compiled(t, varied).Checkpoint.Path != "/jobs/other" {
		t.Error("another script's plan ran")
	}
}
