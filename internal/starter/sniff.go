package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/operators/format"
	"github.com/tidemark/tidemark/internal/operators/parquet"
	"github.com/tidemark/tidemark/operator"
)

// sampleLines is how many lines show a file's format.
const sampleLines = 200

var (
	jsonStart  = regexp.MustCompile("^(```\\w*)?\\s*(\\[\\s*)?\\{\\s*[\"}]")
	arrayStart = regexp.MustCompile(`^\s*\[\s*\[\s*["\d-][^\]]*,`)
	tableName  = regexp.MustCompile(`(?i)\.[ct]sv(\.\w+)?$`)
)

// sniff finds the input's format and fields.
func (in *input) sniff() (*draft, error) {
	lines := source{path: in.Path, format: "lines"}
	_, partitions, err := in.open(lines, nil)
	if err != nil {
		return nil, err
	}
	if d, err := in.sniffParquet(partitions[0]); d != nil || err != nil {
		return d, err
	}
	var sample []string
	bad, err := in.scan(lines, nil, func(rows *batch.Batch) bool {
		for row := range min(rows.Len, sampleLines-len(sample)) {
			sample = append(sample, string(rows.Columns[0].Text(row)))
		}
		return len(sample) < sampleLines
	})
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
	if d := in.sniffLog(sample, presetLogs); d != nil {
		return d, nil
	}
	t := sniffTable(sample)
	// Commas in a log's times or messages can look like delimiters, but give no header.
	if !tableName.MatchString(partitions[0]) && (t.header == nil || t.width == 1) {
		if d := in.sniffLog(sample, patternLogs); d != nil {
			return d, nil
		}
		if !t.regular || t.width == 1 {
			return &draft{source: lines, fields: newFields(batch.Schema{{Name: "line", Type: batch.String}}), notes: []string{
				"The lines are in no known form, so each is one column. To cut them up, add a pattern with named groups.",
			}}, nil
		}
	}
	return t.draft(in.Path), nil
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
		return nil, fmt.Errorf("%s has only lists and maps, and a column holds one value for each row; flatten it when it is written", partition)
	}
	d := &draft{source: source{path: in.Path, format: format.Parquet}, fields: newFields(schema)}
	if len(others) > 0 {
		d.note("No column can hold the fields %.200q, so they are left out.", others)
	}
	return d, nil
}

// logKind is a log that can be told by its lines.
type logKind struct {
	preset, pattern string
	// layout is its time's, if that needs one.
	layout string
}

const (
	logLevel = `(?:[\[(]?(?P<level>(?i:trace|debug|info|notice|warn|warning|error|severe|fatal|critical))\b[\])]?[\s:|-]*)?`
	logTime  = `\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?`
)

var (
	presetLogs  = []logKind{{preset: "apache"}, {preset: "apache-error"}, {preset: "nginx-error"}}
	patternLogs = []logKind{
		{pattern: `^\[?(?P<time>` + logTime + `)\]?:?\s[\s|-]*` + logLevel + `(?P<message>.*)$`},
		{pattern: `^(?P<time>\w{3} [ \d]\d \d\d:\d\d:\d\d) (?P<host>\S+) (?P<program>[^\s:\[]+)(?:\[(?P<pid>\d+)\])?: ?(?P<message>.*)$`, layout: "%b %e %H:%M:%S"},
	}
)

// sniffLog returns a draft for the first kind that fits the sample, or nil.
func (in *input) sniffLog(sample []string, kinds []logKind) *draft {
	for _, kind := range kinds {
		compiled, err := (&format.Settings{Preset: kind.preset, Pattern: kind.pattern, OnError: operator.OnError{OnError: "skip"}}).Compile()
		if err != nil {
			continue
		}
		chunk, err := compiled.NewDecoder("sample", strings.NewReader(strings.Join(sample, "\n")+"\n")).Read(len(sample))
		// Stack traces can be most of a log, but then its first line fits.
		if err != nil || chunk.Rows == nil || chunk.Rows.Len*2 < len(sample) && chunk.Rows.Line(0) > 1 {
			continue
		}
		d := &draft{source: source{path: in.Path, format: "lines", preset: kind.preset, pattern: kind.pattern}, fields: newFields(compiled.Schema())}
		if kind.layout != "" {
			d.fields[0].layout = kind.layout
			d.note("The log's times have no year, so they are read as times in 1900.")
		}
		return d
	}
	return nil
}

// newFields returns fields whose types the format states.
func newFields(schema batch.Schema) []*field {
	var fields []*field
	for _, stated := range schema {
		fields = append(fields, &field{column: column{from: stated.Name}, label: stated.Name, stated: stated.Type.String()})
	}
	return fields
}
