package connector

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func readDatagen(o *options, wanted []int) Reading {
	t, columns := o.table, document.NewMapping(o.table.At)
	r := Reading{Operator: document.NewMapping(t.At).Add("type", o.setting("connector", "datagen-source")).Add("columns", columns).AddText("seed", t.Name)}
	for _, pair := range [][2]string{{"rate", "rows-per-second"}, {"rows", "number-of-rows"}, {"partitions", "scan.parallelism"}} {
		if o.text(pair[1]) != "" {
			r.Operator.Add(pair[0], o.setting(pair[1], o.text(pair[1])))
		}
	}
	var paths []string
	for position, column := range t.Columns {
		if column.Metadata != "" {
			syntax.Fail(column.At, "the connector datagen has no metadata; remove METADATA")
		}
		made := madeColumn(o, "fields."+column.Name, column.Type, column.At, &paths).AddText("type", column.Type.String())
		isWanted := slices.Contains(wanted, position)
		// A sequence that nothing reads still ends the table.
		if isWanted || made.Get("start") != nil {
			columns.Add(column.Name, made)
			r.Fields = append(r.Fields, column.Field)
		}
		if isWanted {
			r.Values = append(r.Values, scalar.NewColumn(column.At, len(r.Fields)-1, column.Type))
		}
	}
	for _, key := range o.under("fields.") {
		if path := key[len("fields."):max(len("fields."), strings.LastIndexByte(key, '.'))]; !o.asked[key] {
			syntax.Fail(o.find(key).Key.At, "%s has no column or part of one called %s; %s", t.Name, path, suggest.Remedy(path, paths))
		}
	}
	return r
}

// madeColumn gives the settings of a column, or of a part of one, from the options that start with its prefix. It lists the paths that it has looked at.
func madeColumn(o *options, prefix string, t sqltype.Type, at int, paths *[]string) *document.Node {
	made := document.NewMapping(at)
	*paths = append(*paths, strings.TrimPrefix(prefix, "fields."))
	isSequence := o.choice(prefix+".kind") == "sequence"
	if isSequence {
		o.need(prefix+".start", "1")
		o.need(prefix+".end", "1000")
	}
	for _, pair := range [][2]string{
		{"start", "start"}, {"end", "end"}, {"min", "min"}, {"max", "max"}, {"max_past", "max-past"}, {"length", "length"}, {"vary_length", "var-len"}, {"null_rate", "null-rate"},
	} {
		setting, key := pair[0], prefix+"."+pair[1]
		switch {
		case !o.has(key):
		case !isSequence && (setting == "start" || setting == "end"):
			syntax.Fail(o.find(key).Key.At, "only a sequence has this; add '%s.kind' = 'sequence', or use min and max", prefix)
		case setting == "max_past":
			made.Add(setting, o.setting(key, eventtime.FormatDuration(o.duration(key))))
		default:
			made.Add(setting, o.setting(key, o.text(key)))
		}
	}
	parts := document.NewMapping(at)
	for i, field := range t.Fields {
		switch t.Kind {
		case sqltype.Row:
		case sqltype.Map:
			field.Name = []string{"key", "value"}[i]
		default:
			field.Name = "element"
		}
		if part := madeColumn(o, prefix+"."+field.Name, field.Type, at, paths); len(part.Entries) > 0 {
			parts.Add(field.Name, part)
		}
	}
	if len(parts.Entries) > 0 {
		made.Add("parts", parts)
	}
	return made
}
