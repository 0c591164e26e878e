package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// bucket is one test's own. Its workspace reaches the server through the proxy.
type bucket struct {
	*workspace
	name, server string
	client       *minio.Client
	proxy        *proxy
}

func newBucket(t *testing.T) *bucket {
	b := &bucket{name: strings.ToLower(rand.Text()), server: os.Getenv("TIDEMARK_TEST_S3")}
	if b.server == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_S3 names no server")
	} else if b.server == "" {
		t.Skip("TIDEMARK_TEST_S3 names no server; .ci/run starts one")
	}
	var err error
	b.client, err = minio.New(b.server, &minio.Options{Creds: credentials.NewStaticV4(s3Key, s3Secret, "")})
	must(t, err)
	must(t, b.client.MakeBucket(t.Context(), b.name, minio.MakeBucketOptions{}))
	// SeaweedFS gives each bucket several of its few volumes.
	t.Cleanup(func() {
		for info := range b.client.ListObjectsIter(context.Background(), b.name, minio.ListObjectsOptions{Recursive: true}) {
			must(t, cmp.Or(info.Err, b.client.RemoveObject(context.Background(), b.name, info.Key, minio.RemoveObjectOptions{})))
		}
		must(t, b.client.RemoveBucket(context.Background(), b.name))
	})
	b.proxy = startProxy(t)
	b.proxy.aimAt(b.server)
	b.workspace = newWorkspace(t).with(
		fmt.Sprint("AWS_ENDPOINT_URL=http://127.0.0.1:", b.proxy.port()), "AWS_ACCESS_KEY_ID="+s3Key, "AWS_SECRET_ACCESS_KEY="+s3Secret, "B=s3://"+b.name)
	return b
}

func (b *bucket) put(key, text string) {
	_, err := b.client.PutObject(b.t.Context(), b.name, key, strings.NewReader(text), int64(len(text)), minio.PutObjectOptions{})
	must(b.t, err)
}

// rows returns the lines of the final objects under out, and the number of hidden ones.
func (b *bucket) rows() (lines []string, hidden int) {
	for info := range b.client.ListObjectsIter(b.t.Context(), b.name, minio.ListObjectsOptions{Prefix: "out/", Recursive: true}) {
		if must(b.t, info.Err); strings.HasPrefix(path.Base(info.Key), ".") {
			hidden++
			continue
		}
		object, err := b.client.GetObject(b.t.Context(), b.name, info.Key, minio.GetObjectOptions{})
		must(b.t, err)
		text, err := io.ReadAll(object)
		must(b.t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	return lines, hidden
}

func (b *bucket) untilRows(p *process, count int) (lines []string) {
	b.t.Helper()
	eventually(b.t, fmt.Sprint(count, " rows"), func() bool {
		lines, _ = b.rows()
		return p.hasExited() || len(lines) >= count
	})
	return lines
}

// down makes the proxy drop every connection. Nothing can listen on port 0.
func (b *bucket) down() {
	b.proxy.aimAt("127.0.0.1:0")
	b.proxy.cut()
}

func TestS3PathsAndFormats(t *testing.T) {
	b := newBucket(t)
	b.put("in/a.jsonl", numberedText(0, 10))
	b.put("in/deep/b c.jsonl.gz", gzipped(t, numberedText(10, 20)))
	b.put("in/deep/empty.jsonl", "")
	b.put("in/.hidden.jsonl", "not a row")
	b.put("inner/big.jsonl", numberedText(20, 80000))
	printed := func(source string) []string {
		b.write("job.yaml", copyingJob(source, "type: stdout-sink"))
		return slices.Collect(strings.Lines(b.run(0, "run", "job.yaml").stdout.String()))
	}
	for pattern, want := range map[string][]string{
		"in": numbered(0, 20), "in/": numbered(0, 20), "in/a.jsonl": numbered(0, 10), "in/*.jsonl": numbered(0, 10),
		"in/**/*.gz": numbered(10, 20), "in/d*": numbered(10, 20), "": numbered(0, 80000),
	} {
		sameRows(t, pattern, printed(fmt.Sprintf(`paths: "${B}/%s", format: json`, pattern)), want)
	}
	b.write("job.yaml", copyingJob(`paths: "${B}/i", format: json`, "type: stdout-sink"))
	contains(t, b.run(2, "run", "job.yaml").stderr.String(), "no object matches")

	b.write("store.yaml", copyingJob(`paths: "${B}/in*", format: json`, `type: file-sink, path: "${B}/out", format: parquet`))
	b.run(0, "run", "store.yaml")
	contains(t, b.run(2, "run", "store.yaml").stderr.String(), "s3://"+b.name+"/out", "--overwrite")
	b.run(0, "run", "store.yaml", "--overwrite")
	sameRows(t, "Parquet", printed(`paths: "${B}/out/*.parquet"`), numbered(0, 80000))
}

func TestS3ToS3ThroughKills(t *testing.T) {
	b := newBucket(t)
	b.write("job.yaml", copyingJob(`paths: "${B}/in", format: json, follow: true, rate: 200`, `type: file-sink, path: "${B}/out", folders: {pattern: "%Y", time: ts}`))
	b.put("in/0", numberedText(0, 400))
	for round := range 3 {
		p := b.start("run", "job.yaml", "--state", "state")
		b.untilRows(p, 50*(round+1))
		p.kill()
	}
	b.put("in/1", gzipped(t, numberedText(400, 800)))
	p := b.start("run", "job.yaml", "--state", "state")
	b.untilRows(p, 400)
	b.put("in/2", numberedText(800, 900))
	sameRows(t, "out", b.untilRows(p, 900), numbered(0, 900))
	eventually(t, "the hidden objects to go", func() bool { _, hidden := b.rows(); return hidden == 0 })
}

func TestJobsWaitForS3(t *testing.T) {
	b := newBucket(t)
	c := startCluster(b.workspace, 1)
	waitOut := func(id string) {
		says := func() bool { return strings.Contains(c.run(0, "status", id).stdout.String(), "waiting for S3: ") }
		eventually(t, "a warning", says)
		b.proxy.aimAt(b.server)
		eventually(t, "the warning to go", func() bool { return !says() })
		if restarts := c.status(id).Restarts; len(restarts) > 0 {
			t.Errorf("the job restarted: %v", restarts)
		}
	}

	// The object takes several requests, and the first lasts for two seconds.
	const rows = 100000
	b.put("in.jsonl", numberedText(0, rows))
	b.write("read.yaml", copyingJob(`paths: "${B}/in.jsonl", rate: 25000`, "type: file-sink, path: out"))
	id := c.submit("read.yaml")
	c.until(id, "rows", func(s jobStatus) bool { return s.Read > 0 })
	b.down()
	waitOut(id)
	c.untilState(id, "finished")
	sameRows(t, "the copy", b.published("out"), numbered(0, rows))

	b.write("in.jsonl", numberedText(0, 1))
	b.write("write.yaml", copyingJob("paths: in.jsonl, follow: true", `type: file-sink, path: "${B}/out"`))
	id = c.submit("write.yaml")
	b.untilRows(c.coordinator, 1)
	b.down()
	b.appendTo("in.jsonl", numberedText(1, 10))
	waitOut(id)
	sameRows(t, "out", b.untilRows(c.coordinator, 10), numbered(0, 10))
}
