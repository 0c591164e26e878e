package sink

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// Encoding holds the settings of the sinks that write rows as text. It is
// exported so that a job file's decoder can reach it where it is embedded.
type Encoding struct {
	Format         string `setting:"format" oneof:"json csv" doc:"Whether to write JSON lines (the default) or CSV with a header."`
	EscapeFormulas bool   `setting:"escape_formulas" doc:"Whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it; true by default."`
}

var defaultEncoding = Encoding{Format: "json", EscapeFormulas: true}

type encoder struct {
	extension string
	// header starts each file or stream.
	header    []byte
	appendRow func(dst []byte, rows *batch.Batch, row int) []byte
}

func (e Encoding) encoder(schema batch.Schema) encoder {
	if e.Format != "csv" {
		return encoder{extension: "jsonl", appendRow: batch.NewJSONWriter(schema).AppendRow}
	}
	var header []byte
	for i, field := range schema {
		if i > 0 {
			header = append(header, ',')
		}
		header = appendCSVText(header, []byte(field.Name), e.EscapeFormulas)
	}
	return encoder{extension: "csv", header: append(header, '\n'), appendRow: e.appendCSVRow}
}

func (e encoder) appendLines(dst []byte, rows *batch.Batch) []byte {
	for row := range rows.Len {
		dst = append(e.appendRow(dst, rows, row), '\n')
	}
	return dst
}

func (e Encoding) appendCSVRow(dst []byte, rows *batch.Batch, row int) []byte {
	start := len(dst)
	for i := range rows.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch column := &rows.Columns[i]; {
		case column.IsNull(row):
		case column.Type == batch.String:
			dst = appendCSVText(dst, column.Text(row), e.EscapeFormulas)
		default:
			cell := len(dst)
			if dst = column.AppendJSON(dst, row); column.Type.IsList() {
				// The JSON is quoted into the space after it, and then moved back.
				end := len(dst)
				dst = appendCSVText(dst, dst[cell:], false)
				dst = append(dst[:cell], dst[end:]...)
			} else if dst[cell] == '"' {
				dst = append(dst[:cell], dst[cell+1:len(dst)-1]...)
			}
		}
	}
	if len(dst) == start {
		// Readers skip a blank line, which would lose a row that is one null.
		dst = append(dst, `""`...)
	}
	return dst
}

func appendCSVText(dst, text []byte, escapeFormulas bool) []byte {
	escape := escapeFormulas && isFormula(text)
	// Semicolons and tabs are quoted for readers that guess the delimiter.
	if !escape && len(text) > 0 && text[0] != ' ' && text[len(text)-1] != ' ' && !bytes.ContainsAny(text, ",\"\r\n;\t") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	if escape {
		dst = append(dst, '\'')
	}
	for _, char := range text {
		if char == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, char)
	}
	return append(dst, '"')
}

// harmless matches a signed number and a lone sign, neither of which computes anything.
var harmless = regexp.MustCompile(`^[+-](\d*\.?\d+([eE][+-]?\d+)?)?$`)

func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && strings.IndexByte("=+-@", text[0]) >= 0 && !harmless.Match(text)
}
