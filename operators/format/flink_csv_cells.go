package format

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// setFlinkCell stores a field of CSV. An error names the column.
func (v *converter) setFlinkCell(c *column, row int, text []byte) error {
	switch {
	case c.kind == kindNested:
		c.Truncate(row)
		return v.appendParts(&c.Column, c.whole, text)
	case v.flink.isNull(text):
		return c.inColumn(c.setSQLNull(row))
	}
	return c.inColumn(v.setSQL(c, row, text))
}

// appendParts reads an ARRAY or a ROW of single values, which have a delimiter of their own. Any other type, which Flink refuses, is JSON.
func (v *converter) appendParts(to *batch.Column, p *part, text []byte) error {
	kind := p.field.Type.Kind()
	if kind == batch.KindMap || slices.ContainsFunc(p.inner, func(inner *part) bool { return inner.kind == kindNested }) {
		if v.flink.isNull(text) {
			text = nil
		}
		return p.inColumn(v.appendHeld(to, p, text))
	}
	var parts [][]byte
	if len(text) > 0 {
		parts = bytes.Split(text, []byte(v.flink.ItemDelimiter))
	}
	if kind == batch.KindList {
		for _, item := range parts {
			if err := v.appendPart(to.OpenItems(), p.inner[0], item); err != nil {
				return err
			}
		}
		to.EndList()
		return nil
	}
	if len(parts) < len(p.inner) {
		if len(parts) == 0 || v.flink.isNull(text) && !v.flink.ignoresErrors {
			return p.inColumn(v.appendNull(to, p))
		}
		err := p.inColumn(fmt.Errorf("%s has %s, and the ROW has %d; put %q between them", quote(text), counted(len(parts), "field"), len(p.inner), v.flink.ItemDelimiter))
		if !v.forgives(&p.field, err) {
			return err
		}
	}
	for i, inner := range p.inner {
		var err error
		if into := &to.OpenFields()[i]; i < len(parts) {
			err = v.appendPart(into, inner, parts[i])
		} else {
			err = inner.inColumn(v.appendNull(into, inner))
		}
		if err != nil {
			return err
		}
	}
	to.EndStruct()
	return nil
}

func (v *converter) appendPart(to *batch.Column, p *part, text []byte) error {
	p.Nulls = nil
	switch err := v.setFlinkCell(&p.column, 0, text); {
	case err == nil:
		to.AppendFrom(&p.Column, 0)
	case v.forgives(&p.field, err):
		to.AppendNull()
	default:
		return err
	}
	return nil
}
