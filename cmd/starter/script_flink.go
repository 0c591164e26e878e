package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

var (
	// isoTime has the mark between the day and the time, and any Z.
	isoTime    = whole(`\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(?:\.\d+)?(Z)?)?`)
	numericDay = whole(`\d\d?([./-])\d\d?[./-]\d{4}(?: \d\d?(:\d\d)(:\d\d)?)?`)
	inJava     = strings.NewReplacer("%Y", "yyyy", "%m", "MM", "%d", "dd", "%H", "HH", "%M", "mm", "%S", "ss")
	notJava    = regexp.MustCompile(`%[^YmdHMS]|(^|[^%])\pL`)
)

// flinkTable proposes a filesystem table, or returns nil if the input plainly needs more than Flink has.
func (d *draft) flinkTable(schema batch.Schema) *sqlTable {
	needs := d.encoding + d.explode + d.quote + d.escape
	if d.format == "lines" || needs != "" || len(d.questions) > 0 || d.spread.bad.count > 0 || len(d.nulls) > 1 || strings.ContainsAny(d.path, "*?[{") {
		return nil
	}
	t := &sqlTable{reads: map[*field]string{}, options: []item{optionItem("connector", "filesystem"), optionItem("path", d.path), optionItem("format", d.format)}}
	isISO := d.format == "json" && d.time != nil && strings.Contains(d.time.example, "T") && isoTime.MatchString(d.time.example)
	switch {
	case isISO:
		t.options = append(t.options, optionItem("json.timestamp-format.standard", "ISO-8601"))
	case d.format == "csv":
		t.options = append(t.options, d.csvOptions()...)
	}
	columns := &rowType{}
	types := map[*field]string{}
	for i, f := range d.fields {
		path := []string{f.label}
		if d.format == "json" {
			path = strings.Split(f.from, ".")
		} else if d.headerless {
			path[0] = f.name
		}
		types[f] = d.flinkType(f, schema[i].Type, isISO)
		t.reads[f] = columns.add(path, types[f], f.comment)
	}
	for _, column := range columns.fields {
		t.columns = append(t.columns, columnItem(column.name, column.String(), column.comment))
	}
	time, known := d.flinkTime(t.reads, types)
	if t.times = []sqlTime{time}; !known {
		return nil
	}
	return t
}

func (d *draft) csvOptions() (options []item) {
	if d.delimiter != "" && d.delimiter != "," {
		options = append(options, optionItem("csv.field-delimiter", strings.Replace(d.delimiter, "tab", `\t`, 1)))
	}
	if len(d.nulls) > 0 {
		options = append(options, optionItem("csv.null-literal", d.nulls[0]))
	} else if d.find(func(f *field) bool { return f.values < d.spread.rows && f.nullWords == nil }) != nil {
		options = append(options, optionItem("csv.null-literal", ""))
	}
	return options
}

// flinkType leaves as text, or as a number, what Flink's formats do not read as its type.
func (d *draft) flinkType(f *field, t batch.Type, isISO bool) string {
	switch parts := isoTime.FindStringSubmatch(f.example); {
	case d.format == format.Parquet && f.stated == t.String():
	case strings.Contains(f.typeName, "(unix_") && f.points:
		return "DOUBLE"
	case strings.Contains(f.typeName, "(unix_"):
		return "BIGINT"
	case t == batch.Bool && slices.ContainsFunc(f.boolWords, func(word string) bool { return word != "true" && word != "false" }):
		return "STRING"
	case t != batch.Timestamp && t != batch.Date:
	case parts == nil:
		return "STRING"
	case parts[1] == "":
		return "DATE"
	case (parts[1] == "T") != isISO:
		return "STRING"
	case parts[2] == "Z":
		return "TIMESTAMP_LTZ(3)"
	}
	return sqlTypeOf(t)
}

// flinkTime knows the usual spellings.
func (d *draft) flinkTime(reads, types map[*field]string) (_ sqlTime, known bool) {
	fields := d.timings[0].fields
	switch len(fields) {
	case 0:
		return sqlTime{}, true
	case 1:
	case 2:
		return sqlTime{text: fmt.Sprintf("CAST(CAST(%s AS STRING) || ' ' || %s AS TIMESTAMP(3))", reads[fields[0]], reads[fields[1]])}, true
	default:
		return sqlTime{}, false
	}
	f, value := fields[0], reads[fields[0]]
	layout := strings.TrimSuffix(strings.TrimPrefix(f.typeName, "timestamp("), ")")
	epochs := map[string]string{"unix_s": ", 0", "unix_ms": ", 3", "unix_us": " / 1000, 3", "unix_ns": " / 1000000, 3"}
	switch parts, day := isoTime.FindStringSubmatch(f.example), numericDay.FindStringSubmatch(f.example); {
	case strings.HasPrefix(types[f], "TIMESTAMP"):
		return sqlTime{value, plainPath(f, value), types[f] != "TIMESTAMP(3)"}, true
	case epochs[layout] != "":
		return sqlTime{text: "TO_TIMESTAMP_LTZ(" + value + epochs[layout] + ")", isInstant: true}, true
	case parts != nil:
		if parts[1] == "T" {
			value = "REPLACE(" + value + ", 'T', ' ')"
		}
		if parts[2] == "Z" {
			value = "REPLACE(" + value + ", 'Z', '')"
		}
		return sqlTime{text: "CAST(" + value + " AS TIMESTAMP(3))"}, true
	case day != nil && layout == "timestamp":
		pattern := strings.ReplaceAll(map[string]string{"dmy": "d/M/yyyy", "mdy": "M/d/yyyy"}[cmp.Or(d.dateOrder, "dmy")], "/", day[1])
		pattern += map[int]string{len(":00"): " H:mm", len(":00:00"): " H:mm:ss"}[len(day[2]+day[3])]
		return sqlTime{text: "TO_TIMESTAMP(" + value + ", " + sqlText(pattern) + ")"}, true
	}
	return sqlTime{text: "TO_TIMESTAMP(" + value + ", " + sqlText(inJava.Replace(layout)) + ")"}, !notJava.MatchString(layout)
}

// plainPath reports whether an expression reads a column, and not a field within one.
func plainPath(f *field, read string) bool {
	return read == sqlName(f.label) || read == sqlName(f.name)
}

// rowType gathers the fields of JSON's objects, which a job file reads as columns of their own.
type rowType struct {
	name, typeName, comment string
	fields                  []*rowType
}

// add returns the expression that reads the field.
func (r *rowType) add(path []string, typeName, comment string) string {
	at := slices.IndexFunc(r.fields, func(f *rowType) bool { return f.name == path[0] })
	if at < 0 {
		at, r.fields = len(r.fields), append(r.fields, &rowType{name: path[0]})
	}
	if len(path) > 1 {
		return sqlName(path[0]) + "." + r.fields[at].add(path[1:], typeName, comment)
	}
	r.fields[at].typeName, r.fields[at].comment = typeName, comment
	return sqlName(path[0])
}

func (r *rowType) String() string {
	if r.fields == nil {
		return r.typeName
	}
	fields := make([]string, len(r.fields))
	for i, f := range r.fields {
		fields[i] = sqlName(f.name) + " " + f.String()
	}
	return "ROW<" + strings.Join(fields, ", ") + ">"
}
