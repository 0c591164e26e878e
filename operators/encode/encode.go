// Package encode writes rows as text, for any sink.
package encode

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Settings is embedded in the settings of a sink that writes rows as text.
type Settings struct {
	Format         string `setting:"format" oneof:"json csv raw print" doc:"Whether to write JSON lines (the default), CSV, the value of a lone column, or rows as Flink prints them."`
	EscapeFormulas bool   `setting:"escape_formulas" doc:"Whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it; true by default."`
	Flink          *Flink `setting:"flink" doc:"Spells values as Flink's formats do, and leaves out CSV's header."`
}

// Defaults returns the settings that a job file starts from.
func Defaults() Settings { return Settings{Format: "json", EscapeFormulas: true} }

// Encoder writes the rows of one schema. It has no state, so instances may share it.
type Encoder struct {
	// Extension ends a file's name, after the dot.
	Extension string
	// Header is the line that starts each file or stream, if there is one.
	Header []byte
	// AppendRow writes one row, with no newline.
	AppendRow func(dst []byte, rows *batch.Batch, row int) []byte
	// raw names the lone column, if a row is only its value.
	raw *string
	// csv is set if it may change text that a program expects to read back.
	csv *flinkCSV
}

// Encoder returns the encoder for rows of this schema.
func (s Settings) Encoder(schema batch.Schema) (Encoder, error) {
	switch {
	case s.Flink == nil && s.Format == "csv":
		return Encoder{Extension: "csv", Header: s.csvHeader(schema), AppendRow: s.appendCSVRow}, nil
	case s.Flink == nil && s.Format != "raw" && s.Format != "print":
		return Encoder{Extension: "jsonl", AppendRow: batch.NewJSONWriter(schema).AppendRow}, nil
	case s.Flink == nil:
		s.Flink = &Flink{}
	}
	fields, err := s.Flink.Fields(schema)
	if err != nil {
		return Encoder{}, err
	}
	switch s.Format {
	case "csv":
		return s.Flink.csvEncoder(fields, s.EscapeFormulas)
	case "raw":
		return s.Flink.rawEncoder(fields)
	case "print":
		return s.Flink.printEncoder(fields), nil
	}
	return s.Flink.jsonEncoder(fields), nil
}

// For returns the encoder of one instance, which warns of text that will not be read back as it was.
func (e Encoder) For(ctx operator.Context) Encoder {
	if e.csv != nil {
		own := *e.csv
		own.warn = ctx.Warn
		e.AppendRow = own.appendRow
	}
	return e
}

// IsAbsent reports whether a row is a lone null, for which the raw format has no bytes.
func (e Encoder) IsAbsent(rows *batch.Batch, row int) bool {
	return e.raw != nil && rows.Columns[0].IsNull(row)
}

// CheckLines refuses rows that cannot be written as lines.
func (e Encoder) CheckLines(rows *batch.Batch) error {
	for row := 0; e.raw != nil && row < rows.Len; row++ {
		if e.IsAbsent(rows, row) {
			return fmt.Errorf("the column %q is null, which the raw format cannot write; leave such rows out, or give them a value", *e.raw)
		}
	}
	return nil
}

// AppendLines writes every row, each with a newline.
func (e Encoder) AppendLines(dst []byte, rows *batch.Batch) []byte {
	for row := range rows.Len {
		dst = append(e.AppendRow(dst, rows, row), '\n')
	}
	return dst
}
