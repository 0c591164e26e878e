// Package format decodes CSV, JSON and lines of text into batches.
package format

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
)

// Settings is embedded in the settings of every source that decodes.
type Settings struct {
	Format     string                 `setting:"format" oneof:"csv json lines parquet raw" doc:"How rows are written; by default, what the paths' extensions say."`
	Schema     operator.Named[Column] `setting:"schema" doc:"The columns to read, each with its type."`
	Header     *bool                  `setting:"header" doc:"Whether CSV starts with the names of its fields (the default); if not, columns go by position."`
	Delimiter  string                 `setting:"delimiter" doc:"The text between CSV fields; a comma, semicolon, tab or pipe is detected."`
	Quote      string                 `setting:"quote" doc:"The mark around CSV fields, a double quote by default, or none if quotes are plain text."`
	Escape     string                 `setting:"escape" doc:"The mark before a quote, delimiter or line end that is part of a CSV field, such as a backslash."`
	Encoding   string                 `setting:"encoding" doc:"The IANA name of the encoding of text that has no byte order mark, such as windows-1252; UTF-8 by default."`
	Decimal    string                 `setting:"decimal" oneof:"point comma" doc:"The decimal mark, which settles what 1,234 and 1.234 mean."`
	Pattern    string                 `setting:"pattern" doc:"For lines, a regular expression with a named group for each column."`
	Preset     string                 `setting:"preset" oneof:"apache apache-common apache-combined apache-error nginx nginx-error" doc:"For lines, a kind of log, in place of a pattern and a schema."`
	RowStart   string                 `setting:"row_start" doc:"For lines, a regular expression that the first line of each row matches; other lines continue the row before."`
	RowTimeout *time.Duration         `setting:"row_timeout" doc:"With row_start, how long a stream or a followed file must be still for its last row to be whole; 5s by default."`
	Explode    string                 `setting:"explode" doc:"For JSON, the path of an array; each of its elements becomes a row."`
	DateOrder  string                 `setting:"date_order" oneof:"dmy mdy ymd" doc:"The order of day, month and year, which settles what 03/04/2026 and 03/04/26 mean."`
	Year       *int                   `setting:"year" doc:"The year of the first row, for a layout that has none; by default, the latest that does not put it in the future."`
	Nulls      []string               `setting:"nulls" doc:"Values that mean null, besides the empty cell."`
	Timezone   string                 `setting:"timezone" doc:"The zone of timestamps that name none, such as Europe/Berlin; UTC by default."`
	Flink      *Flink                 `setting:"flink" doc:"Reads as Flink's formats do, with SQL's types in the schema."`
	operator.OnError
}

// Format is a valid way to decode. It is safe to share.
type Format struct {
	name      string
	fields    []field
	header    bool
	delimiter string
	quoting
	// quoteIsGiven is set if the settings vouch for the quotes.
	quoteIsGiven bool
	// charset is nil for UTF-8.
	charset encoding.Encoding
	// year is 0 unless it is given, and now tells the time that decides it then.
	year      int
	now       func() time.Time
	decimal   byte
	dateOrder string
	explode   string
	shape     lineShape
	rowStart  rowStart
	// misfit says what is wrong with a line that does not have the shape.
	misfit  string
	nulls   []string
	zone    *time.Location
	onError operator.OnError
	// flink is nil unless its rules apply.
	flink *flinkRules
}

var formatByExtension = map[string]string{
	".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".parquet": Parquet,
}

