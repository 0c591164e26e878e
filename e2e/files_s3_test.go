package e2e

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/runtime/objects"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

// bucket is one test's own. Its workspace reaches the server through the proxy.
type bucket struct {
	*workspace
	*s3test.Bucket
	proxy *proxy
}

func newBucket(t *testing.T) *bucket {
	b := &bucket{Bucket: s3test.New(t), proxy: startProxy(t)}
	b.proxy.aimAt(b.Server)
	b.workspace = newWorkspace(t).with(s3test.Environment(fmt.Sprint("http://127.0.0.1:", b.proxy.port()))...).with("B=" + b.URL(""))
	return b
}

// rows returns the lines of the final objects under out, and the number of hidden parts.
func (b *bucket) rows() (lines []string, hidden int) {
	for _, key := range b.Keys("out/") {
		switch name := path.Base(key); {
		case name == objects.MarkerName:
		case strings.HasPrefix(name, "."):
			hidden++
		default:
			lines = slices.AppendSeq(lines, strings.Lines(b.Get(key)))
		}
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
	b.Put("in/a.jsonl", numberedText(0, 10))
	b.Put("in/deep/b c.jsonl.gz", gzipped(t, numberedText(10, 20)))
	b.Put("in/deep/empty.jsonl", "")
	b.Put("in/.hidden.jsonl", "not a row")
	b.Put("inner/big.jsonl", numberedText(20, 80000))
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
	contains(t, b.run(2, "run", "store.yaml").stderr.String(), b.URL("out"), "--overwrite")
	b.run(0, "run", "store.yaml", "--overwrite")
	sameRows(t, "Parquet", printed(`paths: "${B}/out/*.parquet"`), numbered(0, 80000))
}

func TestS3ToS3ThroughKills(t *testing.T) {
	b := newBucket(t)
	b.write("job.yaml", copyingJob(`paths: "${B}/in", format: json, follow: true, rate: 200`, `type: file-sink, path: "${B}/out", folders: {pattern: "%Y", time: ts}`))
	b.Put("in/0", numberedText(0, 400))
	for round := range 3 {
		p := b.start("run", "job.yaml", "--state", "state")
		b.untilRows(p, 50*(round+1))
		p.kill()
	}
	b.Put("in/1", gzipped(t, numberedText(400, 800)))
	p := b.start("run", "job.yaml", "--state", "state")
	b.untilRows(p, 400)
	b.Put("in/2", numberedText(800, 900))
	sameRows(t, "out", b.untilRows(p, 900), numbered(0, 900))
	eventually(t, "the hidden objects to go", func() bool { _, hidden := b.rows(); return hidden == 0 })
}

func TestJobsWaitForS3(t *testing.T) {
	b := newBucket(t)
	c := startCluster(b.workspace, 1)
	waitOut := func(id string) {
		says := func() bool { return strings.Contains(c.run(0, "status", id).stdout.String(), "waiting for S3: ") }
		eventually(t, "a warning", says)
		b.proxy.aimAt(b.Server)
		eventually(t, "the warning to go", func() bool { return !says() })
		if restarts := c.status(id).Restarts; len(restarts) > 0 {
			t.Errorf("the job restarted: %v", restarts)
		}
	}

	// The object takes several requests, and the first lasts for two seconds.
	const rows = 100000
	b.Put("in.jsonl", numberedText(0, rows))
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

func TestTwoJobsCannotTakeOnePrefix(t *testing.T) {
	b := newBucket(t)
	b.write("job.yaml", copyingJob(`paths: "${B}/in", format: json, follow: true`, `type: file-sink, path: "${B}/out"`))
	first := b.start("run", "job.yaml", "--state", "first")
	eventually(t, "the claim", func() bool { return len(b.Keys("out/")) > 0 })
	contains(t, b.run(2, "run", "job.yaml", "--state", "second").stderr.String(), "another running job", b.URL("out"))

	b.Put("in/a", numberedText(0, 10))
	sameRows(t, "out", b.untilRows(first, 10), numbered(0, 10))
	b.Put("in/a", numberedText(0, 20))
	if status := first.exitStatus(); status != 1 {
		t.Errorf("the job exited with %d", status)
	}
	contains(t, first.stderr.String(), b.URL("in/a")+" was replaced")
	if left := b.Keys("out/."); len(left) > 0 {
		t.Errorf("the job left %q", left)
	}
}
