package starter

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
)

// ownTable reads the input through a file-source with the job file's settings.
func (d *draft) ownTable(schema batch.Schema) (*sqlTable, error) {
	t := &sqlTable{reads: map[*field]string{}, options: []item{optionItem("connector", "file-source"), optionItem("paths", listOf(d.path))}}
	set := func(key, value string) { t.options = append(t.options, optionItem(key, value)) }
	for _, setting := range d.settings() {
		set(setting.key, setting.value)
	}
	if d.headerless {
		set("header", "false")
	}
	if d.year > 0 {
		set("year", strconv.Itoa(d.year))
	}
	if len(d.nulls) > 0 {
		set("nulls", listOf(d.nulls...))
	}
	// A preset's columns are listed either all or not at all.
	listsAll := d.preset != "" && d.find(func(f *field) bool { return f.typeName != f.stated || f.name != f.from }) != nil
	names := map[string]string{}
	for i, f := range d.fields {
		name, from := f.name, cmp.Or(f.from, f.name)
		// TUMBLE adds a column of this name.
		if name == "window_time" {
			name += "_"
		}
		t.columns, t.reads[f], names[f.name] = append(t.columns, columnItem(name, sqlTypeOf(schema[i].Type), f.comment)), sqlName(name), sqlName(name)
		if listsAll || f.typeName != schema[i].Type.String() {
			set("schema."+name, f.typeName)
		}
		if from != name && !d.headerless {
			set("schema."+name+".from", from)
		}
	}
	t.options = append(t.options, d.openOptions()...)
	for _, timing := range d.timings {
		var time sqlTime
		if len(timing.fields) > 0 {
			text, err := translate(timing.expression, names)
			if err != nil {
				return nil, err
			}
			time = sqlTime{text: text, isColumn: timing.expression == timing.fields[0].name}
		}
		t.times = append(t.times, time)
	}
	return t, nil
}

// openOptions has on_error, and then those that the user is to choose among.
func (d *draft) openOptions() (options []item) {
	offer := func(key, value, comment string) {
		option := optionItem(key, value)
		option.comment, option.off = comment, true
		options = append(options, option)
	}
	if d.spread.bad.count > 0 {
		offer("on_error", "skip", "rows that cannot be read are kept in "+d.folder(badRows))
		options[0].off = d.withholdsSkip()
	}
	for _, order := range d.orders {
		offer("date_order", order, dateExamples[order])
	}
	if d.asksDecimal {
		offer("decimal", "point", decimalExamples["point"])
		offer("decimal", "comma", decimalExamples["comma"])
	}
	if d.lacksYear && d.year == 0 {
		offer("year", strconv.Itoa(time.Now().Year()), "of the first row")
	}
	return options
}

// listOf writes an option that is a list.
func listOf(items ...string) string {
	written := make([]string, len(items))
	for i, text := range items {
		written[i] = text
		if strings.ContainsAny(text, `,;'"`) || strings.TrimSpace(text) != text {
			quote := map[bool]string{false: `"`, true: "'"}[strings.Contains(text, `"`)]
			written[i] = quote + text + quote
		}
	}
	return strings.Join(written, ";")
}