// Compile checks the settings. The paths, if any, tell the format when it is not set.
func (s *Settings) Compile(paths ...string) (*Format, error) {
	f := &Format{
		name:      s.FormatName(paths),
		header:    s.Header == nil || *s.Header,
		decimal:   map[string]byte{"point": '.', "comma": ','}[s.Decimal],
		dateOrder: s.DateOrder,
		explode:   strings.TrimPrefix(s.Explode, outerPrefix),
		onError:   s.OnError,
		now:       time.Now,
	}
	switch {
	case f.name == "":
		return nil, operator.At("format").Errorf("the format is not given; add format: csv, format: json or format: lines")
	case f.name == Raw && !s.AsFlink():
		return nil, operator.At("format").Errorf("raw is one of Flink's formats; add flink: true, or use format: lines")
	case f.name == Parquet && len(paths) == 0:
		return nil, operator.At("format").Errorf("%w", errParquetStream)
	case f.name != "lines" && s.Pattern != "":
		return nil, operator.At("pattern").Errorf("%s takes no pattern; remove it, or use format: lines", f.name)
	case f.name != "lines" && s.Preset != "":
		return nil, operator.At("preset").Errorf("%s takes no preset; remove it, or use format: lines", f.name)
	case f.name != "lines" && s.RowStart != "":
		return nil, operator.At("row_start").Errorf("%s shows where its rows start; remove row_start, or use format: lines", f.name)
	case f.name != "lines" && s.RowTimeout != nil:
		return nil, operator.At("row_timeout").Errorf("%s shows where its rows end; remove row_timeout", f.name)
	case f.name != "json" && s.Explode != "":
		return nil, operator.At("explode").Errorf("only JSON can be exploded, and this is %s; remove explode, or use format: json", f.name)
	case f.name != "csv" && s.Delimiter != "":
		return nil, operator.At("delimiter").Errorf("%s has no delimiter; remove it, or use format: csv", f.name)
	case f.name != "csv" && s.Quote != "":
		return nil, operator.At("quote").Errorf("only CSV has a choice of quotes, and this is %s; remove quote, or use format: csv", f.name)
	case f.name != "csv" && s.Escape != "":
		return nil, operator.At("escape").Errorf("only CSV has a choice of escapes, and this is %s; remove escape, or use format: csv", f.name)
	case f.name == Parquet && s.Encoding != "":
		return nil, operator.At("encoding").Errorf("Parquet's text is always UTF-8; remove encoding")
	case s.Year != nil && (*s.Year < 100 || *s.Year > 9999):
		return nil, operator.At("year").Errorf("%d is not a year from 100 to 9999; write it in full, such as 2026", *s.Year)
	case f.name != "csv" && s.Header != nil && *s.Header:
		return nil, operator.At("header").Errorf("%s has no header; remove it, or use format: csv", f.name)
	}
	for _, null := range s.Nulls {
		f.nulls = append(f.nulls, strings.TrimSpace(null))
	}
	if s.Year != nil {
		f.year = *s.Year
	}
	var err error
	if f.charset, err = parseEncoding(s.Encoding); err != nil {
		return nil, err
	}
	if f.zone, err = zones.Load(s.Timezone); err != nil {
		return nil, operator.At("timezone").Wrap(err)
	}
	switch {
	case s.AsFlink():
		err = f.compileFlink(s)
	case f.name == "lines":
		err = f.compileLines(s)
	default:
		err = cmp.Or(f.compileSyntax(s), f.compileFields(s.Schema))
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// FormatName returns the format that the settings give or the paths imply, or "".
func (s *Settings) FormatName(paths []string) string {
	switch {
	case s.Format != "":
		return s.Format
	case s.Pattern != "" || s.Preset != "" || s.RowStart != "":
		return "lines"
	case s.Explode != "":
		return "json"
	}
	name := ""
	for i, path := range paths {
		path = strings.ToLower(path)
		for _, compressed := range []string{".gz", ".gzip", ".zst", ".zstd"} {
			path = strings.TrimSuffix(path, compressed)
		}
		implied := formatByExtension[filepath.Ext(path)]
		if i > 0 && implied != name {
			return ""
		}
		name = implied
	}
	return name
}

// Schema returns the columns of the decoded rows.
func (f *Format) Schema() batch.Schema {
	schema := make(batch.Schema, len(f.fields))
	for i, field := range f.fields {
		schema[i] = field.Field
	}
	return schema
}
