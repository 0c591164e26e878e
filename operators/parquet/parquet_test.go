package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// settingsOf takes columns written as "name type" or "name type from".
func settingsOf(columns ...string) format.Settings {
	settings := format.Settings{Format: format.Parquet}
	for _, column := range columns {
		words := append(strings.Fields(column), "")
		settings.Schema = append(settings.Schema, operator.Entry[format.Column]{Name: words[0], Value: format.Column{Type: words[1], From: words[2]}})
	}
	return settings
}

// readAll returns the rows after the first skip, and the places of those set aside.
func readAll(t *testing.T, settings format.Settings, file io.ReaderAt, size int, skip int64) (lines []string, _ error) {
	compiled, err := settings.Compile("a")
	must(t, err)
	reader, err := Open(compiled, "a", file, int64(size), skip)
	for chunk := (operator.Chunk{}); err == nil && !chunk.Ended; {
		if chunk, err = reader.Read(70); chunk.Rows != nil {
			lines = append(lines, harness.Lines(compiled.Schema(), chunk.Rows)...)
		}
		if chunk.Errors != nil {
			lines = append(lines, string(chunk.Errors.Columns[1].Text(0)))
		}
	}
	return lines, err
}

func read(t *testing.T, settings format.Settings, file []byte) ([]string, error) {
	return readAll(t, settings, bytes.NewReader(file), len(file), 0)
}

func fileOf(t *testing.T, node parquet.Node, values ...any) []byte {
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, parquet.NewSchema("row", parquet.Group{"v": node}))
	for _, value := range values {
		_, err := writer.WriteRows([]parquet.Row{{parquet.ValueOf(value).Level(0, 0, 0)}})
		must(t, err)
	}
	must(t, writer.Close())
	return file.Bytes()
}

func TestARepeatedHourIsPlacedAlikeAfterARestore(t *testing.T) {
	file := fileOf(t, parquet.String(), "2026-10-25 02:50:00", "2026-10-25 02:10:00", "2026-10-25 02:20:00")
	settings := settingsOf("v timestamp")
	settings.Timezone = "Europe/Paris"
	want := []string{`{"v":"2026-10-25T00:50:00Z"}`, `{"v":"2026-10-25T01:10:00Z"}`, `{"v":"2026-10-25T01:20:00Z"}`}
	for skip := range want {
		got, err := readAll(t, settings, bytes.NewReader(file), len(file), int64(skip))
		must(t, err)
		same(t, got, want[skip:])
	}
}

