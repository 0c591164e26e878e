package parquet

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/where"
)

func sqlSettings(name, typeName string) format.Settings {
	return format.Settings{Format: format.Parquet, Flink: &format.Flink{}, Schema: operator.Named[format.Column]{{Name: name, Value: format.Column{Type: typeName}}}}
}

func TestSQLsTypes(t *testing.T) {
	for _, test := range []struct {
		node           parquet.Node
		value          any
		typeName, want string
	}{
		{parquet.Int(32), int32(-128), "TINYINT", `{"v":-128}`},
		{parquet.Int(32), int32(128), "TINYINT", "128 does not fit the type TINYINT"},
		{parquet.Leaf(parquet.DoubleType), 0.1, "FLOAT", `{"v":0.10000000149011612}`},
		{parquet.Leaf(parquet.DoubleType), 1e39, "FLOAT", "does not fit the type FLOAT"},
		{parquet.Decimal(3, 9, parquet.Int32Type), int32(1005), "DECIMAL(5, 2)", `{"v":1.01}`},
		{parquet.Time(parquet.Millisecond), int32(61_000), "TIME", `{"v":61000000}`},
		{parquet.String(), " ", "CHAR(3)", `{"v":" "}`},
		{parquet.Leaf(parquet.Int96Type), deprecated.Int96{1000, 0, julianEpoch}, "TIMESTAMP(9)", `{"v":"1970-01-01T00:00:00.000001Z"}`},
		{parquet.Leaf(parquet.Int96Type), deprecated.Int96{1001, 0, julianEpoch}, "TIMESTAMP(9)", "below a microsecond"},
		{parquet.Timestamp(parquet.Nanosecond), int64(1001), "TIMESTAMP_LTZ(7)", "below a microsecond"},
		{parquet.Timestamp(parquet.Nanosecond), int64(1001), "TIMESTAMP_LTZ(6)", `{"v":"1970-01-01T00:00:00.000001Z"}`},
		{parquet.Int(64), int64(5), "TIMESTAMP(3)", "as TIMESTAMP(3); give the column the type BIGINT"},
		{parquet.Optional(parquet.Int(64)), nil, "BIGINT NOT NULL", "the type is NOT NULL"},
	} {
		lines, err := read(t, sqlSettings("v", test.typeName), fileOf(t, test.node, test.value))
		if err != nil {
			lines = []string{err.Error()}
		}
		if !strings.Contains(lines[0], test.want) || strings.Contains(lines[0], "on_error") {
			t.Errorf("%s: got %s, want %s", test.typeName, lines[0], test.want)
		}
	}
}

type numbered struct {
	N     int64              `parquet:"n"`
	Word  string             `parquet:"word"`
	Inner struct{ Has bool } `parquet:"inner"`
}

func groupsOfTen(t *testing.T) []byte {
	var file bytes.Buffer
	rows := make([]numbered, 50)
	for i := range rows {
		rows[i].N, rows[i].Word = int64(i), string(rune('A'+i))
	}
	must(t, parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(10)))
	return file.Bytes()
}

func TestAFieldThatTheFileLacksIsNull(t *testing.T) {
	for _, test := range [][3]string{{"N", "INT", `{"N":null}`}, {"inner", "ROW<has INT, Has BOOLEAN>", `{"inner":{"has":null,"Has":false}}`}} {
		lines, err := read(t, sqlSettings(test[0], test[1]), groupsOfTen(t))
		must(t, err)
		same(t, []any{len(lines), lines[49]}, []any{50, test[2]})
	}
}

func TestRowGroupsThatCannotMatchAreSkipped(t *testing.T) {
	file, settings := groupsOfTen(t), settingsOf("n int", "word string")
	compiled, err := settings.Compile("a")
	must(t, err)
	for text, want := range map[operator.Expression]int{
		"n >= 19 and 31 > n": 20, "n == 25": 40, "n == 99": 50, `word < "K"`: 40, "n < 5 or n > 45": 0, "n != 5": 0, "n % 10 == 5": 0,
	} {
		condition, err := where.Setting{Where: text}.Condition(nil, compiled.Schema())
		must(t, err)
		reader, err := Open(compiled, "a", bytes.NewReader(file), int64(len(file)), 0)
		must(t, err)
		reader.Skip(condition)
		skipped, decoded := 0, 0
		for chunk := (operator.Chunk{}); !chunk.Ended; skipped += chunk.Filtered {
			chunk, err = reader.Read(7)
			if must(t, err); chunk.Rows != nil {
				same(t, chunk.Rows.Line(0), chunk.Rows.Columns[0].Ints[0]+1)
				decoded += chunk.Rows.Len
			}
		}
		if skipped != want || skipped+decoded != 50 || reader.Row() != 50 {
			t.Errorf("%s: skipped %d and decoded %d", text, skipped, decoded)
		}
	}
}
