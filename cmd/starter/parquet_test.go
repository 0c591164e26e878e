package starter

import (
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/parquet"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestParquetKeepsItsExactAndNestedTypes(t *testing.T) {
	schema := batch.Schema{
		{Name: "day", Type: batch.Date}, {Name: "total", Type: batch.DecimalOf(12, 2)}, {Name: "raw", Type: batch.Bytes},
		{Name: "counts", Type: batch.MapOf(batch.String, batch.ListOf(batch.Int))},
	}
	rows := harness.Rows(schema, `["2026-03-01", 1.5, "AP8=", {"a": [1]}]`, `["2026-03-02", 2, null, null]`)
	file, err := parquet.NewEncoder(schema, "").AppendFile(nil, rows)
	if err != nil {
		t.Fatal(err)
	}
	wantJob(t, "in.parquet", string(file), "time: day", "decimal(12,2)", "raw: bytes", "map<string, list<int>>", "(total)")
}
