package confine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	root := t.TempDir()
	for _, folder := range []string{"data/state", "other/deep"} {
		if err := os.MkdirAll(filepath.Join(root, folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"mount": "data", "data/out": "../other/deep", "data/loop": "loop", "data/up": "out/../new", "other/in": "../data"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	rules := Rules{Allowed: []string{root + "/mount", root + "/data/state/spool", "s3://bucket/open/"}, Private: []string{root + "/data/state"}}
	for path, says := range map[string]string{
		"/data": "", "/data/new/file": "", "/other/in/file": "", "/data/state/spool/x": "", "/data/stateless": "",
		"": "outside", "/data2": "outside", "/data/out/new": "outside", "/data/out/../x": "outside", "/data/up": "outside",
		"/data/tidemark-spill-12/x": "spilled", "/data/loop": "loop", "/mount/state/x": "keeps to itself",
		"s3://bucket/open": "", "s3://bucket/open/a/b": "", "s3://bucket/opened": "outside", "s3://bucket": "outside",
		"s3://bucket2/open": "outside", "s3://bucket/open/../closed": "..",
	} {
		if !strings.HasPrefix(path, "s3:") {
			path = root + path
		}
		if err := rules.Check(path); (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, want %q", path, err, says)
		}
	}
}
