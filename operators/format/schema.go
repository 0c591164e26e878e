package format

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Column is one entry of a schema.
type Column struct {
	Type string `setting:"type,required,shorthand" doc:"string, int, float, decimal(P,S), bool, timestamp, date, bytes, list<T>, map<K,V> or struct<name: T, ...>; timestamp and date may have a (UNIT or LAYOUT)."`
	From string `setting:"from" doc:"The field to read, if not the one with the column's name; in JSON, a key or a dotted path."`
}

// kind says how a column's text is parsed.
type kind uint8

const (
	kindString kind = 1 + iota
	kindBytes
	kindInt
	kindFloat
	kindUnix
	kindDecimal
	kindWideDecimal
	kindBool
	kindTime
	kindLayout
	kindDate
	kindTimeOfDay
	kindNested
)

func (k kind) isNumber() bool  { return k >= kindInt && k <= kindWideDecimal }
func (k kind) isDecimal() bool { return k == kindDecimal || k == kindWideDecimal }

// mayBeShortNumber reports whether setShortNumber reads the kind.
func (k kind) mayBeShortNumber() bool { return k >= kindInt && k <= kindDecimal }

// mayBeEmpty reports whether empty text is a value.
func (k kind) mayBeEmpty() bool { return k <= kindBytes }

// field is a column, where it comes from and how it is written.
type field struct {
	batch.Field
	from    string
	kind    kind
	unit    unit
	hasUnit bool
	layout  layout
	// sql is set under Flink's rules.
	sql *sqltype.Type
	// inner holds a list's item, a map's key and value, or a struct's fields.
	inner []field
	// placedByNearness is set for times that may need the rows before them, and summed
	// for numbers whose sum is all that can tell a row of totals.
	placedByNearness, summed bool
}

func (f *field) isTime() bool { return f.Type == batch.Timestamp || f.Type == batch.Date }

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
		parsed.placedByNearness = parsed.layout.lacksYear || f.zone != time.UTC && (parsed.kind == kindTime || parsed.kind == kindLayout)
		f.fields = append(f.fields, parsed)
	}
	if f.name == "csv" && !slices.ContainsFunc(f.fields, func(f field) bool { return f.isTime() }) {
		for i, field := range f.fields {
			f.fields[i].summed = field.kind.isNumber()
		}
	}
	return nil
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
