package batch_test

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/harness"
)

var everyType = batch.Schema{
	{Name: "s", Type: batch.String}, {Name: "i", Type: batch.Int}, {Name: "f", Type: batch.Float}, {Name: "b", Type: batch.Bool},
	{Name: "t", Type: batch.Timestamp}, {Name: "l", Type: batch.ListOf(batch.String)},
}

func sample() *batch.Batch {
	rows := harness.Rows(everyType,
		`["a", 1, 0.5, true, 1.5, ["x", null]]`,
		`[null, null, null, null, null, null]`,
		`["", -9223372036854775808, 1e300, false, -15, []]`,
		`["longer than one block of text", 0, -0.25, true, 0, ["y"]]`,
		`["é", 7, 2, false, 9, [""]]`)
	rows.Times, rows.Marks = []int64{1, 2, 3, 4, 5}, []int64{math.MinInt64, 3, 4, 5, 6}
	rows.Origin = batch.Origin{Partition: batch.Partition{Source: "in", Name: "\xff.csv", Slot: 3}, FirstLine: 10}
	return rows
}

// shown is all that can be seen of one row.
type shown struct {
	values, place string
	time, mark    int64
}

func show(rows *batch.Batch) (all []shown) {
	for row, values := range harness.Lines(everyType, rows) {
		all = append(all, shown{values, rows.Place(row), rows.Times[row], rows.Mark(row)})
	}
	return all
}

func marshal(t testing.TB, rows *batch.Batch) []byte {
	wire, err := proto.Marshal(codec.Encode(rows))
	if err != nil {
		t.Fatal(err)
	}
	return wire
}

func unmarshal(wire []byte) (*batch.Batch, error) {
	var encoded pb.Batch
	if err := proto.Unmarshal(wire, &encoded); err != nil {
		return nil, err
	}
	return codec.Decode(&encoded)
}

func TestSlicesAndCopiesKeepTheirRowsAcrossTheWire(t *testing.T) {
	rows := sample()
	all := show(rows)
	for to := range rows.Len + 1 {
		for from := range to + 1 {
			var backwards []int32
			var wantBackwards []shown
			for row := to - 1; row >= from; row-- {
				backwards, wantBackwards = append(backwards, int32(row-from)), append(wantBackwards, all[row])
			}
			part := rows.Slice(from, to)
			for made, want := range map[*batch.Batch][]shown{part: all[from:to], part.Take(backwards): wantBackwards} {
				decoded, err := unmarshal(marshal(t, made))
				if err != nil {
					t.Fatalf("rows %d to %d: %v", from, to, err)
				}
				if !slices.Equal(show(made), want) || !slices.Equal(show(decoded), want) || decoded.Origin.Partition != rows.Origin.Partition {
					t.Errorf("rows %d to %d are %v, and %v once decoded; want %v", from, to, show(made), show(decoded), want)
				}
			}
		}
	}
}

func TestATruncatedColumnTakesNewRows(t *testing.T) {
	for kept := range 5 {
		rows := sample()
		for i := range rows.Columns {
			rows.Columns[i].Truncate(kept)
		}
		rows.Len = kept
		rows.AppendRow(sample(), 0)
		all := harness.Lines(everyType, sample())
		if got := harness.Lines(everyType, rows); !slices.Equal(got, append(all[:kept:kept], all[0])) {
			t.Errorf("with %d rows kept: %v", kept, got)
		}
	}
}

func TestDecodeRefusesColumnsThatDoNotFit(t *testing.T) {
	for name, spoil := range map[string]func(*pb.Batch){
		"more rows":         func(b *pb.Batch) { b.Len++ },
		"short times":       func(b *pb.Batch) { b.Times = b.Times[8:] },
		"short marks":       func(b *pb.Batch) { b.Marks = b.Marks[8:] },
		"short text":        func(b *pb.Batch) { b.Columns[0].Values = b.Columns[0].Values[1:] },
		"falling offsets":   func(b *pb.Batch) { b.Columns[0].Offsets[4] = 30 },
		"short nulls":       func(b *pb.Batch) { b.Columns[1].Nulls = []byte{1} },
		"no type":           func(b *pb.Batch) { b.Columns[1].Type = nil },
		"an unknown number": func(b *pb.Batch) { b.Columns[1].TypeNumber = 258 },
		"no items":          func(b *pb.Batch) { b.Columns[5].Items = nil },
		"other items":       func(b *pb.Batch) { b.Columns[5].Type = []byte("list<int>") },
	} {
		encoded := codec.Encode(sample())
		spoil(encoded)
		if _, err := codec.Decode(encoded); err == nil {
			t.Errorf("%s: decoded", name)
		}
	}
}

// checkDecode uses every row of whatever Decode accepts.
func checkDecode(t *testing.T, wire []byte) {
	rows, err := unmarshal(wire)
	if err != nil {
		return
	}
	for _, column := range rows.Columns {
		for row := range int32(rows.Len) {
			if taken := column.Take([]int32{row}); batch.Compare(&column, int(row), &taken, 0) != 0 || !json.Valid(taken.AppendJSON(nil, 0)) {
				t.Fatalf("%x gives the row %s", wire, taken.AppendJSON(nil, 0))
			}
		}
	}
	if _, err := unmarshal(marshal(t, rows)); err != nil {
		t.Fatalf("%x does not decode a second time: %v", wire, err)
	}
}

func TestDamagedBytesAreRefusedOrSafeToUse(t *testing.T) {
	wire := marshal(t, sample())
	for position := range wire {
		checkDecode(t, wire[:position])
		for bit := range 8 {
			damaged := slices.Clone(wire)
			damaged[position] ^= 1 << bit
			checkDecode(t, damaged)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(marshal(f, sample()))
	f.Fuzz(checkDecode)
}

func TestRowsCompareByColumnWithNullsLast(t *testing.T) {
	rows := harness.Rows(everyType.Pick([]int{0, 2, 5}),
		`["", 9, null]`, `["a", -1, []]`, `["a", 2, []]`, `["a", 2, ["a"]]`, `["a", 2, ["a", "a"]]`, `["a", 2, ["b"]]`,
		`["a", 2, [null]]`, `["a", 2, null]`, `["a", null, []]`, `["ab", 0, []]`, `[null, 0, []]`)
	for i := range rows.Len {
		for j := range rows.Len {
			if got := batch.CompareRows(rows.Columns, i, rows.Columns, j); got != min(max(i-j, -1), 1) {
				t.Errorf("rows %d and %d compare as %d", i, j, got)
			}
		}
	}
}

func TestJSONHoldsAnyTextAndAnyFloat(t *testing.T) {
	text, floats := batch.Column{Type: batch.String}, batch.Column{Type: batch.Float}
	text.AppendString("\"\\\n\r\t\x00é\xff\ufffd")
	for _, value := range []float64{0.1, 1e21, 1e-7, math.Inf(-1), math.NaN()} {
		floats.AppendFloat(value)
	}
	list := batch.Column{Type: batch.ListOf(batch.Float)}
	list.AppendList(&floats)
	line := batch.NewJSONWriter(batch.Schema{{Name: `a"b`}, {Name: "floats"}}).AppendRow(nil, &batch.Batch{Columns: []batch.Column{text, list}}, 0)
	var got map[string]any
	want := map[string]any{`a"b`: "\"\\\n\r\t\x00é\ufffd\ufffd", "floats": []any{0.1, 1e21, 1e-7, "-Inf", "NaN"}}
	if err := json.Unmarshal(line, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s reads as %v, %v", line, got, err)
	}
}
