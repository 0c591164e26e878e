package starter

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// mostTitleLines is how many lines a source lets stand above a header.
const mostTitleLines = 30

// A source reads rows of up to mostSourceFields, and a draft has a column for mostFields of them.
const mostSourceFields, mostFields = 100_000, 1000

var (
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([!#-,/:-@[-\x60{-~\t])"?[,;\t|]*$`)
	// valueLike matches what is more likely a number, a date or a time than a name.
	valueLike = regexp.MustCompile(`^[-+]?[.,]?\d[-+\d.,:/ eETZ]*$|\d:\d\d|\b\d{10}|\d{6} \d{6}`)
)

// table is a sample split at one delimiter.
type table struct {
	delimiter string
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
	delimiters := []string{"\t", ";", "|", ","}
	if stated := separatorLine.FindStringSubmatch(sample[0]); stated != nil {
		delimiters, sample = stated[1:], sample[1:]
	} else if unusual := unusualDelimiter(sample); unusual != "" {
		delimiters = slices.Insert(delimiters, 0, unusual)
	}
	versions := [][]string{sample}
	if text := strings.Join(sample, "\n"); strings.Contains(text, `\"`) {
		versions = append(versions, strings.Split(strings.NewReplacer(`\\`, `\`, `\"`, `""`).Replace(text), "\n"))
	}
	var best table
	for _, lines := range versions {
		for _, delimiter := range delimiters {
			if t := splitTable(lines, delimiter); best.width <= 1 || t.width > 1 && t.beats(best) {
				best = t
			}
		}
	}
	return best
}

func (t table) beats(other table) bool {
	if t.agreeing != other.agreeing {
		return t.agreeing > other.agreeing
	}
	return t.header != nil && t.width > other.width && !strings.Contains(other.delimiter, t.delimiter)
}

// unusualDelimiter returns one that each of the first lines has equally often.
func unusualDelimiter(sample []string) string {
	for _, delimiter := range []string{"~|~", "|~|", "|||", "||", "::", "^", "~", "\x01", "\x1f"} {
		count := strings.Count(sample[0], delimiter)
		fits := func(line string) bool { return strings.Count(line, delimiter) == count }
		// Two pipes with nothing between them may be an empty field, but hardly in a header.
		if count > 0 && len(sample) > 1 && fits(sample[1]) && fits(sample[len(sample)/2]) && !strings.ContainsAny(strings.ReplaceAll(sample[0], delimiter, ""), "\t;|,") {
			return delimiter
		}
	}
	return ""
}

// splitRecords is lenient, since the source judges the quotes later.
func splitRecords(sample []string, delimiter string) [][]string {
	const stand = '\x1f'
	var text strings.Builder
	for _, line := range sample {
		if strings.Count(line, delimiter) < mostSourceFields {
			text.WriteString(strings.ReplaceAll(line, delimiter, string(stand)) + "\n")
		}
	}
	reader := csv.NewReader(strings.NewReader(text.String()))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = stand, -1, true, delimiter != "\t"
	records, _ := reader.ReadAll() // With lazy quotes, only a delimiter that cannot be one fails.
	// A quote that is not closed would swallow the lines after it.
	if 2*len(records) <= len(sample) && !strings.Contains(sample[0], `"`) && !slices.ContainsFunc(sample, func(line string) bool { return !strings.Contains(line, delimiter) }) {
		records = nil
		for line := range strings.Lines(text.String()) {
			records = append(records, strings.Split(line, string(stand)))
		}
	}
	for _, record := range records {
		for i := range record {
			record[i] = strings.ReplaceAll(record[i], string(stand), delimiter)
		}
	}
	return records
}

func splitTable(sample []string, delimiter string) table {
	t := table{delimiter: delimiter, records: splitRecords(sample, delimiter)}
	// R leaves the first field, which names the row, out of the header.
	if rows := t.records; len(rows) > 1 && len(rows[1]) == len(rows[0])+1 && len(rows[len(rows)-1]) == len(rows[1]) && strings.HasPrefix(sample[0], `"`) && strings.HasPrefix(sample[1], `"`) &&
		rows[1][len(rows[0])] != "" && !slices.ContainsFunc(rows[0], isValue) && len(rows[0]) > 1 {
		for i, row := range rows[1:] {
			rows[1+i] = row[1:]
		}
	}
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
