package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Flink has the settings that only Flink's formats have.
type Flink struct {
	Enabled       *bool    `setting:"enabled,shorthand" doc:"Whether to read as Flink does; true by default."`
	Unread        []string `setting:"unread" doc:"Columns of the schema that the input has, and that are neither decoded nor passed on."`
	Null          *string  `setting:"null_text" doc:"What CSV has for a null, if anything."`
	ItemDelimiter string   `setting:"item_delimiter" doc:"What CSV has between the parts of an ARRAY or a ROW; a semicolon by default."`
	Comments      bool     `setting:"comments" doc:"Whether CSV lines that start with # are passed over."`
	RequireFields bool     `setting:"require_fields" doc:"Whether a JSON object that lacks a field is a bad row."`
	ISOTimestamps bool     `setting:"iso_timestamps" doc:"Whether JSON has a T between a date and its time, rather than a space."`
	LittleEndian  bool     `setting:"little_endian" doc:"Whether a raw number starts with its lowest byte."`
}

// AsFlink reports whether the input is read by Flink's rules, and the schema has SQL's types.
func (s *Settings) AsFlink() bool {
	return s.Flink != nil && (s.Flink.Enabled == nil || *s.Flink.Enabled)
}

// flinkRules is how Flink's formats read. What Flink reads gives the same rows here. What it would
// fail on is still read if it has only one meaning, unless errors are ignored, since Flink then gives null.
type flinkRules struct {
	Flink
	format string
	// all has the fields of the input, unread ones too.
	all           []field
	ignoresErrors bool
}

func (f *Format) compileFlink(s *Settings) error {
	r := &flinkRules{Flink: *s.Flink, format: f.name, ignoresErrors: s.OnError.OnError == "skip"}
	if f.flink = r; r.ItemDelimiter == "" {
		r.ItemDelimiter = ";"
	}
	for _, other := range []struct {
		name  string
		given bool
	}{
		{"header", s.Header != nil && *s.Header}, {"decimal", s.Decimal != ""}, {"explode", s.Explode != ""}, {"year", s.Year != nil},
		{"nulls", s.Nulls != nil}, {"format", f.name == "lines"},
	} {
		if other.given {
			return operator.At(other.name).Errorf("Flink's formats have no such choice; remove either %s or flink", other.name)
		}
	}
	for _, entry := range s.Schema {
		parsed, err := parseSQLType(entry.Value.Type)
		switch at := operator.At("schema", entry.Name); {
		case err != nil:
			return at.Wrap(err)
		case entry.Value.From != "":
			return at.Errorf("Flink's formats find a field by its column's name; remove from, and rename the column")
		}
		parsed.Name, parsed.from = entry.Name, entry.Name
		if r.all = append(r.all, parsed); !slices.Contains(r.Unread, entry.Name) {
			f.fields = append(f.fields, parsed)
		}
	}
	for i, name := range r.Unread {
		if !slices.ContainsFunc(r.all, func(f field) bool { return f.Name == name }) {
			return operator.At("flink", "unread", strconv.Itoa(i)).Errorf("the schema has no column %q that is read from the data; remove it here", name)
		}
	}
	switch {
	case len(r.all) == 0:
		return operator.At("schema").Errorf("the schema has no columns; list those of the input, such as schema: {id: STRING, ts: TIMESTAMP(3)}")
	case f.name == "csv":
		return f.compileFlinkSyntax(s)
	case f.name == Raw:
		return r.checkRaw()
	}
	return nil
}

// compileFlinkSyntax takes any character for a delimiter, a quote or an escape.
func (f *Format) compileFlinkSyntax(s *Settings) error {
	if f.quoting, f.delimiter = usualQuoting, s.Delimiter; f.delimiter == "" {
		f.delimiter = ","
	}
	for _, mark := range []struct {
		setting, text string
		into          *byte
	}{{"quote", s.Quote, &f.quote}, {"escape", s.Escape, &f.escape}} {
		switch {
		case mark.text == "none":
			*mark.into = 0
		case len(mark.text) > 1 || strings.ContainsAny(mark.text, "\r\n\x00"):
			return operator.At(mark.setting).Errorf("%q cannot be the %s; use one ASCII character that does not end a line", mark.text, mark.setting)
		case mark.text != "":
			*mark.into = mark.text[0]
		}
	}
	if f.escape == f.quote {
		f.escape = 0
	}
	if strings.ContainsAny(f.delimiter, string([]byte{'\r', '\n', 0, f.quote, f.escape})) || !utf8.ValidString(f.delimiter) {
		return operator.At("delimiter").Errorf("%q cannot separate fields, since it ends a line or is the quote or the escape; use another character", f.delimiter)
	}
	return nil
}

