package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestEveryNodeShowsHealthAndMetrics(t *testing.T) {
	t.Parallel()
	c, v := startCluster(copyOf(t, "../examples/watermarks"), 0), visitor{t: t}
	c.flags = []string{"--pprof"}
	c.replenish(1)
	coordinator, worker := "http://"+c.address, c.workers[0].await(&c.workers[0].stderr, `url=(\S+)/metrics`)
	c.untilState(c.submit("job.yaml"), "finished")
	c.write("endless.yaml", endlessJob+"checkpoint: 50ms\n")
	id := c.submit("endless.yaml")
	c.until(id, "a checkpoint after a result", func(s jobStatus) bool { return s.Written > 0 && s.Checkpoint.Number > 0 })

	timed, job := fmt.Sprintf(`\{job_id="%s",operator="timed"\}`, id), fmt.Sprintf(`\{job_id="%s",job_name="endless"\}`, id)
	for site, patterns := range map[string][]string{
		worker: {
			"operator_rows_in_total" + timed + " [1-9]", "operator_rows_late_total" + timed + " 0", "operator_instances" + timed + " 3",
			"operator_blocked_instances" + timed, "operator_watermark_seconds" + timed + " [1-9]", "operator_watermark_lag_seconds" + timed,
		},
		coordinator: {
			`jobs\{state="running"\} 1`, `jobs\{state="failed"\} 0`, `nodes\{state="alive"\} 2`, "coordinator_leader 1", `job_rows_late_total\{.*"watermarks"\} 1`,
			"job_checkpoints_total" + job + " [1-9]", "job_checkpoint_timestamp_seconds" + job + " [1-9]", "job_restarts_total" + job + " 0",
			"job_checkpoint_new_bytes" + job + " [1-9]",
		},
	} {
		v.expect(http.StatusOK, site+"/healthz", "")
		v.expect(http.StatusOK, site+"/readyz", "")
		for _, pattern := range patterns {
			wanted := regexp.MustCompile("\ntidemark_" + pattern)
			eventually(t, pattern, func() bool { return wanted.MatchString(v.expect(http.StatusOK, site+"/metrics", "")) })
		}
		contains(t, v.expect(http.StatusOK, site+"/metrics", ""), "\ngo_goroutines ", "\ntidemark_node_ready 1")
	}
	contains(t, v.expect(http.StatusOK, worker+"/debug/pprof/goroutine?debug=1", ""), "goroutine profile")
	v.expect(http.StatusNotFound, coordinator+"/debug/pprof/goroutine", "")
	v.expect(http.StatusNotFound, worker+listJobs, "{}")
}

func TestACoordinatorWithNoQuorumIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	node := newWorkspace(t).with("TIDEMARK_COORDINATORS=3", "TIDEMARK_CHECKPOINTS=shared", "TIDEMARK_ADDRESS=127.0.0.1:0", "TIDEMARK_GOSSIP_PORT=0",
		"TIDEMARK_LOG_FORMAT=json", "TIDEMARK_NAME=overridden").start("node", "--name", "first")
	site, v := node.await(&node.stderr, `"dashboard":"(\S+?)/"`), visitor{t: t}
	v.expect(http.StatusOK, site+"/healthz", "")
	contains(t, v.expect(http.StatusServiceUnavailable, site+"/readyz", ""), "not ready: ")
	node.kill()
	for line := range strings.Lines(node.stderr.String()) {
		var entry struct{ Time, Level, Msg, On string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.On != "first" || entry.Msg == "" {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestVariablesDoNotReachTheNodesOfARun(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/watermarks")
	p := w.with("TIDEMARK_NODES=2", "TIDEMARK_TRACE=true", "TIDEMARK_COORDINATOR=true", "TIDEMARK_SECRET_FILE=absent", "TIDEMARK_ALLOW_PATH=elsewhere").run(0, "run", "job.yaml")
	contains(t, p.stdout.String(), `"n":5`)
	contains(t, p.stderr.String(), "watermark")
	contains(t, w.with("TIDEMARK_NODES=many").run(2, "run", "job.yaml").stderr.String(), "TIDEMARK_NODES", `"many"`)
}

func TestShellCompletion(t *testing.T) {
	t.Parallel()
	c := startCluster(copyOf(t, "../examples/watermarks"), 0)
	id := c.submit("job.yaml")
	for line, offered := range map[string]string{
		"run ": "yaml\nyml\njson\nsql\n:8", "submit ": "yaml\n", "status wat": id + "\t", "cancel ": id, "coordinators remove ": "boss\tleader",
		"node --log-format ": "text\njson\n:4", "cluster up --state ": ":16", "operators win": "window",
	} {
		contains(t, c.run(0, append([]string{"__complete"}, strings.Split(line, " ")...)...).stdout.String(), offered)
	}
}
