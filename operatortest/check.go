package operatortest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/structs"
)

func (r *runner) check(s Step) error {
	switch {
	case s.kind == wantError && (r.failure == nil || !strings.Contains(r.failure.Error(), s.text)):
		return fmt.Errorf("wanted an error with %q, but got: %v", s.text, r.failure) //nolint:errorlint // It may be nil.
	case s.kind == wantError:
		return nil
	case r.failure != nil:
		return fmt.Errorf("the operator has failed: %w", r.failure)
	case s.kind == doCheck:
		return s.do()
	case s.kind == wantRows:
		return r.checkRows(s)
	}
	wanted := eventtime.None
	if !s.at.IsZero() {
		wanted = s.at.UnixMicro()
	}
	if sent := r.harness.Sent.Watermark; sent != wanted {
		return fmt.Errorf("wanted the watermark %s, but it is %s", eventtime.Format(wanted), eventtime.Format(sent))
	}
	return nil
}

func (r *runner) checkRows(s Step) error {
	outputs := r.harness.Plan.Outputs
	position := slices.IndexFunc(outputs, func(o operator.Output) bool { return o.Name == s.name })
	if position < 0 {
		return fmt.Errorf("there is no output %q", s.name)
	}
	schema, emitted := outputs[position].Schema, r.harness.Outputs[position]
	var wanted []string
	if len(s.wanted) > 0 {
		layout, err := layoutFor(s.wanted[0], schema)
		if err != nil {
			return err
		}
		emitted = slices.Clone(emitted)
		for i, rows := range emitted {
			emitted[i] = &batch.Batch{Len: rows.Len, Columns: project(rows.Columns, schema, layout.Schema)}
		}
		schema = layout.Schema
	}
	for _, value := range s.wanted {
		layout, err := layoutFor(value, outputs[position].Schema)
		if err != nil {
			return err
		}
		if len(layout.Schema) != len(schema) {
			return fmt.Errorf("the wanted rows are of several types, such as %T", value)
		}
		row, err := encode(layout, value)
		if err != nil {
			return fmt.Errorf("no row can be as wanted: %w", err)
		}
		wanted = append(wanted, harness.Lines(schema, row)...)
	}
	got := harness.Lines(schema, emitted...)[r.checked[position]:]
	r.checked[position] += len(got)
	if !slices.Equal(got, wanted) {
		return fmt.Errorf("%s has had:%s\nbut wanted:%s", describe(s.name), list(got), list(wanted))
	}
	return nil
}

// layoutFor writes a wanted row with the output's own digits, so that equal values give equal text.
func layoutFor(wanted any, output batch.Schema) (*structs.Layout, error) {
	layout, err := structs.OfRow(reflect.TypeOf(wanted))
	if err != nil {
		return nil, err
	}
	return layout.ByName(output)
}

// project keeps only the columns that are wanted, and of their structs only the fields that are.
func project(columns []batch.Column, from, to batch.Schema) []batch.Column {
	projected := make([]batch.Column, len(to))
	for i, field := range to {
		projected[i] = projectColumn(columns[from.Index(field.Name)], field.Type)
	}
	return projected
}

func projectColumn(column batch.Column, to batch.Type) batch.Column {
	if column.Items != nil {
		column.Items, column.Type = new(projectColumn(*column.Items, to.Item())), to
	} else if len(column.Fields) > 0 {
		column.Fields, column.Type = project(column.Fields, column.Type.Fields(), to.Fields()), to
	}
	return column
}

// finish finds rows that no step wanted.
func (r *runner) finish() error {
	r.try(r.deliver)
	r.try(r.harness.Settle)
	if r.failure != nil {
		return fmt.Errorf("the operator has failed: %w", r.failure)
	}
	for _, output := range r.harness.Plan.Outputs {
		if err := r.checkRows(Step{name: output.Name}); err != nil {
			return err
		}
	}
	return nil
}

func describe(output string) string {
	if output == "" {
		return "the main output"
	}
	return "the output " + output
}

func list(lines []string) string {
	if len(lines) == 0 {
		return " nothing"
	}
	return "\n  " + strings.Join(lines, "\n  ")
}
