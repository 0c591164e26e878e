package e2e

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func TestCheckpointsInS3(t *testing.T) {
	b := s3test.New(t)
	bucket := b.Name
	keyless, keys := newWorkload(t, 6, slowRows), s3test.Environment("http://"+b.Server)
	w := keyless.with(keys...)
	refused := keyless.with("AWS_SECRET_ACCESS_KEY=wrong").with(keys...).run(1, "run", "job.yaml", "--state", "refused", "--checkpoints", "s3://"+bucket)
	contains(t, refused.stderr.String(), "s3://"+bucket, "AWS_SECRET_ACCESS_KEY")
	contains(t, w.run(1, "run", "job.yaml", "--state", "refused", "--checkpoints", "s3://absent/x").stderr.String(), "s3://absent/x", "bucket")

	c := startCluster(w, 3, "--checkpoints", "s3://"+bucket+"/jobs")
	id := c.submitSlowly()
	before := c.untilCheckpoints(id, 3)
	c.workers[0].kill()
	c.untilProcessing(id, before.Attempt)
	contains(t, c.untilCheckpoints(id, 3).Checkpoint.Location, "s3://"+bucket+"/jobs/"+id)
	if local := c.glob(".tidemark/jobs/*/checkpoint-*"); len(local) > 0 {
		t.Errorf("checkpoints went to %v", local)
	}
	contains(t, c.run(0, "validate", "job.yaml", "--from", "s3://"+bucket+"/jobs/"+id).stdout.String(), "tumbling: kept\n")
	c.run(0, "suspend", id)
	stored := b.Keys("")
	if len(stored) == 0 {
		t.Fatal("the bucket is empty")
	}
	for _, object := range stored {
		if strings.Contains(object, "checkpoint-00000001/") {
			t.Errorf("%s was not pruned", object)
		}
	}
	savepoint := "s3://" + bucket + "/saved"
	c.run(0, "savepoint", id, savepoint)
	c.with("INTERVAL=1s").run(0, "submit", "job.yaml", "--wait", "--from", savepoint)
	c.sameOutput("out", "want")
}