func parseSQLType(text string) (field, error) {
	t, err := sqltype.Parse(text)
	if err == nil && (t.Holds(sqltype.MonthInterval) || t.Holds(sqltype.DayInterval) || t.Holds(sqltype.Null)) {
		err = fmt.Errorf("reading a column of type %s is not supported; read it as a BIGINT or a STRING, and compute it from that", t.Name())
	}
	if err != nil {
		return field{}, err
	}
	return sqlField("", t), nil
}

func sqlField(name string, t sqltype.Type) field {
	column := t.Column()
	f := field{kind: kinds[column.Kind()], from: name, sql: &t}
	f.Name, f.Type = name, column
	switch t.Kind {
	case sqltype.Decimal:
		f, _ = parseSingle(column.String()) // The type has been checked.
		f.Name, f.from, f.sql = name, name, &t
	case sqltype.Time:
		f.kind = kindTimeOfDay
	case sqltype.Array:
		f.inner = []field{sqlField("item", t.Item())}
	case sqltype.Map:
		f.inner = []field{sqlField("key", t.Item()), sqlField("value", t.Value())}
	case sqltype.Multiset:
		f.inner = []field{sqlField("key", t.Item()), sqlField("value", sqltype.Of(sqltype.Int))}
	default:
		for _, part := range t.Fields {
			f.inner = append(f.inner, sqlField(part.Name, part.Type))
		}
	}
	return f
}

// forgives reports whether a bad value is read as null, and if so notes the cause for its row.
func (v *converter) forgives(f *field, cause error) bool {
	if !v.flink.ignoresErrors || f.sql.NotNull || errors.Is(cause, errNotUTF8) || errors.Is(cause, errTooManyNulls) {
		return false
	}
	if v.nulled == nil {
		v.nulled = cause
	}
	return true
}

// keep accepts the row that has been stored, and sends a copy to the errors output if a bad value in it became null.
func (d *Decoder) keep(raw []byte) {
	if d.nulled != nil {
		d.setAside(raw, fmt.Errorf("%w (the row was kept, with NULL for what could not be read)", d.nulled))
		d.nulled, d.nulledRows = nil, d.nulledRows+1
	}
	d.commit(d.in.line, 1)
}

func (d *Decoder) setAside(raw []byte, cause error) {
	d.unconsumedBytes += len(d.name) + len(cause.Error())
	d.bad.SetAside(escapeInvalid(raw), d.place(d.in.line), cause)
}

// setRestAside accounts for what follows the first value of a line or a record, which Flink never looks at.
func (d *Decoder) setRestAside(rest []byte) {
	if rest = trimSpace(rest); len(rest) > 0 && string(rest) != "," {
		d.rejected++
		d.setAside(rest, fmt.Errorf("%s follows a whole row, and as in Flink is not read; give each row a line or a record of its own", quote(rest)))
	}
}

// Reject is BadRows.Reject, with a remedy in the words of whoever chose the format.
func (f *Format) Reject(bad *operator.BadRows, raw []byte, place string, cause error) error {
	switch {
	case f.flink == nil || f.flink.ignoresErrors:
		return bad.Reject(raw, place, cause)
	case f.name != "csv" && f.name != "json" || errors.Is(cause, errMissingField):
		return fmt.Errorf("%s: %w", place, cause)
	}
	return fmt.Errorf("%s: %w (to read on, and have such rows counted, set '%s.ignore-parse-errors' = 'true')", place, cause, f.name)
}

func (v *converter) warnOnce(topic, format string, args ...any) {
	if !v.warned[topic] {
		v.warn(topic, format, args...)
	}
}
