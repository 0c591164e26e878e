package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// Seconds converts seconds since 1970 to an event time.
func Seconds(seconds float64) int64 { return int64(seconds * 1e6) }

// Rows builds a batch from rows written as JSON arrays, such as `["a", 1.5, null]`.
// A timestamp is seconds since 1970 or RFC 3339 text, and other values are as Lines writes
// them. It panics on a row that does not fit.
func Rows(schema batch.Schema, rows ...string) *batch.Batch {
	built := batch.New(schema)
	for _, row := range rows {
		values := decode[[]json.RawMessage]([]byte(row))
		if len(values) != len(schema) {
			panic(fmt.Sprintf("the row %s does not fit %v", row, schema))
		}
		for i, value := range values {
			appendValue(&built.Columns[i], value)
		}
		built.Len++
	}
	return built
}

// Lines renders each row as a JSON object.
func Lines(schema batch.Schema, batches ...*batch.Batch) []string {
	writer := batch.NewJSONWriter(schema)
	var lines []string
	for _, rows := range batches {
		for row := range rows.Len {
			lines = append(lines, string(writer.AppendRow(nil, rows, row)))
		}
	}
	return lines
}

func appendValue(column *batch.Column, value json.RawMessage) {
	if string(value) == "null" {
		column.AppendNull()
		return
	}
	switch column.Type.Kind() {
	case batch.KindString:
		column.AppendString(decode[string](value))
	case batch.KindInt:
		column.AppendInt(decode[int64](value))
	case batch.KindFloat:
		column.AppendFloat(decode[float64](value))
	case batch.KindBool:
		column.AppendBool(decode[bool](value))
	case batch.KindTimestamp:
		if value[0] == '"' {
			column.AppendInt(decode[time.Time](value).UnixMicro())
		} else {
			column.AppendInt(Seconds(decode[float64](value)))
		}
	case batch.KindDate:
		column.AppendInt(decode[time.Time]([]byte(`"`+decode[string](value)+`T00:00:00Z"`)).UnixMicro() / eventtime.Day)
	case batch.KindBytes:
		column.AppendText(decode[[]byte](value))
	case batch.KindDecimal:
		check(column.AppendDecimal(decode[batch.Decimal]([]byte(`"` + decode[json.Number](value) + `"`))))
	case batch.KindList:
		for _, item := range decode[[]json.RawMessage](value) {
			appendValue(column.OpenItems(), item)
		}
		column.EndList()
	case batch.KindMap:
		appendMap(column, decode[map[string]json.RawMessage](value))
	case batch.KindStruct:
		values := decode[map[string]json.RawMessage](value)
		for i, field := range column.Type.Fields() {
			appendValue(&column.OpenFields()[i], json.RawMessage(cmp.Or(string(values[field.Name]), "null")))
		}
		column.EndStruct()
	}
}

func appendMap(column *batch.Column, values map[string]json.RawMessage) {
	entries := column.OpenItems()
	for key, value := range values {
		text := json.RawMessage(key)
		if slices.Contains([]batch.Type{batch.String, batch.Timestamp, batch.Date, batch.Bytes}, column.Type.Key()) {
			text, _ = json.Marshal(key)
		}
		appendValue(&entries.OpenFields()[0], text)
		appendValue(&entries.Fields[1], value)
		entries.EndStruct()
	}
	check(column.EndMap())
}

func check(err error) {
	if err != nil {
		panic(fmt.Sprintf("test row: %v", err))
	}
}

func decode[T any](text []byte) T {
	var value T
	if err := json.Unmarshal(text, &value); err != nil {
		panic(fmt.Sprintf("test row %s: %v", text, err))
	}
	return value
}
