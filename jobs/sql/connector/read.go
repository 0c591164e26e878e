package connector

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Read checks a table's options, and reads the Columns at some positions, which rise and may be none.
func Read(s *scalar.Session, t *Table, wanted []int) (r Reading) {
	o := openOptions(s, t, reading)
	switch {
	case o.own != nil:
		r = readOwn(s, o, wanted)
	case o.connector == "filesystem":
		r = readFiles(s, o, wanted)
	case o.connector == "kafka":
		r = readKafka(s, o, wanted)
	default:
		r = readDatagen(o, wanted)
	}
	o.finish(r.Operator)
	return r
}

// attribute is what a source has beside its data. One with no from is Flink's, and not supported here.
type attribute struct {
	from, typeName string
}

// decoding builds the Reading of a source that decodes one of Flink's formats.
type decoding struct {
	Reading
	*options
	session       *scalar.Session
	schema, flink *document.Node
}

func newDecoding(s *scalar.Session, o *options, sourceType string) *decoding {
	at := o.table.At
	d := &decoding{options: o, session: s, schema: document.NewMapping(at), flink: document.NewMapping(at)}
	d.Reading = Reading{Filters: true, SetsAside: true, Operator: document.NewMapping(at).Add("type", o.setting("connector", sourceType))}
	return d
}

// addColumns lists what the data has, so that the format can tell its fields apart, and has only the wanted ones decoded.
// Outside gives the from of a physical column that is not in the data, which may be empty.
func (d *decoding) addColumns(wanted []int, metadata map[string]attribute, outside map[string]string) {
	unread := document.NewList(d.table.At)
	for position, column := range d.table.Columns {
		isWanted, given := slices.Contains(wanted, position), column.Type
		from, isOutside := outside[column.Name]
		if column.Metadata != "" {
			from, given = d.metadata(column, metadata, isWanted)
		}
		if !isWanted && (isOutside || column.Metadata != "") {
			continue
		}
		entry := document.NewScalar(column.At, given.String())
		if from != "" {
			entry = document.NewMapping(column.At).Add("type", entry).AddText("from", from)
		}
		if d.schema.Add(column.Name, entry); !isWanted {
			unread.Items = append(unread.Items, document.NewScalar(column.At, column.Name))
			continue
		}
		value := scalar.NewColumn(column.At, len(d.Fields), given)
		d.Fields, d.Values = append(d.Fields, sqltype.Field{Name: column.Name, Type: given}), append(d.Values, declared(d.session, value, column))
	}
	if len(unread.Items) > 0 {
		d.flink.Add("unread", unread)
	}
	d.Operator.Add("schema", d.schema).Add("flink", d.flink)
}

func (d *decoding) metadata(column Column, all map[string]attribute, isWanted bool) (from string, _ sqltype.Type) {
	found, exists := all[column.Metadata]
	var keys []string
	for key, other := range all {
		if other.from != "" {
			keys = append(keys, key)
		}
	}
	switch slices.Sort(keys); {
	case !exists:
		syntax.Fail(column.At, "the connector %s has no metadata '%s'; %s", d.connector, column.Metadata, suggest.Remedy(column.Metadata, keys))
	case found.from == "" && isWanted:
		syntax.Fail(column.At, "the metadata '%s' is not supported yet; %s", column.Metadata, suggest.Remedy("", keys))
	case found.from == "":
		return "", column.Type
	}
	t, err := sqltype.Parse(found.typeName)
	syntax.Check(column.At, err)
	return found.from, t
}

// declared gives a value the type of a column.
func declared(s *scalar.Session, value *scalar.Expr, column Column) *scalar.Expr {
	if !value.Type.Same(column.Type) {
		value = s.Cast(column.At, value, column.Type)
	}
	if column.Type.NotNull && !value.Type.NotNull {
		return s.Call(column.At, "NOT_NULL", value, scalar.NewText(column.At, sqltype.String, column.Name))
	}
	return value
}
