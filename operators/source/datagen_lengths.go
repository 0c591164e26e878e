package source

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// This file makes the random values that have a length.

const usualTextLength, usualItems = 100, 3

func (c madeColumn) length(usual, most int, at operator.SettingPath) (int, error) {
	if c.Length == nil {
		return usual, nil
	}
	if most = min(most, mostMadeBytes); *c.Length < 0 || *c.Length > most {
		return 0, within(at, "length").Errorf("the length %d is out of range; use 0 to %d", *c.Length, most)
	}
	return *c.Length, nil
}

// text makes hexadecimal digits, or any bytes.
func (c madeColumn) text(t sqltype.Type, at operator.SettingPath) (maker, error) {
	usual := t.Precision
	if usual == sqltype.Unlimited {
		usual = usualTextLength
	}
	longest, err := c.length(usual, t.Precision, at)
	if isFixed := t.Kind == sqltype.Char || t.Kind == sqltype.Binary; err == nil && isFixed && (longest != usual || c.VaryLength) {
		err = at.Errorf("a %s has just that length; remove the length, or use a type that varies", t.Name())
	}
	isText := t.IsText()
	return maker{func(to *batch.Column, d *draws) {
		length := longest
		if c.VaryLength && longest > 0 {
			length = int(d.between(1, int64(longest)))
		}
		d.scratch = slices.Grow(d.scratch[:0], length)[:length]
		var random uint64
		for i := range d.scratch {
			if random >>= 8; i%8 == 0 {
				random = d.next()
			}
			if d.scratch[i] = byte(random); isText {
				d.scratch[i] = "0123456789abcdef"[random&15]
			}
		}
		to.AppendText(d.scratch)
	}, longest + 4}, err
}

// partsOf names the parts of a nested type as the settings do.
func partsOf(t sqltype.Type) []sqltype.Field {
	switch t.Kind {
	case sqltype.Row:
		return t.Fields
	case sqltype.Map:
		return []sqltype.Field{{Name: "key", Type: t.Item().WithNotNull(true)}, {Name: "value", Type: t.Value()}}
	default:
		return []sqltype.Field{{Name: "element", Type: t.Item().WithNotNull(t.Item().NotNull || t.Kind == sqltype.Multiset)}}
	}
}

func (c madeColumn) nested(t sqltype.Type, at operator.SettingPath) (maker, error) {
	var parts []maker
	var names []string
	bytes := 8
	for _, field := range partsOf(t) {
		var settings madeColumn
		if i := slices.IndexFunc(c.Parts, func(e operator.Entry[madeColumn]) bool { return e.Name == field.Name }); i >= 0 {
			settings = c.Parts[i].Value
		}
		part, err := settings.random(field.Type, within(at, "parts", field.Name))
		if err != nil {
			return maker{}, err
		}
		parts, names, bytes = append(parts, part), append(names, field.Name), min(bytes+part.bytes, mostMadeBytes+1)
	}
	for _, entry := range c.Parts {
		if !slices.Contains(names, entry.Name) {
			return maker{}, within(at, "parts", entry.Name).Errorf("the type has no part %q; %s", entry.Name, suggest.Remedy(entry.Name, names))
		}
	}
	if t.Kind == sqltype.Row {
		return maker{func(to *batch.Column, d *draws) {
			for i, part := range parts {
				part.make(&to.OpenFields()[i], d)
			}
			to.EndStruct()
		}, bytes}, nil
	}
	count, err := c.length(usualItems, mostMadeBytes, at)
	m := maker{func(to *batch.Column, d *draws) { appendEntries(to, d, parts, count) }, min(bytes*count, mostMadeBytes+1)}
	if t.Kind == sqltype.Array {
		m.make = func(to *batch.Column, d *draws) {
			for range count {
				parts[0].make(to.OpenItems(), d)
			}
			to.EndList()
		}
	}
	return m, err
}

// appendEntries draws some keys for a map or a multiset. One that comes again gives no further entry.
func appendEntries(to *batch.Column, d *draws, parts []maker, count int) {
	keys, order := batch.Column{Type: to.Type.Key()}, make([]int, count)
	for i := range order {
		order[i] = i
		parts[0].make(&keys, d)
	}
	compare := func(a, b int) int { return batch.Compare(&keys, a, &keys, b) }
	slices.SortFunc(order, compare)
	for entries := to.OpenItems(); len(order) > 0; entries.EndStruct() {
		repeats, fields := 1, entries.OpenFields()
		for repeats < len(order) && compare(order[0], order[repeats]) == 0 {
			repeats++
		}
		if fields[0].AppendFrom(&keys, order[0]); len(parts) > 1 {
			parts[1].make(&fields[1], d)
		} else {
			fields[1].AppendInt(int64(repeats))
		}
		order = order[repeats:]
	}
	to.EndList()
}
