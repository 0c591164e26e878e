package starter

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/graph"
)

const batchRows = 4096

// source holds a file-source's settings, but for its schema.
type source struct {
	path, format             string
	preset, pattern, explode string
	rowStart                 string
	encoding, timezone       string
	delimiter, quote, escape string
	headerless               bool
	// strict fails at the first bad row, where a scan otherwise counts them.
	strict bool
	// inSQL is set if the draft is to be a script.
	inSQL              bool
	decimal, dateOrder string
	year               int
	nulls              []string
}

// option is a setting of a source, or an option of a table.
type option struct{ key, value string }

// settings lists those that are text, and are set.
func (s source) settings() []option {
	return slices.DeleteFunc([]option{
		{"format", s.format}, {"encoding", s.encoding}, {"preset", s.preset}, {"row_start", s.rowStart}, {"pattern", s.pattern}, {"explode", s.explode},
		{"delimiter", s.delimiter}, {"quote", s.quote}, {"escape", s.escape}, {"decimal", s.decimal}, {"date_order", s.dateOrder}, {"timezone", s.timezone},
	}, func(o option) bool { return o.value == "" })
}

// column is an entry of a schema.
type column struct {
	name, from, typeName string
	comment              string
}

// input reads the user's files.
type input struct {
	Request
	ctx context.Context
}

// skipped counts bad rows, and describes the first.
type skipped struct {
	count             int
	raw, place, cause string
}

func (in *input) compile(text string) (*graph.Graph, error) {
	return jobs.Compile(jobs.Definition{Text: []byte(text), File: "job.yaml", Dir: in.Dir}, in.Registry)
}

// source returns the settings that the request gives.
func (in *input) source(formatName string) source {
	return source{path: in.Path, format: formatName, encoding: in.Encoding, timezone: in.Timezone, inSQL: in.SQL}
}

func (in *input) plan(s source, columns []column) (*operator.Plan, error) {
	var job page
	job.line("operators:")
	job.source(s, columns)
	if !s.strict {
		job.line("    on_error: skip")
	}
	job.line("  - {id: nowhere, type: discard-sink, input: %s}", sourceID)
	g, err := in.compile(job.String())
	if err != nil {
		return nil, err
	}
	return g.Nodes[0].Plan, nil
}

func (in *input) partitions() ([]string, error) {
	plan, err := in.plan(in.source("lines"), nil)
	if err != nil {
		return nil, err
	}
	return plan.Source.Partitions(in.ctx)
}

// scan passes each batch to visit until that returns false.
func (in *input) scan(s source, columns []column, visit func(*batch.Batch) bool) (bad skipped, err error) {
	plan, err := in.plan(s, columns)
	if err != nil {
		return bad, err
	}
	return in.scanAll(plan.Source, visit)
}

func (in *input) scanAll(files operator.Source, visit func(*batch.Batch) bool) (bad skipped, err error) {
	partitions, err := files.Partitions(in.ctx)
	for more := true; err == nil && more && len(partitions) > 0; partitions = partitions[1:] {
		more, err = in.scanPartition(files, partitions[0], &bad, visit)
	}
	return bad, err
}

func (in *input) scanPartition(files operator.Source, name string, bad *skipped, visit func(*batch.Batch) bool) (more bool, err error) {
	reader, err := files.Open(in.ctx, operator.OpenRequest{Partition: name, Instance: operator.Instance{Parallelism: 1, BatchRows: batchRows}})
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	for {
		chunk, err := reader.Read(in.ctx)
		if err != nil {
			return false, err
		}
		bad.add(chunk.Errors)
		if chunk.Rows != nil {
			if chunk.Rows.Origin.Partition.Name = name; !visit(chunk.Rows) {
				return false, nil
			}
		}
		if chunk.Ended {
			return true, nil
		}
	}
}

func (s *skipped) add(rows *batch.Batch) {
	if rows == nil {
		return
	}
	if s.count == 0 {
		s.raw, s.place, s.cause = string(rows.Columns[0].Text(0)), string(rows.Columns[1].Text(0)), string(rows.Columns[2].Text(0))
	}
	s.count += rows.Len
}

// checkText refuses input whose first bad row is bad for its encoding. Skipping such rows would lose good ones.
func (in *input) checkText(s source, columns []column) error {
	s.strict = true
	if _, err := in.scan(s, columns, func(*batch.Batch) bool { return true }); errors.Is(err, format.ErrNotText) {
		return fmt.Errorf("%w\nGive init the encoding, as in: tidemark init --encoding windows-1252 FILE", err)
	}
	return nil
}

// errNoRows explains an input that gave nothing to learn from.
func (in *input) errNoRows(bad skipped) error {
	if bad.count > 0 {
		return fmt.Errorf("%s: %s", bad.place, bad.cause)
	}
	return fmt.Errorf("%s has no rows to learn from; name a file that has some", in.Path)
}

// blameMixture adds to an error that the files differ in kind, if their names say so.
func (in *input) blameMixture(err error) error {
	partitions, _ := in.partitions() // The first error says more.
	for _, name := range partitions {
		if extensionOf(name) != extensionOf(partitions[0]) {
			return fmt.Errorf("%w\n%s and %s may be of different kinds; name files of one kind with a quoted glob, such as 'FOLDER/*.csv'", err, partitions[0], name)
		}
	}
	return err
}

func extensionOf(name string) string {
	return path.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst"))
}
