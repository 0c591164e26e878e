package starter

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/parquet"
)

// A file's format is told from its first lines, up to either limit.
const sampleLines, sampleBytes = 500, 2 << 20

var (
	jsonStart  = regexp.MustCompile("^(```\\w*)?\\s*(\\[\\s*)?\\{\\s*[\"}]")
	arrayStart = regexp.MustCompile(`^\s*\[\s*\[\s*["\d-][^\]]*,`)
	tableName  = regexp.MustCompile(`(?i)\.[ct]sv(\.\w+)?$`)
)

// sniff finds the input's format and fields.
func (in *input) sniff() (*draft, error) {
	partitions, err := in.partitions()
	if err != nil {
		return nil, err
	}
	if d, err := in.sniffParquet(partitions[0]); d != nil || err != nil {
		return d, err
	}
	if err := in.checkText(in.source("lines"), nil); err != nil {
		return nil, err
	}
	sample, bad, err := in.sample()
	switch {
	case err != nil:
		return nil, err
	case isJSON(sample) || jsonStart.MatchString(bad.raw):
		return in.sniffJSON("")
	case arrayStart.MatchString(strings.Join(sample[:min(len(sample), 4)], "") + bad.raw):
		return nil, fmt.Errorf("%s holds JSON arrays, whose values have no names; write an object for each row, or CSV, as jq -r '.[] | @csv' does", in.Path)
	case len(sample) == 0 || strings.Join(strings.Fields(strings.Join(sample, "")), "") == "[]":
		return nil, in.errNoRows(bad)
	}
	return in.sniffText(sample, tableName.MatchString(partitions[0]))
}

func (in *input) sample() (lines []string, bad skipped, err error) {
	return in.sampleOf(func(string) bool { return true })
}

func (in *input) sampleOf(wanted func(line string) bool) (lines []string, bad skipped, err error) {
	size := 0
	wantsMore := func() bool { return len(lines) < sampleLines && (size < sampleBytes || len(lines) < 3) }
	bad, err = in.scan(in.source("lines"), nil, func(rows *batch.Batch) bool {
		for row := 0; row < rows.Len && wantsMore(); row++ {
			if line := string(rows.Columns[0].Text(row)); wanted(line) {
				lines, size = append(lines, line), size+len(line)
			}
		}
		return wantsMore()
	})
	return lines, bad, err
}

// sniffText tells a table from a log, whose times and messages may hold commas.
func (in *input) sniffText(sample []string, namedTable bool) (*draft, error) {
	if d := in.sniffPreset(sample); d != nil {
		if fit, err := in.fitOf(d); err != nil || fit.bad == 0 {
			if fit.multiline {
				d.note(continuedNote)
			}
			return d, err
		}
	}
	t := sniffTable(sample)
	var asTable *draft
	if namedTable && t.header != nil || t.width > 1 && !t.looksLikeLog(namedTable) {
		asTable = t.draft(in)
		fit, err := in.chooseQuoting(asTable)
		// Without a header, the lines that do not fit are as good as those that do.
		if err != nil || fit.bad == 0 || t.header != nil && (namedTable || fit.bad <= fit.rows/4) {
			return asTable, err
		}
	}
	if d, err := in.sniffLog(sample); d != nil || err != nil {
		return d, err
	}
	if namedTable || asTable != nil && t.regular {
		return cmp.Or(asTable, t.draft(in)), nil
	}
	return &draft{source: in.source("lines"), fields: newFields(batch.Schema{{Name: "line", Type: batch.String}}), notes: []string{
		"The lines are in no known form, so each is one column. To cut them up, add a pattern with named groups.",
	}}, nil
}

func isJSON(sample []string) bool {
	objects := 0
	for _, line := range sample {
		if jsonStart.MatchString(line) {
			objects++
		}
	}
	return 2*objects > len(sample) || jsonStart.MatchString(strings.Join(sample[:min(len(sample), 4)], ""))
}

// sniffParquet returns nil for any other file.
func (in *input) sniffParquet(partition string) (*draft, error) {
	file, err := os.Open((&operator.Planner{Dir: in.Dir}).Path(filepath.FromSlash(partition)))
	if err != nil {
		return nil, nil // The source will say why, or read it from where it is.
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !parquet.IsWhole(file, info.Size()) {
		return nil, err
	}
	schema, others, err := parquet.Fields(partition, file, info.Size())
	if err != nil {
		return nil, err
	}
	if len(schema) == 0 {
		return nil, fmt.Errorf("%s has no field that a column can hold; write it again with other types", partition)
	}
	d := &draft{source: source{path: in.Path, format: format.Parquet, timezone: in.Timezone, inSQL: in.SQL}, fields: newFields(schema)}
	if len(others) > 0 {
		d.note("No column can hold the fields %.200q, so they are left out.", others)
	}
	return d, nil
}

// newFields returns fields whose types the format states.
func newFields(schema batch.Schema) []*field {
	var fields []*field
	for _, stated := range schema {
		fields = append(fields, &field{column: column{from: stated.Name}, label: stated.Name, stated: stated.Type.String()})
	}
	return fields
}
