package sink

import (
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
)

type foldersSettings struct {
	Pattern  string `setting:"pattern,required,shorthand" doc:"The subfolder's path, with strftime directives, such as %Y/%m/%d."`
	Time     string `setting:"time" doc:"The timestamp or date column to go by; by default window_start, or else the rows' event time."`
	Timezone string `setting:"timezone" doc:"The zone whose dates name the subfolders, such as Europe/Berlin; UTC by default."`
}

const (
	// nullTimeFolder takes the rows whose time is null.
	nullTimeFolder = "no-time"
	// eventTime stands in for a column's position.
	eventTime = -1
)

var (
	directive      = regexp.MustCompile(`%.?`)
	knownDirective = regexp.MustCompile(`^%[YymdHMFjGVuabAB]$`)
)

// sorter names the subfolder of each row.
type sorter interface {
	// run returns a row's subfolder, which lasts until the next call, and the end of
	// a run of rows that share it.
	run(rows *batch.Batch, from int) (subfolder []byte, to int)
}

// timeSorter with no pattern puts all rows in the folder itself.
type timeSorter struct {
	pattern string
	column  int
	zone    *time.Location
	name    []byte
}

func (s *foldersSettings) compile(input operator.Stream) (timeSorter, error) {
	if s == nil {
		return timeSorter{}, nil
	}
	at, pattern := operator.At("folders"), strings.TrimSuffix(s.Pattern, "/")
	directives := directive.FindAllString(pattern, -1)
	if len(directives) == 0 {
		return timeSorter{}, at.Errorf("%q has no part of a date in it; write a pattern such as date=%%Y-%%m-%%d", s.Pattern)
	}
	for _, found := range directives {
		if !knownDirective.MatchString(found) {
			return timeSorter{}, at.Errorf("%s cannot name a folder; use %%Y, %%m, %%d, %%H, %%M, %%F, %%y, %%j, %%G, %%V, %%u, %%a, %%A, %%b or %%B", found)
		}
	}
	for name := range strings.SplitSeq(pattern, "/") {
		if name == "" || name[0] == '.' {
			return timeSorter{}, at.Errorf("%q has a part that is empty or starts with a dot; write a path below the sink's folder, such as %%Y/%%m/%%d", s.Pattern)
		}
	}
	zone, err := zones.Load(s.Timezone)
	if err != nil {
		return timeSorter{}, operator.At("folders", "timezone").Wrap(err)
	}
	column, err := s.timeColumn(input)
	if err == nil && column != eventTime && input.Schema[column].Type == batch.Date {
		// A date is the same in every zone.
		zone = time.UTC
	}
	return timeSorter{pattern: pattern, column: column, zone: zone}, err
}

func (s *foldersSettings) timeColumn(input operator.Stream) (int, error) {
	if s.Time != "" {
		column, err := input.Column(s.Time, "folders", "time")
		if err == nil && input.Schema[column].Type != batch.Timestamp && input.Schema[column].Type != batch.Date {
			err = operator.At("folders", "time").Errorf("the column %q has the type %s; name a timestamp or a date", s.Time, input.Schema[column].Type)
		}
		return column, err
	}
	switch column := input.Schema.Index("window_start"); {
	case column >= 0 && input.Schema[column].Type == batch.Timestamp:
		return column, nil
	case input.Timed:
		return eventTime, nil
	}
	return 0, operator.At("folders").Errorf("the rows have no window_start and no event time; name a timestamp or date column, as in folders: {pattern: %q, time: ts}", s.Pattern)
}

func (s *timeSorter) run(rows *batch.Batch, from int) (subfolder []byte, to int) {
	if s.pattern == "" {
		return nil, rows.Len
	}
	second := s.secondOf(rows, from)
	for to = from + 1; to < rows.Len && s.secondOf(rows, to) == second; {
		to++
	}
	if second == eventtime.None {
		s.name = append(s.name[:0], nullTimeFolder...)
	} else {
		s.name = timefmt.AppendFormat(s.name[:0], time.UnixMicro(second).In(s.zone), s.pattern)
	}
	return s.name, to
}

func (s *timeSorter) secondOf(rows *batch.Batch, row int) int64 {
	switch {
	case s.column == eventTime:
		return eventtime.Floor(rows.Times[row], 1e6)
	case rows.Columns[s.column].IsNull(row):
		return eventtime.None
	case rows.Columns[s.column].Type == batch.Date:
		return rows.Columns[s.column].Ints[row] * eventtime.Day
	}
	return eventtime.Floor(rows.Columns[s.column].Ints[row], 1e6)
}
