package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

func putFile(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	must(t, os.Chtimes(path, time.Unix(9, 0), time.Unix(9, 0)))
}

func tableOf(columns ...string) *fileSettings {
	s := newFileSettings().(*fileSettings)
	s.Paths, s.Format, s.Flink = []string{"."}, "csv", &format.Flink{}
	for _, column := range columns {
		name, typeName, _ := strings.Cut(column, " ")
		s.Schema = append(s.Schema, operator.Entry[format.Column]{Name: name, Value: format.Column{Type: typeName}})
	}
	return s
}

func TestWhereKeepsLinesAndCountsOnEveryCore(t *testing.T) {
	const lines = 60_000
	var text strings.Builder
	for line := 1; line <= lines; line++ {
		fmt.Fprintf(&text, "%d,%080d\n", line, 0)
	}
	dir, s := t.TempDir(), tableOf("n INT", "s STRING")
	putFile(t, dir, "a.csv", text.String())
	readAll := func(where operator.Expression) (kept, filtered int, _ error) {
		s.Where = where
		reader := open(t, plan(t, s, dir), operator.OpenRequest{Partition: "a.csv", Instance: operator.Instance{BatchRows: 1000}})
		for {
			chunk, err := reader.Read(t.Context())
			for row := 0; err == nil && chunk.Rows != nil && row < chunk.Rows.Len; row, kept = row+1, kept+1 {
				if n := chunk.Rows.Columns[0].Ints[row]; n != int64(kept+1)*2500 || n != chunk.Rows.Line(row) {
					t.Fatalf("row %d is %d, from line %d", kept, n, chunk.Rows.Line(row))
				}
			}
			if filtered += chunk.Filtered; err != nil || chunk.Ended {
				return kept, filtered, err
			}
		}
	}
	if kept, filtered, err := readAll("n % 2500 == 0"); err != nil || kept != lines/2500 || kept+filtered != lines {
		t.Errorf("kept %d and filtered %d: %v", kept, filtered, err)
	}
	_, _, err := readAll("9223372036854745807 + n < 0")
	wantError(t, err, "a.csv:30001: ")
}

func TestFoldersThatCannotMatchAreNotRead(t *testing.T) {
	dir, s := t.TempDir(), tableOf("n INT", "day DATE", "city STRING")
	s.PartitionedBy, s.Where = []string{"day", "city"}, `n > 1 and (city ?? "") != "Oslo"`
	for name, want := range map[string][]string{
		"day=2026-01-01/city=a%3Ab 5%/f":              {`{"n":2,"day":"2026-01-01","city":"a:b 5%"}`},
		"day=2026-01-01/city=__DEFAULT_PARTITION__/f": {`{"n":2,"day":"2026-01-01","city":null}`},
		"day=2026-01-01/city=Oslo/f":                  nil,
		"notes":                                       nil,
	} {
		if putFile(t, dir, name, "1\n2\n"); want == nil {
			putFile(t, dir, name, "not a number\n")
		}
		wantList(t, readByTheRow(t, plan(t, s, dir), name), want...)
	}
	for name, want := range map[string]string{"day=2026-01-01/f": "no folder named city=VALUE", "day=soon/city=a/f": "cannot be read as DATE"} {
		putFile(t, dir, name, "1\n")
		_, err := plan(t, s, dir).Source.Open(t.Context(), operator.OpenRequest{Partition: name})
		wantError(t, err, want)
	}
}

func TestMonitorReadsEachFileOnceAndTellsOfChanges(t *testing.T) {
	dir, s := t.TempDir(), tableOf("n INT")
	s.Monitor = new(time.Second)
	planned := plan(t, s, dir)
	list := func(want ...string) {
		t.Helper()
		names, err := planned.Source.Partitions(t.Context())
		must(t, err)
		wantList(t, names, append([]string{operator.AwaitedPartition}, want...)...)
	}
	list()
	putFile(t, dir, "a", "1")
	putFile(t, dir, "b", "")
	list("a")
	wantList(t, readByTheRow(t, planned, "a"), `{"n":1}`)
	putFile(t, dir, "b", "1")
	putFile(t, dir, "a", "1\n2\n")
	list("a", "b")
	chunk := read(t, open(t, planned, operator.OpenRequest{Partition: "b", Later: true, Instance: operator.Instance{BatchRows: 9}}))
	wantList(t, rowsOf(planned, chunk), `{"n":1}`)
	if chunk = read(t, open(t, planned, operator.OpenRequest{Partition: operator.AwaitedPartition})); chunk.Ended || !strings.Contains(chunk.Warnings["changed"], "after they had been read (a)") {
		t.Errorf("warned %q", chunk.Warnings)
	}
}
