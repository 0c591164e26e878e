package parquet

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestFilesGoBothWaysWithPyarrow(t *testing.T) {
	if err := exec.Command("python3", "-c", "import pyarrow").Run(); err != nil && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but the python3 on PATH has no pyarrow")
	} else if err != nil {
		t.Skip("the python3 on PATH has no pyarrow; .ci/install-tools installs one")
	}
	// The script has the same rows, in Python's own terms.
	known := fieldsOf(t, `small: decimal(9,2), wide: decimal(38,10), day: date, raw: bytes,
		items: list<struct<sku: string, price: decimal(12,2), sizes: list<int>>>, seen: map<string, list<timestamp>>, place: struct<at: struct<x: float>>`)
	schemas, tables := map[string]batch.Schema{"known": known}, map[string]*batch.Batch{"known": harness.Rows(known,
		`[-0.05, -1234567890123456789012345678.0123456789, "0001-01-01", "AP8=", [{"sku": "a", "price": 1.5, "sizes": [1, null]}, null, {"sizes": []}],
			{"a": ["2026-03-01T00:00:00Z"], "b": null}, {"at": {"x": 0.5}}]`,
		`[null, null, null, null, null, null, null]`,
		`[9999999.99, 0, "2026-03-01", "", [], {}, {}]`)}
	for seed := range uint64(12) {
		random, name := rand.New(rand.NewPCG(seed, 2)), fmt.Sprint("random", seed)
		schemas[name] = harness.RandomSchema(random, 5, 4)
		tables[name] = harness.RandomRows(random, schemas[name], 120)
	}
	folder := t.TempDir()
	for name, rows := range tables {
		must(t, os.WriteFile(filepath.Join(folder, name+".parquet"), encoded(t, schemas[name], rows), 0o600))
	}
	if output, err := exec.Command("python3", "testdata/arrow.py", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, rows := range tables {
		for way := range 3 {
			file, err := os.ReadFile(filepath.Join(folder, fmt.Sprint(name, ".parquet.", way)))
			must(t, err)
			readsBack(t, file, schemas[name], rows, 0, 1, rows.Len*2/3)
		}
	}
}
