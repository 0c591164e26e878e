package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func copyJob(from, to string) string {
	return fmt.Sprintf(`
operators:
  - {id: rows, type: file-source, paths: [%q], format: csv, header: false, schema: {line: string}}
  - {id: results, type: file-sink, input: rows, path: %q}
`, from, to)
}

func TestJobsStayWithinAllowedPaths(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("data/in.csv", "open\n")
	w.write("data-too/in.csv", "closed\n")
	w.run(0, "secret", "data/secret")
	must(t, os.Link(w.path("data/secret"), w.path("data/alias.csv")))
	for link, target := range map[string]string{"data/file.csv": "../data-too/in.csv", "data/folder": w.path("data-too"), "data/dangling": "../data-too/new"} {
		must(t, os.Symlink(target, w.path(link)))
	}
	_, c := clusterUp(w.with("TIDEMARK_SECRET_FILE=data/secret", "TIDEMARK_ALLOW_PATH=data,s3://bucket/open"), "--nodes", "2", "--state", "data/state")
	const outside, private = "outside the paths that this node allows", "keeps to itself"
	for job, says := range map[string]string{
		copyJob("data-too/in.csv", "data/out"):                                     outside,
		copyJob("data/../data-too/*.csv", "data/out"):                              outside,
		copyJob("data/file.csv", "data/out"):                                       outside,
		copyJob("data/folder/in.csv", "data/out"):                                  outside,
		copyJob("data/secret", "data/out"):                                         "the cluster's secret",
		copyJob("data/alias.csv", "data/out"):                                      "the cluster's secret",
		copyJob("data/state/coordinator/log.db", "data/out"):                       private,
		copyJob("data/in.csv", "data/state/out"):                                   private,
		copyJob("data/in.csv", "data-too/out"):                                     outside,
		copyJob("data/in.csv", "data/folder/out"):                                  outside,
		copyJob("data/in.csv", "data/dangling"):                                    outside,
		copyJob("data/in.csv", "data/out") + "checkpoint: {path: data/folder/new}": outside,
	} {
		c.write("job.yaml", job)
		contains(t, c.run(2, "submit", "job.yaml", "--overwrite").stderr.String(), "job.yaml:", says)
	}
	c.write("job.yaml", fmt.Sprintf("operators: [{id: a, type: http-source, address: %d, spool: data/folder/spool, schema: {n: int}}, {id: b, type: discard-sink, input: a}]", freePort()))
	contains(t, c.run(1, "submit", "job.yaml", "--wait").stderr.String(), outside)

	c.write("job.yaml", "name: kept"+copyJob("data/in.csv", "data/out"))
	c.run(0, "submit", "job.yaml", "--wait")
	sameRows(t, "out", c.published("data/out"), []string{`{"line":"open"}` + "\n"})
	contains(t, c.run(2, "savepoint", "kept", "data/folder/saved").stderr.String(), outside)
	contains(t, c.run(2, "submit", "job.yaml", "--from", "data-too").stderr.String(), outside)
	for _, location := range []string{"data/saved", ""} {
		c.run(0, "submit", "job.yaml", "--wait", "--overwrite", "--from", strings.TrimSpace(c.run(0, "savepoint", "kept", location).stdout.String()))
	}
	if found := c.glob("data-too/*"); len(found) != 1 {
		t.Errorf("jobs have left %v", found)
	}
}

func TestAWorkerKeepsToItsOwnAllowedPaths(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 0)
	c.flags = []string{"--allow-path", "data"}
	c.replenish(1)
	c.write("data/in.csv", "open\n")
	c.write("in.csv", "closed\n")
	c.write("job.yaml", copyJob("in.csv", "data/out"))
	contains(t, c.run(2, "submit", "job.yaml").stderr.String(), "worker-1", "--allow-path")
	for _, job := range []string{copyJob("data/in.csv", "out"), copyJob("data/in.csv", "data/out") + "checkpoint: {path: saved}"} {
		c.write("job.yaml", job)
		contains(t, c.run(1, "submit", "job.yaml", "--wait").stderr.String(), "--allow-path")
	}
	if rows := append(c.published("out"), c.published("data/out")...); len(rows) > 0 {
		t.Errorf("%q was published", rows)
	}
}

func TestVariablesAreTheSubmittersAndPasswordsStayHidden(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	c := startCluster(w.with("WORD=from-the-node"), 1)
	submitter := w.with("TIDEMARK_ADDRESS=" + c.address)
	w.write("in.csv", "n\n1\n")
	const source = "operators:\n  - {id: a, type: file-source, paths: [in.csv], schema: {n: int}}\n"
	job := source + `  - {id: b, type: map, input: a, set: {word: '"${WORD:-unset}"'}}` + "\n  - {id: c, type: stdout-sink, input: b}\n"
	w.write("job.yaml", job)
	contains(t, submitter.run(0, "submit", "job.yaml", "--wait").stdout.String(), `"word":"unset"`)
	contains(t, submitter.with("WORD=mine").run(0, "submit", "job.yaml", "--wait").stdout.String(), `"word":"mine"`)
	_, answer := c.post("Submit", fmt.Sprintf(`{"definition": {"text": %q}}`, strings.Replace(job, ":-unset", "", 1)))
	contains(t, answer, "WORD is not set")
	w.write("job.yaml", copyJob("/proc/self/environ", "out"))
	contains(t, submitter.run(2, "submit", "job.yaml").stderr.String(), "/proc")

	// The node's own API stands in for a server that refuses.
	const password = "hunter2hunter2"
	submitter = submitter.with("DB=postgres://me:"+password+"@"+c.address+"/db", "HOOK=http://me:"+password+"@"+c.address+"/healthz/x?token="+password, "API_TOKEN="+password)
	var shown strings.Builder
	for _, sink := range []string{
		`type: http-sink, url: "${HOOK}"`, `type: http-sink, url: "${DB}"`, `type: "${API_TOKEN}"`,
		`type: postgres-sink, url: "${HOOK}", table: t`, `type: file-sink, path: out, format: "${DB}"`, `type: kafka-sink, topic: t, brokers: ["${DB}"], format: x`,
	} {
		w.write("job.yaml", source+"  - {id: b, input: a, "+sink+"}\n")
		p := submitter.start("submit", "job.yaml", "--wait")
		if p.exitStatus() == 0 {
			t.Errorf("%s did not fail", sink)
		}
		shown.WriteString(p.stderr.String())
	}
	shown.WriteString(c.run(0, "jobs", "--json").stdout.String() + c.run(0, "status", "job", "--json").stdout.String() + c.coordinator.stderr.String() + c.workers[0].stderr.String())
	if contains(t, shown.String(), "job failed", "***"); strings.Contains(shown.String(), password) {
		t.Errorf("the password shows in:\n%s", &shown)
	}
}
