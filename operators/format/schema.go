package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// Column is one entry of a schema.
type Column struct {
	Type string `setting:"type,required,shorthand" doc:"string, int, float, bool, timestamp, or timestamp(UNIT or LAYOUT)."`
	From string `setting:"from" doc:"The field to read, if not the one with the column's name; in JSON, a key or a dotted path."`
}

// kind says how a column's text is parsed.
type kind uint8

const (
	kindString kind = iota
	kindInt
	kindFloat
	kindBool
	kindUnix
	kindDate
	kindLayout
)

func (k kind) isNumber() bool { return k == kindInt || k == kindFloat || k == kindUnix }

// field is a column, where it comes from and how it is written.
type field struct {
	batch.Field
	from   string
	kind   kind
	unit   unit
	layout layout
	// placedByNearness is set for times that may need the rows before them, and summed
	// for numbers whose sum is all that can tell a row of totals.
	placedByNearness, summed bool
}

var plainTypes = []field{
	{Field: batch.Field{Type: batch.String}, kind: kindString},
	{Field: batch.Field{Type: batch.Int}, kind: kindInt},
	{Field: batch.Field{Type: batch.Float}, kind: kindFloat},
	{Field: batch.Field{Type: batch.Bool}, kind: kindBool},
	{Field: batch.Field{Type: batch.Timestamp}, kind: kindDate},
}

func (f *Format) compileFields(schema operator.Named[Column]) error {
	if len(schema) == 0 {
		return operator.At("schema").Errorf("the schema has no columns; list those to read, such as schema: {id: string, ts: timestamp, temp: float}")
	}
	for _, entry := range schema {
		at := operator.At("schema", entry.Name)
		parsed, err := parseType(strings.TrimSpace(entry.Value.Type))
		switch {
		case err != nil:
			return at.Wrap(err)
		case f.Schema().Index(entry.Name) >= 0:
			return at.Errorf("the column %q is listed twice; rename one", entry.Name)
		case f.name == "csv" && !f.header && entry.Value.From != "":
			return at.Errorf("with header: false, fields have no names; remove from, and list the columns in the order of the fields")
		}
		parsed.Name, parsed.from = entry.Name, cmp.Or(entry.Value.From, entry.Name)
		parsed.placedByNearness = parsed.layout.lacksYear || f.zone != time.UTC && (parsed.kind == kindDate || parsed.kind == kindLayout)
		f.fields = append(f.fields, parsed)
	}
	if f.name == "csv" && !slices.ContainsFunc(f.fields, func(f field) bool { return f.Type == batch.Timestamp }) {
		for i, field := range f.fields {
			f.fields[i].summed = field.kind.isNumber()
		}
	}
	return nil
}

func parseType(text string) (field, error) {
	var names []string
	for _, plain := range plainTypes {
		if text == plain.Type.String() {
			return plain, nil
		}
		names = append(names, plain.Type.String())
	}
	argument, isTimestamp := strings.CutPrefix(text, "timestamp(")
	if !isTimestamp {
		if slices.Contains(unitNames, text) {
			return field{}, fmt.Errorf("%q is a unit, not a type; write timestamp(%s)", text, text)
		}
		return field{}, fmt.Errorf("%q is not a type; %s", text, suggest.Remedy(text, names))
	}
	argument, closed := strings.CutSuffix(argument, ")")
	if !closed {
		return field{}, fmt.Errorf("%q lacks its closing bracket; if the layout has a comma, put the whole type in quotes", text)
	}
	parsed := field{Field: batch.Field{Type: batch.Timestamp}}
	if strings.Contains(argument, "%") {
		compiled, err := compileLayout(argument)
		parsed.kind, parsed.layout = kindLayout, compiled
		return parsed, err
	}
	position := slices.Index(unitNames, strings.TrimSpace(argument))
	if position < 0 {
		return field{}, fmt.Errorf("%q is neither a unit nor a layout; use %s, or strftime directives such as %%d/%%m/%%Y %%H:%%M",
			argument, strings.Join(unitNames, ", "))
	}
	parsed.kind, parsed.unit = kindUnix, unit(position)
	return parsed, nil
}

// appendFolded writes a name so that "Device ID", "device_id" and "deviceId" are the same.
func appendFolded(folded, name []byte) []byte {
	for i, r := range string(trimSpace(name)) {
		if i == 0 || r != '_' && r != '-' && !unicode.IsSpace(r) {
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return folded
}

func fold(name string) string { return string(appendFolded(nil, []byte(name))) }