func TestTypes(t *testing.T) {
	double, wide := parquet.Leaf(parquet.DoubleType), parquet.Decimal(2, 38, parquet.FixedLenByteArrayType(16))
	for _, c := range []struct {
		node     parquet.Node
		value    any
		as, want string
	}{
		{parquet.Timestamp(parquet.Millisecond), int64(1500), "timestamp", `"1970-01-01T00:00:01.5Z"`},
		{parquet.Timestamp(parquet.Microsecond), int64(1), "timestamp(unix_s)", `"1970-01-01T00:00:00.000001Z"`},
		{parquet.Timestamp(parquet.Nanosecond), int64(-1), "timestamp", `"1969-12-31T23:59:59.999999Z"`},
		{parquet.Timestamp(parquet.Millisecond), int64(math.MaxInt64), "timestamp", `a:1: column "v": the time is outside the years`},
		{parquet.Timestamp(parquet.Millisecond), int64(1), "int", "give the column the type timestamp"},
		{parquet.TimestampAdjusted(parquet.Millisecond, false), int64(0), "timestamp", `"1969-12-31T23:00:00Z"`},
		{parquet.Leaf(parquet.Int96Type), deprecated.Int96{2000, 0, julianEpoch + 1}, "timestamp", `"1970-01-02T00:00:00.000002Z"`},
		{parquet.Date(), int32(-1), "string", `"1969-12-31"`},
		{parquet.Date(), int32(1), "timestamp", `"1970-01-01T23:00:00Z"`},
		{parquet.Time(parquet.Millisecond), int32(61001), "string", `"00:01:01.001"`},
		{parquet.Decimal(3, 9, parquet.Int32Type), int32(1234), "float", "1.234}"},
		{parquet.Decimal(3, 18, parquet.Int64Type), int64(-5), "string", `"-0.005"`},
		{parquet.Decimal(3, 18, parquet.Int64Type), int64(5000), "int", ":5}"},
		{parquet.Decimal(3, 18, parquet.Int64Type), int64(5001), "int", "5.001 is not a whole number"},
		{wide, [16]byte(bytes.Repeat([]byte{0xff}, 16)), "float", "-0.01}"},
		{wide, [16]byte{0xff}, "string", `"-13292279957849158729038070602803445.76"`},
		{wide, [16]byte(bytes.Repeat([]byte{0xff}, 16)), "decimal(3,3)", "-0.010}"},
		{wide, [16]byte{0xff}, "decimal(38,2)", "-13292279957849158729038070602803445.76}"},
		{wide, [16]byte{0xff}, "decimal(36,2)", "too many digits before the point"},
		{wide, [16]byte{0x80}, "decimal(38,2)", "too many digits before the point"},
		{parquet.Decimal(3, 9, parquet.Int32Type), int32(-1230), "decimal(3,2)", ":-1.23}"},
		{parquet.Decimal(3, 9, parquet.Int32Type), int32(1234), "decimal(9,2)", `a:1: column "v": 1.234 has too many digits after the point`},
		{parquet.Decimal(1, 9, parquet.ByteArrayType), []byte{0xff, 0x7f}, "decimal(9,1)", ":-12.9}"},
		{parquet.Decimal(1, 9, parquet.ByteArrayType), []byte{0, 0x80}, "decimal(30,1)", ":12.8}"},
		{parquet.Decimal(1, 76, parquet.FixedLenByteArrayType(32)), [32]byte{31: 7}, "decimal(9,1)", ":0.7}"},
		{parquet.Decimal(38, 76, parquet.FixedLenByteArrayType(32)), [32]byte{15: 1}, "string", `"3.40282366920938463463374607431768211456"`},
		{parquet.Decimal(1, 9, parquet.ByteArrayType), []byte{1}, "bytes", "holds numbers"},
		{parquet.Uint(64), uint64(math.MaxUint64), "decimal(20,0)", ":18446744073709551615}"},
		{double, 0.1, "decimal(3,2)", ":0.10}"},
		{double, 0.125, "decimal(3,2)", "too many digits after the point"},
		{double, math.Inf(1), "decimal(3,2)", "is not a number"},
		{parquet.Date(), int32(-1), "date", `"1969-12-31"`},
		{parquet.Date(), int32(math.MaxInt32), "date", "outside the years"},
		{parquet.Date(), int32(1), "int", "give the column the type date"},
		{parquet.Timestamp(parquet.Millisecond), int64(-3600_000), "date", `"1970-01-01"`},
		{parquet.TimestampAdjusted(parquet.Millisecond, false), int64(1), "date", "has a time of day"},
		{parquet.Int(32), int32(1), "date", "holds numbers"},
		{parquet.Leaf(parquet.ByteArrayType), []byte{0xff}, "bytes", `"/w=="`},
		{parquet.String(), "abcd", "bytes", `"YWJjZA=="`},
		{parquet.Uint(32), uint32(math.MaxUint32), "int", "4294967295}"},
		{parquet.Uint(64), uint64(math.MaxUint64), "int", "does not fit"},
		{parquet.Uint(64), uint64(math.MaxUint64), "string", `"18446744073709551615"`},
		{parquet.Int(8), int32(-3), "float", ":-3}"},
		{parquet.Int(64), int64(2000), "timestamp(unix_ms)", `"1970-01-01T00:00:02Z"`},
		{parquet.Int(64), int64(2000), "timestamp", "timestamp(unix_s)"},
		{double, 1.125, "timestamp(unix_s)", `"1970-01-01T00:00:01.125Z"`},
		{double, 3.0, "int", ":3}"},
		{double, math.NaN(), "int", "list it under nulls"},
		{double, math.NaN(), "string", `:"NaN"}`},
		{double, math.NaN(), "float", `:"NaN"}`},
		{parquet.Leaf(parquet.BooleanType), true, "bool", ":true}"},
		{parquet.String(), "2026-07-01 12:00", "timestamp", `"2026-07-01T10:00:00Z"`},
		{parquet.Leaf(parquet.ByteArrayType), []byte{0xff}, "string", "binary"},
		{parquet.UUID(), [16]byte{15: 1}, "string", `"00000000-0000-0000-0000-000000000001"`},
	} {
		settings := settingsOf("v " + c.as)
		settings.Timezone, settings.Decimal = "Europe/Berlin", "comma"
		if got := fmt.Sprint(read(t, settings, fileOf(t, c.node, c.value))); !strings.Contains(got, c.want) {
			t.Errorf("%v %v as %s: got %s, want %s", c.node.Type(), c.value, c.as, got, c.want)
		}
	}
	for bits, want := range map[string]float64{"\x00\xc0": -2, "\x01\x00": 0x1p-24, "\xff\x7b": 65504, "\x00\x7c": math.Inf(1)} {
		same(t, halfFloat(parquet.FixedLenByteArrayValue([]byte(bits))), want)
	}
}

