package starter

import (
	"bytes"
	"cmp"
	"errors"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// reading is a way to read a value.
type reading int

const (
	asPointInt reading = iota
	asPointFloat
	asCommaInt
	asCommaFloat
	asBool
	asDate
	asDMY
	asMDY
	asYMD
	readings
)

// reader holds the settings for a reading, so that values are judged by the source's own code.
type reader struct{ typeName, decimal, dateOrder string }

var readers = [readings]reader{
	asPointInt: {"int", "point", ""}, asPointFloat: {"float", "point", ""},
	asCommaInt: {"int", "comma", ""}, asCommaFloat: {"float", "comma", ""},
	asBool: {typeName: "bool"}, asDate: {typeName: "timestamp"},
	asDMY: {"timestamp", "", "dmy"}, asMDY: {"timestamp", "", "mdy"}, asYMD: {"timestamp", "", "ymd"},
}

// judge reads values in each way.
type judge struct {
	cells [readings]*format.Cells
	zone  *time.Location
}

func newJudge(timezone string) (j *judge, err error) {
	j = &judge{}
	j.zone, err = zones.Load(cmp.Or(timezone, "UTC"))
	for r := reading(0); r < readings && err == nil; r++ {
		j.cells[r], err = j.newCells(readers[r])
	}
	return j, err
}

func (j *judge) newCells(r reader) (*format.Cells, error) {
	s := format.Settings{
		Format: "csv", Decimal: r.decimal, DateOrder: r.dateOrder, Timezone: j.zone.String(),
		Schema: operator.Named[format.Column]{{Name: "value", Value: format.Column{Type: r.typeName}}},
	}
	compiled, err := s.Compile()
	if err != nil {
		return nil, err
	}
	return compiled.NewCells(), nil
}

// textColumns names the fields, and returns a schema that reads each as text,
// but for those that are stated to be binary or nested.
func (d *draft) textColumns() (columns []column, err error) {
	if len(d.fields) == 0 {
		return nil, errors.New("no field has a name of its own; name the fields in the file's header")
	}
	nameColumns(d.fields)
	for _, f := range d.fields {
		typeName := "string"
		if stated, _ := batch.ParseType(f.stated); stated == batch.Bytes || stated.IsNested() {
			typeName = f.stated
		}
		columns = append(columns, column{name: f.name, from: f.from, typeName: typeName})
	}
	return columns, nil
}

// survey reads every value as text, and returns the number of rows.
func (in *input) survey(d *draft) (rows int, err error) {
	columns, err := d.textColumns()
	if err != nil {
		return 0, err
	}
	j, err := newJudge(d.timezone)
	if err != nil {
		return 0, err
	}
	for _, f := range d.fields {
		f.distinct = map[uint64]bool{}
	}
	bad, err := in.scan(d.source, columns, func(b *batch.Batch) bool {
		for row := range b.Len {
			if d.format == "csv" && isTotal(b, row) {
				continue
			}
			rows++
			for i, f := range d.fields {
				if b.Columns[i].Type == batch.String {
					f.add(j, bytes.TrimSpace(b.Columns[i].Text(row)), b.Line(row))
				}
			}
		}
		return true
	})
	if err == nil && rows == 0 {
		err = in.errNoRows(bad)
	}
	return rows, err
}

// isTotal recognises a row that has only a label for totals, and numbers.
func isTotal(b *batch.Batch, row int) bool {
	labelled := false
	for i := range b.Columns {
		switch text := b.Columns[i].Text(row); {
		case len(text) == 0:
		case labelled && len(bytes.Trim(bytes.TrimPrefix(text, []byte("-")), "0123456789.,' \u00a0")) == 0:
		case !labelled && format.IsTotalLabel(text):
			labelled = true
		default:
			return false
		}
	}
	return labelled
}
