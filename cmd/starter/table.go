package starter

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
)

var (
	prose        = regexp.MustCompile(`\pL.* .*\pL`)
	commaAndWord = regexp.MustCompile(`^,\s*\pL`)
	restOfTime   = whole(`[\d.,:+-]*(?: [A-Z]{3,4})?`)
)

// looksLikeLog reports whether most lines with a time have the marks of a log that happens to hold delimiters.
func (t table) looksLikeLog(namedTable bool) bool {
	var lines []string
	for _, record := range t.records {
		lines = append(lines, strings.Join(record, t.delimiter))
	}
	times := findLogTimes(lines[:min(len(lines), 100)])
	if len(times) == 0 {
		return false
	}
	return times[0].most(func(at sighting) bool {
		cells := t.records[slices.Index(lines, at.line)]
		// In a table the time is a field, or several.
		before, after := at.line[:at.from], at.line[at.to:]
		ownField := (before == "" || strings.HasSuffix(before, t.delimiter)) && (after == "" || strings.HasPrefix(after, t.delimiter))
		switch {
		case t.header != nil && !slices.ContainsFunc(t.header, prose.MatchString) && t.regular:
			return false
		case !ownField && !slices.ContainsFunc(cells, func(cell string) bool {
			rest, found := strings.CutPrefix(cell, at.text())
			return found && restOfTime.MatchString(rest) && !levelWord.MatchString(rest)
		}):
			return true
		}
		if t.header == nil && !namedTable && t.width == 2 && commaAndWord.MatchString(after) {
			return true
		}
		return t.delimiter == "," && slices.ContainsFunc(cells, func(cell string) bool {
			leveled := levelWord.FindStringIndex(cell)
			return prose.MatchString(cell) && (leveled != nil && leveled[0] < 5 || t.header == nil && !namedTable)
		})
	})
}

func (t table) draft(in *input) *draft {
	d := &draft{source: in.source("csv")}
	d.headerless = t.header == nil
	if t.width > 1 {
		d.delimiter = strings.ReplaceAll(t.delimiter, "\t", "tab")
	} else if slices.ContainsFunc(t.records, func(record []string) bool { return strings.Contains(record[0], ",") }) {
		d.delimiter = "tab"
	}
	if d.headerless {
		for i := range min(max(1, t.width), mostFields) {
			d.fields = append(d.fields, &field{label: fmt.Sprint("column_", i+1), anonymous: true})
		}
		d.note("No header was found, so the columns are numbered. Give them names, but keep their order.")
	}
	counts, nameless, repeated := map[string]int{}, []int{}, []string{}
	for _, name := range t.header {
		counts[name]++
	}
	overflow := d.headerless && t.width > mostFields
	for i, name := range t.header {
		switch {
		case name == "":
			nameless = append(nameless, i+1)
		case len(name) > longestName || !hasRoom(len(d.fields)+len(repeated), mostFields, name):
			overflow = true
		case counts[name] == 1:
			d.fields = append(d.fields, &field{column: column{from: name}, label: name})
		default:
			repeated = appendNew(repeated, name)
		}
	}
	for _, position := range nameless[:min(len(nameless), 5)] {
		d.note("Field %d has no name, so it is left out.", position)
	}
	for _, name := range repeated[:min(len(repeated), 5)] {
		d.note("Several fields are called %.80q, so they are left out. To read them, rename them in the file.", name)
	}
	if overflow || len(nameless) > 5 || len(repeated) > 5 {
		d.note("Further fields are left out. A draft has up to %d, each with a name of its own of up to %d bytes.", mostFields, longestName)
	}
	return d
}

// fit is how well some settings read the whole input.
type fit struct {
	rows, bad int
	// multiline is set if a value holds a line end.
	multiline bool
}

func (in *input) fitOf(d *draft) (found fit, err error) {
	columns, err := d.textColumns()
	if err != nil {
		return found, err
	}
	bad, err := in.scan(d.source, columns, func(b *batch.Batch) bool {
		found.rows += b.Len
		for i := range b.Columns {
			for row := range b.Len {
				found.multiline = found.multiline || bytes.IndexByte(b.Columns[i].Text(row), '\n') >= 0
			}
		}
		return true
	})
	found.bad = bad.count
	return found, err
}

// chooseQuoting turns from the usual quotes to another kind if that reads rows which they do not.
func (in *input) chooseQuoting(d *draft) (fit, error) {
	best, err := in.fitOf(d)
	if err != nil || best.bad == 0 && !best.multiline {
		return best, err
	}
	usual := d.source
	for _, kind := range []struct{ quote, escape string }{{escape: `\`}, {quote: "none"}} {
		other := *d
		other.source, other.quote, other.escape = usual, kind.quote, kind.escape
		// Lines that are each a whole row are not parts of one quoted value.
		if found, err := in.fitOf(&other); err == nil && found.rows > best.rows && (found.bad == 0 || found.bad < best.bad && kind.quote == "") {
			best, d.source = found, other.source
		}
	}
	if d.quote != "" {
		d.note("Quotes are read as text like any other, since every line is then a row. If they enclose values, remove %s.", d.say(advice.Setting, "quote", "none"))
	}
	return best, nil
}
