package encode

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

const (
	// noCharacter stands for a quote or an escape that is not set.
	noCharacter = -1
	// longestUnquoted counts units of UTF-16. Flink quotes longer text without looking at it.
	longestUnquoted = 24
)

type flinkCSV struct {
	cells                    []csvCell
	delimiter, quote, escape rune
	// Text is quoted if it has a character below leastSafe.
	leastSafe rune
	null      string
	// These belong to one instance.
	warn   func(topic, message string)
	warned []string
}

type csvCell struct {
	name  string
	spell speller
	// isText is set if it is quoted where need be, and guarded if a formula in it is escaped.
	isText, guarded bool
}

func (f *Flink) csvEncoder(fields []sqltype.Field, escapeFormulas bool) (Encoder, error) {
	w, quote := &flinkCSV{null: f.Null}, `"`
	if f.Quote != nil {
		quote = *f.Quote
	}
	for _, setting := range []struct {
		name, text string
		into       *rune
	}{{"delimiter", cmp.Or(f.Delimiter, ","), &w.delimiter}, {"quote", quote, &w.quote}, {"escape", f.Escape, &w.escape}} {
		if utf8.RuneCountInString(setting.text) > 1 {
			return Encoder{}, operator.At("flink", setting.name).Errorf("%q is not one character; write one, such as ;", setting.text)
		}
		*setting.into = append([]rune(setting.text), noCharacter)[0]
	}
	if w.delimiter == w.quote {
		return Encoder{}, operator.At("flink", "delimiter").Errorf("the delimiter is also the quote, so no reader could tell the fields apart; change one")
	}
	w.leastSafe = max(w.delimiter, w.quote, '\n') + 1
	for _, field := range fields {
		t := field.Type
		if t.Holds(sqltype.Map) || t.Holds(sqltype.Multiset) || slices.ContainsFunc(t.Fields, func(part sqltype.Field) bool { return part.Type.IsNested() }) {
			return Encoder{}, operator.At("format").Errorf("the column %q has the type %s, and Flink's CSV holds only single values, and arrays and rows of those; write JSON, or make it text", field.Name, t.Name())
		}
		isText := t.IsText() || t.IsBytes() || t.IsTime() || t.IsNested()
		w.cells = append(w.cells, csvCell{field.Name, f.csv(t), isText, escapeFormulas && (t.Holds(sqltype.Char) || t.Holds(sqltype.VarChar))})
	}
	return Encoder{Extension: "csv", AppendRow: w.appendRow, csv: w}, nil
}

func (f *Flink) csv(t sqltype.Type) speller {
	part := func(t sqltype.Type) speller { return orNull(f.Null, f.csv(t)) }
	switch between := cmp.Or(f.ItemDelimiter, ";"); t.Kind {
	case sqltype.Array:
		return joinItems("", between, "", part(t.Item()))
	case sqltype.Row:
		return joinFields("", between, "", spellersOf(t.Fields, part)...).ofStruct
	case sqltype.Time:
		return ofInt(func(dst []byte, micros int64) []byte { return appendTimeOfDay(dst, micros, 0) })
	default:
		return f.plain(t)
	}
}

func (w *flinkCSV) appendRow(dst []byte, rows *batch.Batch, row int) []byte {
	for i := range w.cells {
		if i > 0 {
			dst = utf8.AppendRune(dst, w.delimiter)
		}
		cell, column, start := &w.cells[i], &rows.Columns[i], len(dst)
		if column.IsNull(row) {
			dst = append(dst, w.null...)
			continue
		}
		if dst = cell.spell(dst, column, row); !cell.isText {
			continue
		}
		if cell.guarded && isFormula(dst[start:]) && !isInert(dst[start:]) {
			dst = slices.Insert(dst, start, '\'')
			w.warnOnce(formulaWarning, cell.name)
		}
		if w.quote == noCharacter {
			if bytes.ContainsRune(dst[start:], w.delimiter) || bytes.ContainsAny(dst[start:], "\r\n") {
				w.warnOnce(unquotedWarning, cell.name)
			}
		} else if w.needsQuotes(dst[start:]) {
			dst = w.quoteFrom(dst, start)
		}
	}
	return dst
}

func (w *flinkCSV) needsQuotes(text []byte) bool {
	units, escape := 0, w.escape
	if escape == noCharacter {
		escape = '\\'
	}
	for i := 0; i < len(text); {
		char, width := rune(text[i]), 1
		if units++; char >= utf8.RuneSelf {
			char, width = utf8.DecodeRune(text[i:])
			units += utf16.RuneLen(char) - 1
		}
		if char < w.leastSafe || char == escape || units > longestUnquoted {
			return true
		}
		i += width
	}
	return false
}

// quoteFrom quotes the end of dst.
func (w *flinkCSV) quoteFrom(dst []byte, start int) []byte {
	end, text := len(dst), dst[start:]
	if w.quote < utf8.RuneSelf && bytes.IndexByte(text, byte(w.quote)) < 0 && (w.escape == noCharacter || !bytes.ContainsRune(text, w.escape)) {
		dst = append(dst, 0, byte(w.quote))
		copy(dst[start+1:], text)
		dst[start] = byte(w.quote)
		return dst
	}
	// The text is quoted into the space after it, and then moved back.
	dst = utf8.AppendRune(dst, w.quote)
	plainFrom := 0
	for i := 0; i < len(text); {
		char, width := utf8.DecodeRune(text[i:])
		if char == w.quote || char == w.escape {
			dst, plainFrom = append(dst, text[plainFrom:i+width]...), i
		}
		i += width
	}
	dst = utf8.AppendRune(append(dst, text[plainFrom:]...), w.quote)
	return append(dst[:start], dst[end:]...)
}
