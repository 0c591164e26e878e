package starter

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// mostTitleLines is how many lines a source lets stand above a header.
const mostTitleLines = 30

var (
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([[:punct:]\t])"?[,;\t|]*$`)
	// valueLike matches what is more likely a number, a date or a time than a name.
	valueLike = regexp.MustCompile(`^[-+]?[.,]?\d[-+\d.,:/ eETZ]*$|\d:\d\d`)
)

// table is a sample split at one delimiter.
type table struct {
	delimiter rune
	records   [][]string
	// width is the commonest number of fields, less those that are always empty
	// at the end, and agreeing counts the records that have that number.
	width, agreeing int
	regular         bool
	// header is nil if there is none.
	header []string
}

func sniffTable(sample []string) table {
	// On a tie the comma loses, since it may be a decimal mark.
	delimiters := "\t;|,"
	if stated := separatorLine.FindStringSubmatch(sample[0]); stated != nil {
		delimiters, sample = stated[1], sample[1:]
	}
	var best table
	for _, delimiter := range delimiters {
		t := splitTable(sample, delimiter)
		if best.width <= 1 || t.width > 1 && t.beats(best) {
			best = t
		}
	}
	return best
}

func (t table) beats(other table) bool {
	if t.agreeing != other.agreeing {
		return t.agreeing > other.agreeing
	}
	return t.header != nil && t.width > other.width
}

func splitTable(sample []string, delimiter rune) table {
	reader := csv.NewReader(strings.NewReader(strings.Join(sample, "\n")))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	t := table{delimiter: delimiter}
	t.records, _ = reader.ReadAll() // With lazy quotes, only a delimiter that cannot be one fails.
	counts, commonest := map[int]int{}, 0
	for _, record := range t.records {
		// Lines of title may outnumber the rows of a short file.
		if counts[len(record)]++; len(record) > 1 && counts[len(record)] >= counts[commonest] {
			commonest = len(record)
		}
	}
	if counts[commonest] < 2 && len(t.records) > 1 || counts[commonest]*10 < counts[1] || commonest == 0 {
		commonest = 1
	}
	for _, record := range t.records {
		for i := range record {
			if record[i] = strings.TrimSpace(record[i]); record[i] != "" && len(record) == commonest {
				t.width = max(t.width, i+1)
			}
		}
	}
	t.agreeing, t.regular = counts[commonest], counts[commonest]*10 >= len(t.records)*8
	if t.regular || commonest > 1 {
		t.header = t.findHeader()
	}
	return t
}

// findHeader takes the first record that names nearly every field, or else the
// one that names the most, from above the first that is plainly a row.
func (t table) findHeader() (header []string) {
	most := t.width / 2
	for at, record := range t.records[:min(len(t.records), mostTitleLines+1)] {
		if len(record) < t.width || t.width == 0 || t.isComment(at) {
			continue
		}
		record = record[:t.width]
		names := len(slices.Compact(slices.Sorted(slices.Values(append([]string{""}, record...))))) - 1
		switch {
		case !slices.ContainsFunc(record, isValue):
			if names == t.width || names == t.width-1 && record[0] == "" {
				return record
			}
			if names > most {
				header, most = record, names
			}
		case names > max(2, t.width/2) || at == 0 && t.width == 1:
			if header == nil && t.namesValues(at) {
				return record
			}
			return header
		}
	}
	return header
}

// isComment tells a line that starts with # from a header that does, by the names below it.
func (t table) isComment(at int) bool {
	if !strings.HasPrefix(t.records[at][0], "# ") || at+2 >= len(t.records) {
		return false
	}
	next := t.records[at+1]
	return strings.HasPrefix(next[0], "#") || !slices.ContainsFunc(next, isValue) && slices.ContainsFunc(t.records[at+2], isValue)
}

func isValue(cell string) bool {
	return valueLike.MatchString(cell) || slices.Contains(nullWords, cell)
}

// namesValues recognises a header such as "day,2025,2026" by a word above a column of values.
func (t table) namesValues(at int) bool {
	for i, name := range t.records[at][:t.width] {
		below := t.records[at+1:]
		if name != "" && !isValue(name) && len(below) > 1 && !slices.ContainsFunc(below, func(record []string) bool { return i >= len(record) || !isValue(record[i]) }) {
			return true
		}
	}
	return false
}

func (t table) draft(path string) *draft {
	d := &draft{source: source{path: path, format: "csv", headerless: t.header == nil}}
	if t.width > 1 {
		d.delimiter = strings.ReplaceAll(string(t.delimiter), "\t", "tab")
	} else if slices.ContainsFunc(t.records, func(record []string) bool { return strings.Contains(record[0], ",") }) {
		d.delimiter = "tab"
	}
	if d.headerless {
		for i := range max(1, t.width) {
			d.fields = append(d.fields, &field{label: fmt.Sprint("column_", i+1)})
		}
		d.note("No header was found, so the columns are numbered. Give them names, but keep their order.")
	}
	for i, name := range t.header {
		switch first := slices.Index(t.header, name); {
		case name == "":
			d.note("Field %d has no name, so it is left out.", i+1)
		case !slices.Contains(t.header[first+1:], name):
			d.fields = append(d.fields, &field{column: column{from: name}, label: name})
		case i == first:
			d.note("Several fields are called %.80q, so they are left out. To read them, rename them in the file.", name)
		}
	}
	return d
}
