package source

import (
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/tidemark/tidemark/operator"
)

func packed(t *testing.T, text string) string {
	t.Helper()
	var stored strings.Builder
	writer := gzip.NewWriter(&stored)
	_, err := io.WriteString(writer, text)
	must(t, errors.Join(err, writer.Close()))
	return stored.String()
}

func TestGzipResumesAfterEveryRow(t *testing.T) {
	dir := t.TempDir()
	whole := packed(t, "\ufeffx;n\r\na;1\r\nb;") + packed(t, "2\r\nc;3")
	write(t, dir, "a.csv.gz", whole)
	planned := plan(t, &fileSettings{Paths: []string{"a.csv.gz"}, Settings: numbers}, dir)
	request := operator.OpenRequest{Partition: "a.csv.gz", Instance: operator.Instance{BatchRows: 1}}
	var rows []string
	for chunk := (operator.Chunk{}); !chunk.Ended; request.Position = chunk.Position {
		chunk = read(t, open(t, planned, request))
		rows = append(rows, rowsOf(planned, chunk)...)
	}
	wantList(t, rows, `{"n":1}`, `{"n":2}`, `{"n":3}`)

	for _, other := range []string{packed(t, "\ufeffx;n\r\na;1\r\nb;2\r\nc;4"), whole[:len(whole)-1]} {
		write(t, dir, "a.csv.gz", other)
		wantError(t, planned.Source.Source.(operator.Verifier).Verify(t.Context(), "a.csv.gz", request.Position, false), "replaced")
	}
}

func zstdPacked(t *testing.T, text string) string {
	t.Helper()
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func TestZstdResumesAfterEveryRowWhateverItsName(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.csv", zstdSkipMagic+"\x01\x00\x00\x00?"+zstdPacked(t, "x;n\na;1\nb;")+zstdPacked(t, "2\nc;3"))
	planned := plan(t, &fileSettings{Paths: []string{"a.csv"}, Settings: numbers}, dir)
	wantList(t, readByTheRow(t, planned, "a.csv"), `{"n":1}`, `{"n":2}`, `{"n":3}`)
}

func TestCutArchivesNeverEndWell(t *testing.T) {
	cutEverywhere(t, "gzip", packed(t, "n\n123456\n"), len(gzipMagic))
	cutEverywhere(t, "zstd", zstdPacked(t, "n\n123456\n"), len(zstdMagic))
}

func cutEverywhere(t *testing.T, packing, whole string, from int) {
	dir := t.TempDir()
	for size := from; size < len(whole); size++ {
		write(t, dir, "a.gz", whole[:size])
		planned := plan(t, &fileSettings{Paths: []string{"a.gz"}, Settings: numbers}, dir)
		reader := open(t, planned, operator.OpenRequest{Partition: "a.gz", Instance: operator.Instance{BatchRows: 10}})
		chunk, err := reader.Read(t.Context())
		if err == nil {
			wantList(t, rowsOf(planned, chunk), `{"n":123456}`)
			_, err = reader.Read(t.Context())
		}
		wantError(t, err, "a.gz: the "+packing+" data is damaged or cut off")
	}
}