func TestNaNIsNullOnlyIfListed(t *testing.T) {
	for _, as := range []string{"int", "float", "string", "timestamp(unix_s)"} {
		settings := settingsOf("v " + as)
		settings.Nulls = []string{"NaN"}
		got, err := read(t, settings, fileOf(t, parquet.Leaf(parquet.DoubleType), math.NaN()))
		must(t, err)
		same(t, got, []string{`{"v":null}`})
	}
}

func TestTwoFieldsWithOneNameAreRefused(t *testing.T) {
	var file bytes.Buffer
	must(t, parquet.NewWriter(&file, parquet.NewSchema("row", parquet.Group{"a.b": parquet.Int(64), "a": parquet.Group{"b": parquet.Int(64)}})).Close())
	if _, err := read(t, settingsOf("v int a.b"), file.Bytes()); !strings.Contains(fmt.Sprint(err), "two fields") {
		t.Errorf("got %v", err)
	}
}

type event struct {
	N      int64
	Device *struct {
		ID string `parquet:"ID,dict"`
	}
	Tags    []string `parquet:"Tags,list"`
	Payload string
}

func events(t *testing.T, count int, codec compress.Codec) (file []byte, want []string) {
	rows := make([]event, count)
	for i := range rows {
		id := "null"
		if rows[i].N, rows[i].Payload = int64(i), strings.Repeat("x", count); i%3 > 0 {
			rows[i].Device = &struct {
				ID string `parquet:"ID,dict"`
			}{fmt.Sprint("d", i%7)}
			id = fmt.Sprintf("%q", rows[i].Device.ID)
		}
		want = append(want, fmt.Sprintf(`{"n":%d,"id":%s}`, i, id))
	}
	var stored bytes.Buffer
	must(t, parquet.Write(&stored, rows, parquet.Compression(codec), parquet.MaxRowsPerRowGroup(200), parquet.PageBufferSize(100)))
	return stored.Bytes(), want
}

var eventSettings = settingsOf("n int", "id string Device.ID")

func TestEveryCodecResumesAnywhere(t *testing.T) {
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw, &parquet.Brotli} {
		file, want := events(t, 450, codec)
		for _, skip := range []int{0, 1, 63, 64, 65, 199, 200, 201, 449, 450} {
			got, err := readAll(t, eventSettings, bytes.NewReader(file), len(file), int64(skip))
			must(t, err)
			same(t, strings.Join(got, "\n"), strings.Join(want[skip:], "\n"))
		}
	}
}

