package connector

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// This file finds the connector and the formats that a table names.

func (o *options) findConnector(s *scalar.Session) {
	if !o.has("connector") {
		for _, option := range o.table.Options {
			if _, near := suggest.Closest(option.Key.Text, []string{"connector", "connector.type"}); near {
				syntax.Fail(option.Key.At, "there is no option '%s'; did you mean 'connector'?", option.Key.Text)
			}
		}
	}
	name := o.need("connector", "filesystem")
	o.connector = strings.ToLower(name.Text)
	flink := flinkConnectors[o.connector]
	if flink.supported&o.use != 0 {
		return
	}
	if o.own = findOwn(s, name.Text, o.use); o.own != nil {
		o.connector = name.Text
		return
	}
	names := ownNames(s, o.use)
	for name, known := range flinkConnectors {
		if known.supported&o.use != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch doing, done := o.use.words(); {
	case flink.uses&o.use != 0, slices.Contains(otherConnectors, o.connector), strings.HasSuffix(o.connector, "-cdc"):
		syntax.Fail(name.At, "%s the connector '%s' is not supported yet; %s", doing, name.Text, suggest.Remedy("", names))
	case flink.uses != 0, findOwn(s, name.Text, (reading|writing)&^o.use) != nil:
		syntax.Fail(name.At, "%s has the connector '%s', and so cannot be %s; use another table, or %s", o.table.Name, name.Text, done, suggest.Remedy("", names))
	}
	syntax.Fail(name.At, "there is no connector '%s'; %s", name.Text, suggest.Remedy(name.Text, names))
}

func (u use) words() (doing, done string) {
	if u == reading {
		return "reading from", "read"
	}
	return "writing to", "written"
}

// formatName reads an option that names a format.
func (o *options) formatName(key string) string {
	value, names := o.value(key), slices.Sorted(maps.Keys(flinkFormats))
	name := strings.ToLower(value.Text)
	switch {
	case slices.Contains(otherFormats, name):
		syntax.Fail(value.At, "the format '%s' is not supported yet; %s", value.Text, suggest.Remedy("", names))
	case flinkFormats[name] == nil:
		syntax.Fail(value.At, "there is no format '%s'; %s", value.Text, suggest.Remedy(value.Text, slices.Concat(names, otherFormats)))
	}
	return name
}

func (o *options) formatPrefix(key string) string {
	return strings.TrimSuffix(key, "format") + o.formatName(key) + "."
}

// format returns the format that one of the options format, value.format and key.format names, and its own options.
func (o *options) format(key string) (name string, own *options) {
	o.need(key, "json")
	narrowed := *o
	narrowed.prefix = o.formatPrefix(key)
	return o.formatName(key), &narrowed
}

// checkFormatOf explains an unknown option that is one of a format that the table does not name.
func (o *options) checkFormatOf(option syntax.Option) {
	for name := range flinkFormats {
		before, _, found := strings.Cut(option.Key.Text, name+".")
		if !found || before != "" && before != "value." && before != "key." {
			continue
		}
		if given := o.find(before + "format"); given != nil && !strings.EqualFold(given.Value.Text, name) {
			syntax.Fail(option.Key.At, "'%s' is an option of a format that this table does not have; remove it, or set '%sformat' = '%s'", option.Key.Text, before, name)
		}
	}
}

// headerOption matches what other systems call the option for a header, such as csv.ignore-first-line and skip.header.line.count.
var headerOption = regexp.MustCompile(`(?i)header|first.?(line|row)|skip.?(leading.?)?(line|row)`)

// checkHeaderOption explains an unknown option that is about a header of CSV.
func (o *options) checkHeaderOption(option syntax.Option) {
	_, isCSV := o.known["csv.field-delimiter"]
	if !isCSV || o.connector != "filesystem" || !headerOption.MatchString(option.Key.Text) {
		return
	}
	why := "a first line that names all the columns is passed over by itself"
	if o.use == writing {
		why = "CSV is written with no header, and when it is read, " + why
	}
	syntax.Fail(option.Key.At, "there is no option '%s'; %s, so remove the option", option.Key.Text, why)
}
