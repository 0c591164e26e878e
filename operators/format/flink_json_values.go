package format

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operators/encode"
)

// setFlinkJSON stores a single value.
func (v *converter) setFlinkJSON(c *column, row int, value []byte) error {
	switch first := value[0]; {
	case first == 'n':
		return c.setSQLNull(row)
	case first == '"':
		return v.setSQL(c, row, v.unquote(c, value))
	case (first == '{' || first == '[') && c.kind == kindString && utf8.Valid(value):
		return v.setSQL(c, row, v.rewritten(value))
	case first == '{' || first == '[' || c.kind == kindBytes:
		return v.explain(c, value, errUnreadable)
	case c.kind == kindInt && c.sql.Kind >= sqltype.Int && first <= '9':
		number, _ := splitNumber(value) // The scanner has checked it.
		exact, err := c.setWholePart(row, number)
		if err != nil {
			return v.explain(c, value, err)
		}
		if !exact {
			v.warnOnce("fraction "+c.Name, "column %q: %s loses its fraction, as in Flink; to keep it, make the column a DECIMAL or a DOUBLE", c.Name, quote(value))
		}
		return nil
	}
	return v.setSQL(c, row, value)
}

// rewritten returns valid JSON as Flink writes it again: with no spaces, and with its own spellings of text and of fractions.
func (v *converter) rewritten(value []byte) []byte {
	s, out := v.scanner(appendPadded(nil, value)), make([]byte, 0, len(value))
	for at := 0; at < len(value); {
		end := at + 1
		switch c := value[at]; {
		case c == '"':
			end = s.string(at)
			out = appendQuoted(out, s.unescape(value[at+1:end-1]))
		case c == '-' || isDigit(c):
			end = s.number(at)
			out = v.flink.appendNumber(out, value[at:end])
		case !isJSONSpace(c):
			out = append(out, c)
		}
		at = end
	}
	return out
}

// appendQuoted escapes only what it must.
func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		switch i := strings.IndexByte(escapedBytes, c); {
		case i >= 0 && c != '/':
			dst = append(dst, '\\', escapeLetters[i])
		case c < ' ':
			dst = fmt.Appendf(dst, `\u%04X`, c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

// appendNumber takes a fraction through a DECIMAL if the table has one, and otherwise through a DOUBLE.
func (r *flinkRules) appendNumber(dst, number []byte) []byte {
	switch {
	case string(number) == "-0":
		return append(dst, '0')
	case !bytes.ContainsAny(number, ".eE"):
	case slices.ContainsFunc(r.all, func(f field) bool { return f.sql.Holds(sqltype.Decimal) }):
		if exact, err := batch.ParseDecimal(string(number)); err == nil {
			return encode.AppendBigDecimal(dst, exact, true)
		}
	default:
		if float, err := strconv.ParseFloat(string(number), 64); err == nil {
			return sqltype.AppendDouble(dst, float)
		}
	}
	return append(dst, number...)
}

// appendFlinkValue is appendValue, with null for a part that is bad if errors are ignored.
func (v *converter) appendFlinkValue(to *batch.Column, p *part, text []byte, from, end int) (err error) {
	rows := to.Len()
	if text[from] == '"' && p.kind == kindNested && v.flink.ignoresErrors {
		err = p.errShape(text[from:end])
	} else {
		err = v.appendAnyValue(to, p, text, from, end)
	}
	if err == nil || !v.forgives(&p.field, fmt.Errorf("column %q: %w", p.Name, err)) {
		return err
	}
	to.Truncate(rows)
	return v.appendNull(to, p)
}

// lastOfEachKey finds the entries of an object that no later one replaces, by where their keys start.
func (v *converter) lastOfEachKey(text []byte, from int) map[int]bool {
	s, places, last := v.scanner(text), map[string]int{}, map[int]bool{}
	for at := s.space(from + 1); text[at] != '}'; {
		end := s.string(at)
		key := string(s.unescape(text[at+1 : end-1]))
		delete(last, places[key])
		places[key], last[at] = at, true
		at = s.afterElement(s.value(s.space(s.space(end)+1), nil, 0))
	}
	return last
}
