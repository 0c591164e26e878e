package sink

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
)

type partitionSettings struct {
	Columns      []string      `setting:"columns,required,shorthand" doc:"The columns that name the subfolders, outermost first; the files leave them out."`
	NullName     string        `setting:"null_name" doc:"What stands for a value that is null or empty; __DEFAULT_PARTITION__ by default."`
	SuccessFile  string        `setting:"success_file" doc:"The name of an empty file, such as _SUCCESS, to put in each subfolder once it has published rows."`
	SuccessDelay time.Duration `setting:"success_delay" doc:"How long after a subfolder's first rows that file comes, unless the input ends sooner."`
	SuccessAtEnd bool          `setting:"success_at_end" doc:"Whether that file comes only when the input has ended."`
}

// partitioner names subfolders by values, as in day=2024-03-01/region=north.
type partitioner struct {
	columns []int
	// starts has what goes before each value, and kept the positions of the other columns.
	starts   []string
	spellers []sqltype.Speller
	kept     []int
	nullName string

	name, value []byte
}

func (s *partitionSettings) compile(input operator.Stream, fields []sqltype.Field) (partitioner, error) {
	p := partitioner{nullName: cmp.Or(s.NullName, "__DEFAULT_PARTITION__")}
	for i, name := range s.Columns {
		at := []string{"partition_by", "columns", strconv.Itoa(i)}
		position, err := input.Column(name, at...)
		if err != nil {
			return p, err
		}
		switch t := fields[position].Type; {
		case slices.Contains(p.columns, position):
			return p, operator.At(at...).Errorf("%q is listed twice; remove one", name)
		case t.IsNested() || t.IsBytes():
			return p, operator.At(at...).Errorf("%q has the type %s, which cannot name a folder; use text, a number, a boolean or a time", name, t.Name())
		case strings.HasPrefix(name, "."):
			return p, operator.At(at...).Errorf("%q starts with a dot, which would hide its folders; rename the column", name)
		}
		p.columns, p.spellers = append(p.columns, position), append(p.spellers, encode.FolderSpeller(fields[position].Type))
		p.starts = append(p.starts, "/"+string(appendEscaped(nil, []byte(name)))+"=")
	}
	for i := range fields {
		if !slices.Contains(p.columns, i) {
			p.kept = append(p.kept, i)
		}
	}
	if len(p.columns) == 0 || len(p.kept) == 0 {
		return p, operator.At("partition_by").Errorf("%d of the %d columns name folders; at least one must, and at least one must be left for the files", len(p.columns), len(fields))
	}
	return p, s.checkSuccessFile()
}

func (p *partitioner) run(rows *batch.Batch, from int) (subfolder []byte, to int) {
	p.name = p.name[:0]
	for i, position := range p.columns {
		if p.value = p.value[:0]; !rows.Columns[position].IsNull(from) {
			p.value = p.spellers[i](p.value, &rows.Columns[position], from)
		}
		if len(p.value) == 0 {
			p.value = append(p.value, p.nullName...)
		}
		p.name = appendEscaped(append(p.name, p.starts[i]...), p.value)
	}
	for to = from + 1; to < rows.Len && p.isSame(rows, from, to); {
		to++
	}
	return p.name[1:], to
}

// isSame is never true of floats, of which 0.0 and -0.0 are equal and spelt differently.
func (p *partitioner) isSame(rows *batch.Batch, a, b int) bool {
	for _, position := range p.columns {
		if column := &rows.Columns[position]; column.Type == batch.Float || batch.Compare(column, a, column, b) != 0 {
			return false
		}
	}
	return true
}

// appendEscaped escapes what Flink and Hive do. With no slash, and a key before it, no value can lead outside the folder.
func appendEscaped(dst, text []byte) []byte {
	for _, char := range text {
		if char < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f[]^{}", char) >= 0 {
			dst = fmt.Appendf(dst, "%%%02X", char)
		} else {
			dst = append(dst, char)
		}
	}
	return dst
}
