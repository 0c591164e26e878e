package join

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

type lookupSettings struct {
	Key    operator.Named[string]              `setting:"key,required" doc:"The columns that must be equal, as {input_column: table_column}."`
	Kind   string                              `setting:"kind" oneof:"left inner" doc:"Whether a row whose key is not in the table gets nulls (left, the default) or is dropped (inner)."`
	Where  *operator.Expression                `setting:"where" doc:"A further condition on a row and the table's row, such as table.active. A row that does not meet it is treated as one whose key is not in the table."`
	Select operator.Named[operator.Expression] `setting:"select" doc:"Columns to add or replace, as {name: table.column} or any expression; by default, the table's columns other than its key."`
}

func (s *lookupSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if len(s.Key) == 0 {
		return nil, operator.At("key").Errorf("key is empty, so nothing says which row of the table to use; write {input_column: table_column}")
	}
	if p.Inputs[right].Revised {
		return nil, operator.At("table").Errorf("the table revises its results, so a key would have several rows; remove allowed_lateness and early upstream")
	}
	inputs, err := planInputs(p, lookupSides, s.Key)
	if err != nil {
		return nil, err
	}
	inputs[left].outer = s.Kind == "left"
	selected, err := selectForLookup(inputs, s.Select)
	if err != nil {
		return nil, err
	}
	where, err := planCondition(inputs, s.Where, nil)
	if err != nil {
		return nil, err
	}
	output, table := p.Inputs[left], inputs[right]
	output.Schema = selected.schema
	keySchema := table.keySchema()
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: output}},
		Routes:  []operator.Route{left: {}, right: {Table: true}},
		Shape:   map[string]string{"key": keySchema.String(), "table": table.schema.String()},
		Adapt:   map[string]func(string) (string, bool){"table": adaptTable(table.schema)},
		New: func(ctx operator.Context) (operator.Operator, error) {
			l := &lookup{rules: rules{inputs: inputs, selection: selected, where: where}, ctx: ctx, table: openTable(ctx, table)}
			l.table.store.Attach(l)
			return l, l.table.migrate(format1.LookupRows(ctx, table.schema))
		},
	}, nil
}

// adaptTable lets a table lose or reorder columns. It is never read again, so one that it gained would be null for ever.
func adaptTable(schema batch.Schema) func(saved string) (string, bool) {
	return func(saved string) (string, bool) {
		before, _ := checkpoint.SavedColumns(saved)
		for _, field := range schema {
			if !slices.Contains(before, field) {
				return fmt.Sprintf("the saved table has no %s of type %v and is not read again; to read it anew, discard the state of both the lookup and the table's source", field.Name, field.Type), false
			}
		}
		return state.AdaptColumns(schema)(saved)
	}
}

type lookup struct {
	rules
	ctx   operator.Context
	table *table
}

func (l *lookup) Process(side int, rows *batch.Batch) error {
	if side == right {
		return l.table.learn(rows, func(row int) held.Place { return held.PlaceOf(rows, row) })
	}
	if l.table.empty() {
		l.ctx.Warn("table", "the table has no row with a key, so nothing matches; check its source")
	}
	most := pairsThatFit(l.table.width, rows.Len)
	for from := 0; from < rows.Len; from += most {
		if err := l.lookUp(rows.Slice(from, min(from+most, rows.Len))); err != nil {
			return err
		}
	}
	return nil
}

func (l *lookup) Snapshot() ([]operator.Table, error) { return l.table.snapshot(), nil }

func (l *lookup) Spill() error {
	l.table.spill()
	return nil
}

func (l *lookup) lookUp(rows *batch.Batch) error {
	partners, err := l.table.find(rows.Pick(l.inputs[left].key), rows.Len)
	if err != nil {
		return err
	}
	// The row of a key is at its id + 1.
	for row := range partners {
		partners[row]++
	}
	return l.enrich(l.ctx, rows, l.table.rows, partners)
}
