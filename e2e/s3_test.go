package e2e

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The keys that .ci/s3-server gives its server.
const s3Key, s3Secret = "tidemark", "tidemark-test"

func TestCheckpointsInS3(t *testing.T) {
	endpoint := os.Getenv("TIDEMARK_TEST_S3")
	if endpoint == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_S3 names no server")
	} else if endpoint == "" {
		t.Skip("TIDEMARK_TEST_S3 names no server; .ci/run starts one")
	}
	client, err := minio.New(endpoint, &minio.Options{Creds: credentials.NewStaticV4(s3Key, s3Secret, "")})
	must(t, err)
	bucket := strings.ToLower(rand.Text())
	must(t, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))

	keyless := newWorkload(t, 6, slowRows).with("AWS_ENDPOINT_URL=http://"+endpoint, "AWS_ACCESS_KEY_ID="+s3Key)
	w := keyless.with("AWS_SECRET_ACCESS_KEY=" + s3Secret)
	refused := keyless.with("AWS_SECRET_ACCESS_KEY=wrong").run(1, "run", "job.yaml", "--state", "refused", "--checkpoints", "s3://"+bucket)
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
	c.run(0, "suspend", id)
	for object := range c.objects(client, bucket) {
		if strings.Contains(object, "checkpoint-00000001/") {
			t.Errorf("%s was not pruned", object)
		}
	}
	savepoint := "s3://" + bucket + "/saved"
	c.run(0, "savepoint", id, savepoint)
	c.with("INTERVAL=1s").run(0, "submit", "job.yaml", "--wait", "--from", savepoint)
	c.sameOutput("out", "want")
}

func (c *cluster) objects(client *minio.Client, bucket string) map[string]bool {
	keys := map[string]bool{}
	for object := range client.ListObjectsIter(c.t.Context(), bucket, minio.ListObjectsOptions{Recursive: true}) {
		must(c.t, object.Err)
		keys[object.Key] = true
	}
	if len(keys) == 0 {
		c.t.Fatal("the bucket is empty")
	}
	return keys
}
