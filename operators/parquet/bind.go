package parquet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operators/format"
)

// bind finds the field for each column of the schema.
func bind(f *format.Format, root *shape) ([]*assembler, error) {
	names, shapes := root.paths()
	var columns []*assembler
	for _, field := range f.Fields() {
		if absent, err := bindAbsent(field, field.Name, names); err != nil {
			return nil, err
		} else if absent != nil {
			columns = append(columns, absent)
			continue
		}
		found, err := find(field.From, names, shapes)
		if err == nil && found.form == group && !field.Type.IsNested() && len(found.parts) > 0 && field.SQL == nil {
			err = fmt.Errorf("the field %q is a group; read it as a struct, or name one of its fields, as in from: %[1]s.%s", field.From, found.parts[0].name)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		column, err := bindValue(f, field, found, false)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// find takes the field with just this name, or else the only one that differs in case or spacing.
func find(from string, names []string, shapes []*shape) (*shape, error) {
	at := slices.Index(names, from)
	if at >= 0 && slices.Contains(names[at+1:], from) {
		return nil, fmt.Errorf("the file has two fields named %q; write it again with another name for one", from)
	}
	for i := 0; i < len(names) && (at < 0 || names[at] != from); i++ {
		if format.Fold(names[i]) != format.Fold(from) {
			continue
		}
		if at >= 0 {
			return nil, fmt.Errorf("both %q and %q could be the field; spell it as one of them", names[at], names[i])
		}
		at = i
	}
	if at >= 0 {
		return shapes[at], nil
	}
	for i, name := range names {
		if shapes[i].form >= list && strings.HasPrefix(from, name+".") {
			return nil, fmt.Errorf("%q leads into %q, which holds %s; read that whole, and take it apart with unnest or a map", from, name, shapes[i].form)
		}
	}
	return nil, fmt.Errorf("the file has no field %q; %s", from, suggest.Remedy(from, names))
}

// bindValue matches a column, or a part of one whose name is then its path, with a field of the file.
func bindValue(f *format.Format, wanted format.Field, s *shape, isKey bool) (*assembler, error) {
	a, t := &assembler{name: wanted.Name, shape: s}, &target{Field: wanted, zone: f.Zone()}
	if wanted.SQL != nil && wanted.SQL.NotNull {
		a.ifNull = t.errorf("%w", format.ErrNull)
	}
	var err error
	switch kind := wanted.Type.Kind(); {
	case s.form == single:
		if t.cells = f.NewCellsOf(wanted); isKey {
			t.cells.IgnoreNulls()
		}
		a.leaves = []*leaf{{column: s.column, buffer: make([]parquet.Value, valuesPerRead), ifNull: a.ifNull}}
		if wanted.SQL != nil {
			a.leaves[0].convert, err = sqlConversionOf(s.column.Type(), t)
		} else {
			a.leaves[0].convert, err = conversionOf(s.column.Type(), t)
		}
	case s.form == group && kind == batch.KindStruct:
		return a, a.bindFields(f, wanted.Inner, false)
	case s.form != group && kind == batch.KindList:
		return a, a.bindPart(f, wanted.Inner[0], s.parts[0], false)
	case s.form != group && kind == batch.KindMap && s.parts[0].form == group:
		entries := &assembler{name: a.name, shape: s.parts[0]}
		err := entries.bindFields(f, wanted.Inner, true)
		a.parts, a.leaves, a.absences = []*assembler{entries}, entries.leaves, entries.absences
		return a, err
	default:
		remedy := "that names what it holds"
		if natural, held := s.naturalType(nil); held {
			remedy = natural.String()
		}
		err = t.mismatch(s.form.String(), remedy)
	}
	if err != nil {
		return nil, fmt.Errorf("column %q: the field %q %w", wanted.Name, s.name, err)
	}
	return a, nil
}

// bindFields takes a struct's fields, or the key and the value of a map's entries.
func (a *assembler) bindFields(f *format.Format, fields []format.Field, isEntry bool) error {
	names := make([]string, len(a.shape.parts))
	for i, part := range a.shape.parts {
		names[i] = part.name
	}
	for i, field := range fields {
		if absent, err := bindAbsent(field, a.name+"."+field.Name, names); err != nil {
			return err
		} else if absent != nil && !isEntry {
			a.parts, a.absences = append(a.parts, absent), append(a.absences, absent.absences...)
			continue
		}
		found, err := find(field.Name, names, a.shape.parts)
		if err != nil {
			return fmt.Errorf("column %q: %w", a.name, err)
		}
		if err := a.bindPart(f, field, found, isEntry && i == 0); err != nil {
			return err
		}
	}
	if len(a.leaves) == 0 {
		return fmt.Errorf("column %q: the file has none of its fields; %s", a.name, suggest.Remedy(fields[0].Name, names))
	}
	return nil
}

func (a *assembler) bindPart(f *format.Format, wanted format.Field, s *shape, isKey bool) error {
	wanted.Name = a.name + "." + wanted.Name
	part, err := bindValue(f, wanted, s, isKey)
	if err == nil {
		a.parts, a.leaves, a.absences = append(a.parts, part), append(a.leaves, part.leaves...), append(a.absences, part.absences...)
	}
	return err
}
