package e2e

import (
	"os"
	"testing"
)

func TestInitKeepsTheLinesOfAStackTrace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("app.log", "node-7 INFO 260301 100000 started, at last\nnode-7 ERROR 260301 100005 failed\njava.lang.Error: no\n\tat Main.main(Main.java:5)\n")
	contains(t, w.run(0, "init", "app.log").stderr.String(), "out/app-untimed", "2 lines with no time")
	run := w.run(0, "run", "app.yaml")
	contains(t, run.stdout.String(), `"window_start":"2026-03-01T10:00:00Z"`, `"window_start":"2026-03-01T10:00:05Z"`)
	contains(t, run.stderr.String(), "4 read, 0 late, 0 skipped")
	files := w.glob("out/app-untimed/*")
	if len(files) != 1 {
		t.Fatalf("kept %q", files)
	}
	kept, err := os.ReadFile(files[0])
	must(t, err)
	contains(t, string(kept), "java.lang.Error: no", "at Main.main(Main.java:5)")
}
