package e2e

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark"
)

func TestTheGoClient(t *testing.T) {
	c, ctx := startCluster(newWorkspace(t), 2), t.Context()
	client, err := tidemark.NewClient(tidemark.ClientOptions{Address: c.address})
	must(t, err)
	c.write("in.csv", "ts\n1\n2\n7\n")
	build := func(rate float64) *tidemark.Job {
		job := tidemark.NewJob("built")
		job.Add("in", "file-source").Set("paths", c.path("in.csv")).Set("rate", rate).Set("schema", tidemark.Set("ts", "timestamp(unix_s)")).
			Then("timed", "watermark").Set("time", "ts").
			Then("counts", "window").Set("tumbling", time.Minute).Set("aggregate", tidemark.Set("n", "count()")).
			Then("out", "file-sink").Set("path", c.path("out"))
		return job
	}
	becomes := func(state string) func(tidemark.Status, error) {
		return func(status tidemark.Status, err error) {
			t.Helper()
			if err != nil || status.State != state {
				t.Fatalf("wanted a job that is %s, got %+v, %v", state, status, err)
			}
		}
	}
	started, err := client.Submit(ctx, build(0.001), tidemark.JobOptions{Parallelism: 2})
	must(t, err)
	c.untilState(started.ID, "running")
	becomes("running")(client.Rescale(ctx, "built", 3))
	becomes("suspended")(client.Suspend(ctx, "built"))
	becomes("running")(client.Resume(ctx, "built"))
	savepoint, err := client.Savepoint(ctx, "built", "")
	must(t, err)
	becomes("cancelled")(client.Cancel(ctx, "built"))
	if _, err := client.Wait(ctx, "built"); err == nil {
		t.Error("a cancelled job passed for one that finished")
	}

	resumed, err := client.Submit(ctx, build(1e6), tidemark.JobOptions{From: savepoint})
	must(t, err)
	becomes("finished")(client.Wait(ctx, resumed.ID))
	sameRows(t, "out", c.published("out"), []string{`{"window_start":"1970-01-01T00:00:00Z","window_end":"1970-01-01T00:01:00Z","n":3}` + "\n"})

	_, err = client.Submit(ctx, build(-1), tidemark.JobOptions{})
	if err == nil {
		t.Fatal("a negative rate was accepted")
	}
	contains(t, err.Error(), "built:6:11")
}
