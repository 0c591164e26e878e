package join

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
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
		New: func(ctx operator.Context) (operator.Operator, error) {
			l := &lookup{ctx: ctx, inputs: inputs, selection: selected, where: where, keys: held.NewKeys(keySchema), table: newStore(table.schema)}
			return l, l.restore()
		},
	}, nil
}

// lookup keeps the row with the key id at id+1 in its table, so that keys.Absent leads to absent.
type lookup struct {
	ctx       operator.Context
	inputs    [2]input
	selection *selection
	where     *condition

	keys  held.Keys
	table *batch.Batch
	// width is that of the table's widest row.
	width int
	// places has where each key was read.
	places []held.Place
	// restored is how many of the keys came from saved state.
	restored int

	found, partners []int32
}

func showPlace(p held.Place) string { return cmp.Or(p.String(), "a computed row") }

func (l *lookup) Process(side int, rows *batch.Batch) error {
	if side == right {
		return l.learn(rows, func(row int) held.Place { return held.PlaceOf(rows, row) })
	}
	if len(l.places) == 0 {
		l.ctx.Warn("table", "the table has no row with a key, so nothing matches; check its source")
	}
	most := pairsThatFit(l.width, rows.Len)
	for from := 0; from < rows.Len; from += most {
		if err := l.enrich(rows.Slice(from, min(from+most, rows.Len))); err != nil {
			return err
		}
	}
	return nil
}

func (l *lookup) enrich(rows *batch.Batch) error {
	ids := l.keys.Find(rows.Pick(l.inputs[left].key), rows.Len)
	if l.where != nil {
		if err := l.applyCondition(rows, ids); err != nil {
			return err
		}
	}
	l.pairUp(ids, l.inputs[left].outer)
	if dropped := rows.Len - len(l.found); dropped > 0 {
		l.ctx.Count(operator.Filtered, dropped)
		rows = rows.Take(l.found)
	}
	if rows.Len == 0 {
		return nil
	}
	results := *rows
	var err error
	results.Columns, err = l.selection.eval(rows.Len, func(from source) batch.Column {
		if from.part == left {
			return rows.Columns[from.column]
		}
		return l.table.Columns[from.column].Take(l.partners)
	})
	if err == nil {
		l.ctx.Emit(mainOutput, &results)
	}
	return err
}

// pairUp lists the rows that have a key's id, or else all rows, and their partners.
func (l *lookup) pairUp(ids []int32, all bool) {
	l.found, l.partners = l.found[:0], l.partners[:0]
	for row, id := range ids {
		if id != keys.Absent || all {
			l.found, l.partners = append(l.found, int32(row)), append(l.partners, id+1)
		}
	}
}

// applyCondition takes their ids from the rows whose partners do not meet it.
func (l *lookup) applyCondition(rows *batch.Batch, ids []int32) error {
	l.pairUp(ids, false)
	found, err := l.where.test(len(l.found), func(from source) batch.Column {
		if from.part == left {
			return rows.Columns[from.column].Take(l.found)
		}
		return l.table.Columns[from.column].Take(l.partners)
	})
	if err != nil {
		return err
	}
	for pair, row := range l.found {
		if !found.holds(pair) {
			ids[row] = keys.Absent
		}
	}
	return nil
}

// learn adds rows to the table, but for those with a null key, which nothing can match.
func (l *lookup) learn(rows *batch.Batch, placeOf func(row int) held.Place) error {
	in := l.inputs[right]
	key := rows.Pick(in.key)
	usable := slices.DeleteFunc(held.All(rows), func(row int32) bool { return hasNull(key, row) })
	for i, id := range l.keys.Add(key, rows.Len, usable) {
		row := int(usable[i])
		if int(id) < len(l.places) {
			remedy := "remove one of the rows, or add a column to key that tells them apart"
			if int(id) < l.restored {
				remedy = "the first comes from saved state, so to read the table anew discard the lookup's state too"
			}
			return fmt.Errorf("the table has the key %s twice, at %s and at %s; %s",
				batch.NewJSONWriter(in.keySchema()).AppendRow(nil, &batch.Batch{Columns: key}, row), showPlace(l.places[id]), showPlace(placeOf(row)), remedy)
		}
		l.places = append(l.places, placeOf(row))
	}
	l.width = max(l.width, widthOf(rows))
	held.Append(l.table, &batch.Batch{Columns: rows.Columns}, usable)
	return nil
}

// Snapshot saves the table's columns and then each row's partition and line.
// Every instance has the same table, so only the first saves it.
func (l *lookup) Snapshot() ([]operator.Table, error) {
	if l.ctx.Instance().Index != 0 {
		return nil, nil
	}
	partitions, lines := batch.Column{Type: batch.String}, batch.Column{Type: batch.Int}
	for _, p := range l.places {
		partitions.AppendString(p.Partition)
		lines.AppendInt(p.Line)
	}
	rows := (&batch.Batch{Columns: l.table.Columns}).Take(held.All(l.table)[absent+1:])
	rows.Columns = append(rows.Columns, partitions, lines)
	return []operator.Table{{Name: l.inputs[right].name, Rows: rows}}, nil
}

func (l *lookup) restore() error {
	for _, part := range l.ctx.Restored(l.inputs[right].name) {
		partitions, lines := &part.Columns[len(part.Columns)-2], &part.Columns[len(part.Columns)-1]
		var last held.Place
		err := l.learn(part, func(row int) held.Place {
			if name := partitions.Text(row); string(name) != last.Partition {
				last.Partition = string(name)
			}
			last.Line = lines.Ints[row]
			return last
		})
		if err != nil {
			return err
		}
	}
	l.restored = len(l.places)
	return nil
}
