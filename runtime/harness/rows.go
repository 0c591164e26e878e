package harness

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
)

// Seconds converts seconds since 1970 to an event time.
func Seconds(seconds float64) int64 { return int64(seconds * 1e6) }

// Rows builds a batch from rows written as JSON arrays, such as `["a", 1.5, null]`.
// A timestamp is seconds since 1970 or RFC 3339 text. It panics on a row that does not fit.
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
	switch {
	case string(value) == "null":
		column.AppendNull()
	case column.Type.IsList():
		items := batch.Column{Type: column.Type.Item()}
		for _, item := range decode[[]json.RawMessage](value) {
			appendValue(&items, item)
		}
		column.AppendList(&items)
	case column.Type == batch.String:
		column.AppendString(decode[string](value))
	case column.Type == batch.Int:
		column.AppendInt(decode[int64](value))
	case column.Type == batch.Float:
		column.AppendFloat(decode[float64](value))
	case column.Type == batch.Bool:
		column.AppendBool(decode[bool](value))
	case value[0] == '"':
		column.AppendInt(decode[time.Time](value).UnixMicro())
	default:
		column.AppendInt(Seconds(decode[float64](value)))
	}
}

func decode[T any](text []byte) T {
	var value T
	if err := json.Unmarshal(text, &value); err != nil {
		panic(fmt.Sprintf("test row %s: %v", text, err))
	}
	return value
}