// budget fails once it has given this many bytes.
type budget struct {
	io.ReaderAt
	left int
}

var errOutage = errors.New("outage")

func (b *budget) ReadAt(into []byte, offset int64) (int, error) {
	if b.left -= len(into); b.left < 0 {
		return 0, errOutage
	}
	return b.ReaderAt.ReadAt(into, offset)
}

func TestOnlyTheNeededColumnsAreReadAndAnOutageIsNotDamage(t *testing.T) {
	file, _ := events(t, 1000, &parquet.Uncompressed)
	counted := &budget{bytes.NewReader(file), len(file) / 10}
	_, err := readAll(t, eventSettings, counted, len(file), 0)
	must(t, err)
	for left := 0; left < len(file)/10-counted.left; left += 500 {
		if _, err := readAll(t, eventSettings, &budget{bytes.NewReader(file), left}, len(file), 0); !errors.Is(err, errOutage) {
			t.Fatalf("after %d bytes: %v", left, err)
		}
	}
}

func TestFieldsThatCannotBeRead(t *testing.T) {
	file, _ := events(t, 1, &parquet.Snappy)
	for column, want := range map[string]string{"Tags string": "give the column the type list<string>", "Device string": "from: Device.ID", "tag string Tags.list.element": "unnest", "Paylod string": `did you mean "Payload"?`} {
		if _, err := read(t, settingsOf(column), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", column, err, want)
		}
	}
	settings := settingsOf("v int")
	settings.OnError.OnError = "skip"
	got, err := read(t, settings, fileOf(t, parquet.String(), "1", "two", "3"))
	must(t, err)
	same(t, got, []string{`{"v":1}`, `{"v":3}`, "a:2"})
}

func TestADamagedFileIsNeverMisread(t *testing.T) {
	file, want := events(t, 6, &parquet.Snappy)
	for at := range file {
		if _, err := read(t, eventSettings, file[:at]); err == nil {
			t.Fatalf("the first %d bytes passed for a file", at)
		}
		damaged := bytes.Clone(file)
		damaged[at] ^= 0x04
		if got, err := read(t, eventSettings, damaged); err == nil && len(got) != len(want) || err != nil && !strings.HasPrefix(err.Error(), "a") {
			t.Errorf("with byte %d changed: %v, %v", at, got, err)
		}
	}
}

func TestWrittenFilesKeepOrderNullsAndLists(t *testing.T) {
	schema := batch.Schema{
		{Name: "z", Type: batch.String}, {Name: "y", Type: batch.Int}, {Name: "x", Type: batch.Float},
		{Name: "w", Type: batch.Bool}, {Name: "v", Type: batch.Timestamp}, {Name: "list", Type: batch.ListOf(batch.Int)},
	}
	rows := harness.Rows(schema, `["", -1, 0.5, true, 1, [1, null, 2]]`, `[null, null, null, null, null, null]`, `["é", 0, 0, false, -1, []]`)
	for compression := range codecs {
		file, err := NewEncoder(schema, compression).AppendFile(nil, rows)
		must(t, err)
		got, err := read(t, settingsOf("z string", "y int", "x float", "w bool", "v timestamp"), file)
		must(t, err)
		same(t, got, harness.Lines(schema[:5], rows))

		reader := parquet.NewReader(bytes.NewReader(file))
		same(t, fmt.Sprint(reader.Schema().Columns()), "[[z] [y] [x] [w] [v] [list list element]]")
		var lists []any
		for range rows.Len {
			row := map[string]any{}
			must(t, reader.Read(&row))
			lists = append(lists, row["list"])
		}
		same(t, fmt.Sprint(lists), "[[1 <nil> 2] <nil> []]")
	}
}
