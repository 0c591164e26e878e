// Package encode writes rows as JSON lines or CSV, for any sink.
package encode

import "github.com/tidemark/tidemark/batch"

// Settings is embedded in the settings of a sink that writes rows as text.
type Settings struct {
	Format         string `setting:"format" oneof:"json csv" doc:"Whether to write JSON lines (the default) or CSV."`
	EscapeFormulas bool   `setting:"escape_formulas" doc:"Whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it; true by default."`
}

// Defaults returns the settings that a job file starts from.
func Defaults() Settings { return Settings{Format: "json", EscapeFormulas: true} }

// Encoder writes the rows of one schema. It has no state, so instances may share it.
type Encoder struct {
	// Extension ends a file's name, after the dot.
	Extension string
	// Header is the line that starts each file or stream. JSON has none.
	Header []byte
	// AppendRow writes one row, with no newline.
	AppendRow func(dst []byte, rows *batch.Batch, row int) []byte
}

// Encoder returns the encoder for rows of this schema.
func (s Settings) Encoder(schema batch.Schema) Encoder {
	if s.Format == "csv" {
		return Encoder{Extension: "csv", Header: s.csvHeader(schema), AppendRow: s.appendCSVRow}
	}
	return Encoder{Extension: "jsonl", AppendRow: batch.NewJSONWriter(schema).AppendRow}
}

// AppendLines writes every row, each with a newline.
func (e Encoder) AppendLines(dst []byte, rows *batch.Batch) []byte {
	for row := range rows.Len {
		dst = append(e.AppendRow(dst, rows, row), '\n')
	}
	return dst
}
