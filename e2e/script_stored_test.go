package e2e

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/jobs/sql/stored"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

var storeScript = flag.String("store-script", "", "the `folder` in testdata/scripts whose state TestStoreAScript writes, until it has been released")

// TestStoreAScript stops a folder's job.sql once it has read before.csv, and keeps its state and output so far there.
func TestStoreAScript(t *testing.T) {
	if *storeScript == "" {
		return
	}
	folder := filepath.Join("testdata/scripts", *storeScript)
	for _, part := range []string{"state", "out"} {
		must(t, os.RemoveAll(filepath.Join(folder, part)))
	}
	w := copyOf(t, folder)
	before := w.read("before.csv")
	w.feed(before, "out/echo", strings.Count(before, "\n")-1, "job.sql", "--state", "state").interrupt()
	for _, part := range []string{"state", "out"} {
		must(t, os.CopyFS(filepath.Join(folder, part), os.DirFS(w.path(part))))
	}
}

// Each folder in testdata/scripts is a script that a release stopped in mid-stream. Users have such state, so these files must never change.
func TestAStoredScriptOfEveryFormatStillRuns(t *testing.T) {
	formats, err := os.ReadDir("testdata/scripts")
	must(t, err)
	for _, format := range formats {
		for name, start := range map[string][]string{
			"as state":       {"--state", "state"},
			"as a savepoint": {"--from", "state", "--parallelism", "3"},
		} {
			t.Run(format.Name()+" "+name, func(t *testing.T) {
				t.Parallel()
				w := copyOf(t, filepath.Join("testdata/scripts", format.Name()))
				if openPlan(t, w.read("job.sql"), latestCheckpoint(t, w.path("state"))) == nil {
					t.Fatal("the stored plan is not taken for the script's")
				}
				_, rest, _ := strings.Cut(w.read("after.csv"), "\n")
				w.with("OUT=want").finish(w.read("before.csv")+rest, "job.sql")
				contains(t, w.finish(w.read("after.csv"), append([]string{"job.sql"}, start...)...).stderr.String(), "resumes from")
				w.sameOutput("out", "want")
			})
		}
	}
}

func latestCheckpoint(t *testing.T, jobDir string) checkpoint.Snapshot {
	store, err := storage.Open(jobDir)
	must(t, err)
	record, err := checkpoint.ReadRecord(t.Context(), store)
	must(t, err)
	snapshot, err := checkpoint.OpenNumber(t.Context(), store, record.GetCheckpoint())
	must(t, err)
	return snapshot
}

func openPlan(t *testing.T, script string, snapshot checkpoint.Snapshot) *pb.ScriptPlan {
	plan, err := stored.KeyOf([]rune(script), nil).Open(snapshot.Manifest.GetPlan())
	must(t, err)
	return plan
}

// replan changes some text in the plan of a job's latest checkpoint, as if another release had made it.
func (w *workspace) replan(jobDir, from, to string) {
	t := w.t.(*testing.T)
	snapshot := latestCheckpoint(t, w.path(jobDir))
	plan := openPlan(t, w.read("job.sql"), snapshot)
	for values := []*pb.PlanValue{plan.GetJob()}; len(values) > 0; values = append(values[1:], values[0].GetItems()...) {
		values[0].Text = bytes.ReplaceAll(values[0].GetText(), []byte(from), []byte(to))
	}
	var err error
	snapshot.Manifest.Plan, err = stored.KeyOf([]rune(w.read("job.sql")), nil).Seal(plan)
	must(t, err)
	must(t, snapshot.Complete(t.Context(), checkpoint.Snapshot{}, 1))
}

func TestAnUnchangedScriptRunsItsStoredPlan(t *testing.T) {
	t.Parallel()
	const password = "hunter2hunter2"
	w := newWorkspace(t)
	script := `SET 'execution.checkpointing.interval' = '20 ms'; SET 's3.secret-key' = '` + password + `';
CREATE TABLE words (word STRING) WITH ('connector' = 'file-source', 'paths' = 'data/in', 'format' = 'csv', 'header' = 'false', 'follow' = 'true');
CREATE TABLE tagged WITH ('connector' = 'filesystem', 'path' = 'data/out', 'format' = 'csv') AS
SELECT word || '-planned' AS tag FROM words WHERE word <> '` + password + `';`
	w.write("job.sql", script)
	var want []string
	add := func(word, tag string) {
		t.Helper()
		want = append(want, word+"-"+tag+"\n")
		w.write("data/in/"+word, word+"\n")
		eventually(t, word, func() bool { return len(w.published("data/out")) >= len(want) })
		sameRows(t, "out", w.published("data/out"), want)
	}
	must(t, os.MkdirAll(w.path("data/in"), 0o777))
	p := w.start("run", "job.sql", "--state", "data/state")
	add("first", "planned")
	p.kill()
	for name, content := range w.contents() {
		if name != "job.sql" && strings.Contains(content, password) {
			t.Errorf("the password is in %s", name)
		}
	}
	w.replan("data/state", "-planned", "-stored")
	contains(t, w.run(0, "validate", "job.sql", "--from", "data/state").stdout.String(), "words: kept\n")
	p = w.start("run", "job.sql", "--state", "data/state", "--nodes", "2")
	add("second", "stored")
	p.kill()

	// A cluster keeps it in its log, through a rescale and a restart.
	flags := []string{"--nodes", "1", "--state", "cluster", "--allow-path", "data"}
	w.replan("data/state", "data/out", "elsewhere")
	up, c := clusterUp(w, flags...)
	contains(t, c.run(2, "submit", "job.sql", "--from", "data/state").stderr.String(), "outside the paths that this node allows")
	w.replan("data/state", "elsewhere", "data/out")
	id := c.submit("job.sql", "--from", "data/state")
	c.run(0, "rescale", id, "3")
	add("third", "stored")
	up.kill()
	_, c = clusterUp(w, flags...)
	add("fourth", "stored")
	if width := len(c.status(id).Operators[1].Instances); width != 3 {
		t.Errorf("the job has a parallelism of %d", width)
	}
	c.run(0, "suspend", id)
	c.run(0, "savepoint", id, "data/saved")
	again := c.submit("job.sql", "--from", "data/saved")
	add("fifth", "stored")
	c.run(0, "suspend", again)
	c.run(0, "savepoint", again, "data/later")

	w.write("job.sql", script+" -- edited")
	c.submit("job.sql", "--from", "data/later")
	add("sixth", "planned")
}
