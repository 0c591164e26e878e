package sink

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

var windows = batch.Schema{{Name: "window_start", Type: batch.Timestamp}}

func attempt(number uint64) operator.Instance {
	return operator.Instance{Job: "job", Operator: "out", Attempt: number}
}

// tree returns each file's text by its subfolder, with a dot after that of a hidden one.
func tree(t *testing.T, folder string) map[string]string {
	files := diskStore{folder, true, new(operator.Planner).Allowed}
	names, err := files.list(t.Context())
	must(t, err)
	texts := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(files.location(name))
		must(t, err)
		place, _, _ := strings.Cut(name, "part-")
		texts[place] += string(text)
	}
	return texts
}

func TestDatedFoldersThroughARestore(t *testing.T) {
	folder := t.TempDir()
	settings := &fileSettings{Path: folder, Format: "csv", Folders: &foldersSettings{Pattern: "%Y/day=%d", Timezone: "Europe/Berlin"}}
	h := startWith(t, settings, windows, attempt(1), nil)
	must(t, h.sink.Process(0, harness.Rows(windows, "[82799]", "[82800]", "[null]", "[-3601]", "[0]")))
	saved := h.checkpoint(1)
	must(t, h.sink.Process(0, harness.Rows(windows, "[1]", "[999999]")))
	h.checkpoint(2)

	startWith(t, settings, windows, attempt(2), saved)
	same(t, tree(t, folder), map[string]string{
		"1969/day=31/": "window_start\n1969-12-31T22:59:59Z\n",
		"1970/day=01/": "window_start\n1970-01-01T22:59:59Z\n1970-01-01T00:00:00Z\n",
		"1970/day=02/": "window_start\n1970-01-01T23:00:00Z\n",
		"no-time/":     "window_start\n\"\"\n",
	})

	destination := plan(t, settings, windows).Destination
	_, err := destination.Claim(t.Context(), operator.ClaimRequest{})
	refused(t, err, "1969/day=31/part-", "--overwrite")
	release, err := destination.Claim(t.Context(), operator.ClaimRequest{Overwrite: true})
	must(t, err)
	release()
	same(t, tree(t, folder), nil)
}

func TestADateNamesItsOwnFolderInAnyZone(t *testing.T) {
	folder, days := t.TempDir(), batch.Schema{{Name: "day", Type: batch.Date}}
	settings := &fileSettings{Path: folder, Format: "csv", Folders: &foldersSettings{Pattern: "%F", Time: "day", Timezone: "America/New_York"}}
	h := startWith(t, settings, days, attempt(1), nil)
	must(t, h.sink.Process(0, harness.Rows(days, `["2026-03-01"]`, `["1969-12-31"]`, "[null]")))
	h.checkpoint(1)
	must(t, h.sink.Commit(1))
	same(t, tree(t, folder), map[string]string{"2026-03-01/": "day\n2026-03-01\n", "1969-12-31/": "day\n1969-12-31\n", "no-time/": "day\n\"\"\n"})
}

func TestBadSettings(t *testing.T) {
	for want, settings := range map[string]fileSettings{
		"no part of a date": {Path: "out", Folders: &foldersSettings{Pattern: "yyyy-MM-dd"}},
		"%S cannot":         {Path: "out", Folders: &foldersSettings{Pattern: "%S"}},
		"starts with a dot": {Path: "out", Folders: &foldersSettings{Pattern: "../%Y"}},
		"no event time":     {Path: "out", Folders: &foldersSettings{Pattern: "%Y"}},
		"name a timestamp":  {Path: "out", Folders: &foldersSettings{Pattern: "%Y", Time: "n"}},
		"not a time zone":   {Path: "out", Folders: &foldersSettings{Pattern: "%Y", Timezone: "Mars"}},
		"only for Parquet":  {Path: "out", Compression: "snappy"},
		"holds no keys":     {Path: "s3://key:secret@bucket/out"},
		"this kind of URL":  {Path: "gs://bucket/out"},
	} {
		_, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: numbers}}})
		refused(t, err, want)
	}
}

func TestCompressedPiecesMakeOneFile(t *testing.T) {
	for compression, unpack := range map[string]func(io.Reader) (io.Reader, error){
		"gzip": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		"zstd": func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
	} {
		folder := t.TempDir()
		h := startWith(t, &fileSettings{Path: folder, Format: "csv", Compression: compression}, numbers, attempt(1), nil)
		h.write(1)
		h.write(2)
		h.checkpoint(1)
		must(t, h.sink.Commit(1))
		unpacked, err := unpack(strings.NewReader(tree(t, folder)[""]))
		must(t, err)
		text, err := io.ReadAll(unpacked)
		must(t, err)
		same(t, string(text), "n\n1\n2\n")
		must(t, tryClaim(t, folder, operator.ClaimRequest{Overwrite: true}))
		same(t, tree(t, folder), nil)
	}
}

func TestParquetTakesBoundedMemory(t *testing.T) {
	folder, schema := t.TempDir(), batch.Schema{{Name: "s", Type: batch.String}}
	h := startWith(t, &fileSettings{Path: folder, Format: "parquet"}, schema, attempt(1), nil)
	rows := harness.Rows(schema, slices.Repeat([]string{fmt.Sprintf("[%q]", strings.Repeat("x", 1<<16))}, 16)...)
	const batches = maxBufferedBytes>>20 + 3
	for range batches {
		must(t, h.sink.Process(0, rows))
	}
	same(t, h.sink.buffered < 4<<20, true)
	startWith(t, &fileSettings{Path: folder, Format: "parquet"}, schema, attempt(2), h.checkpoint(1))
	final, hidden := names(t, folder)
	var counts []int64
	for _, name := range final {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		counts = append(counts, parquet.NewReader(bytes.NewReader(data)).NumRows())
	}
	same(t, counts, []int64{(batches - 3) * 16, 3 * 16})
	same(t, hidden, nil)
}

func TestTheGuardSeesClaimsAndWrites(t *testing.T) {
	folder, outside := t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(folder, "1970")))
	planner := &operator.Planner{Inputs: []operator.Stream{{Schema: windows}}, Guard: func(path string) error {
		if !strings.HasPrefix(path, folder) || strings.HasPrefix(path, filepath.Join(folder, "1970")) {
			return errors.New("not allowed")
		}
		return nil
	}}
	s3test.UseNone(t)
	for _, path := range []string{outside, "s3://bucket/out"} {
		planned, err := (&fileSettings{Path: path}).Plan(planner)
		must(t, err)
		_, err = planned.Destination.Claim(t.Context(), operator.ClaimRequest{})
		refused(t, err, "not allowed")
	}
	planned, err := (&fileSettings{Path: folder, Folders: &foldersSettings{Pattern: "%Y"}}).Plan(planner)
	must(t, err)
	sink, err := planned.New(&host{t: t})
	must(t, err)
	must(t, sink.Process(0, harness.Rows(windows, "[0]")))
	refused(t, sink.(operator.Committer).Prepare(1), "not allowed")
	same(t, tree(t, outside), nil)
}
