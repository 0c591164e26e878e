package encode

import (
	"cmp"
	"fmt"
	"regexp"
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
	warn      func(key, message string)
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
		w.cells = append(w.cells, csvCell{field.Name, f.csv(t), isText, escapeFormulas && startsWithText(t)})
	}
	return Encoder{Extension: "csv", AppendRow: w.appendRow, csv: w}, nil
}

func startsWithText(t sqltype.Type) bool { return t.Holds(sqltype.Char) || t.Holds(sqltype.VarChar) }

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
		if cell.guarded && isFormula(dst[start:]) && !inert.Match(dst[start:]) {
			dst = slices.Insert(dst, start, '\'')
			w.warnOfFormula(cell.name)
		}
		if w.needsQuotes(dst[start:]) {
			// The text is quoted into the space after it, and then moved back.
			end := len(dst)
			dst = w.appendQuoted(dst, dst[start:])
			dst = append(dst[:start], dst[end:]...)
		}
	}
	return dst
}

// inert matches dashes, and a minus before words and numbers, with no operator, call or name of a cell among them.
var inert = regexp.MustCompile(`^\s*-+(?:(?:[ .,:;_]|\pL+\b|\pL{4,}\d+|\d|[^\x00-\x7f]|;-\d))*$`)

func (w *flinkCSV) warnOfFormula(column string) {
	if w.warn != nil {
		w.warn("formula", fmt.Sprintf("text in the column %q got an apostrophe before it, since a spreadsheet would run it as a formula; "+
			"if only programs read the CSV, set 'csv.escape-formulas' = 'false' (in a job file, escape_formulas: false)", column))
		w.warn = nil
	}
}

func (w *flinkCSV) needsQuotes(text []byte) bool {
	if w.quote == noCharacter {
		return false
	}
	units := 0
	for _, char := range string(text) {
		if units += utf16.RuneLen(char); char < w.leastSafe || char == w.escape || units > longestUnquoted {
			return true
		}
	}
	return false
}

func (w *flinkCSV) appendQuoted(dst, text []byte) []byte {
	dst = utf8.AppendRune(dst, w.quote)
	plainFrom := 0
	for i, char := range string(text) {
		if char == w.quote || char == w.escape {
			dst, plainFrom = utf8.AppendRune(append(dst, text[plainFrom:i]...), char), i
		}
	}
	return utf8.AppendRune(append(dst, text[plainFrom:]...), w.quote)
}
