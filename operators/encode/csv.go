package encode

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

func (s Settings) csvHeader(schema batch.Schema) (header []byte) {
	for i, field := range schema {
		if i > 0 {
			header = append(header, ',')
		}
		header = appendCSVText(header, []byte(field.Name), s.EscapeFormulas)
	}
	return append(header, '\n')
}

func (s Settings) appendCSVRow(dst []byte, rows *batch.Batch, row int) []byte {
	start := len(dst)
	for i := range rows.Columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch column := &rows.Columns[i]; {
		case column.IsNull(row):
		case column.Type == batch.String:
			dst = appendCSVText(dst, column.Text(row), s.EscapeFormulas)
		default:
			cell := len(dst)
			// Base64 can be empty, or start as a formula does.
			if dst = column.AppendPlain(dst, row); column.Type.IsNested() || column.Type == batch.Bytes {
				// The text is quoted into the space after it, and then moved back.
				end := len(dst)
				dst = appendCSVText(dst, dst[cell:], s.EscapeFormulas)
				dst = append(dst[:cell], dst[end:]...)
			}
		}
	}
	if len(dst) == start {
		// Readers skip a blank line, which would lose a row that is one null.
		dst = append(dst, `""`...)
	}
	return dst
}

// needsQuotes reports whether a reader could take a CSV field for something else without them.
func needsQuotes(text []byte) bool {
	// Semicolons and tabs are quoted for readers that guess the delimiter.
	return len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) || bytes.ContainsAny(text, ",\"\r\n;\t")
}

func appendCSVText(dst, text []byte, escapeFormulas bool) []byte {
	escape := escapeFormulas && isFormula(text)
	if !escape && !needsQuotes(text) {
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
