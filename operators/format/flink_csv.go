package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// flinkCSVParser takes every line for a row, but for comments and a first one that names the columns.
// Its width is 0 until it has seen that line.
type flinkCSVParser struct {
	*Decoder
	record
	// positions holds each column's field.
	positions []int
	// byField holds each field's column, or nil. It is nil if the fast path cannot be used.
	byField []*column
	block   block
	// allowsEmpty is set if Flink reads a row whose fields are all empty.
	allowsEmpty bool
}

func newFlinkCSVParser(d *Decoder) *flinkCSVParser {
	p := &flinkCSVParser{Decoder: d, record: record{quoting: d.format.quoting}}
	p.allowsEmpty = d.flink.ignoresErrors || d.flink.isNull(nil) ||
		!slices.ContainsFunc(d.flink.all, func(f field) bool { return !f.kind.mayBeEmpty() && f.kind != kindBool && f.kind != kindNested })
	p.bind(inOrder(len(d.flink.all)), 0)
	return p
}

func (r *flinkRules) isNull(text []byte) bool { return r.Null != nil && string(text) == *r.Null }

// ofColumns leaves out the positions of unread fields.
func (r *flinkRules) ofColumns(positions []int) (read []int) {
	for i, f := range r.all {
		if !slices.Contains(r.Unread, f.Name) {
			read = append(read, positions[i])
		}
	}
	return read
}

// bind takes the field of each of the schema's columns, unread ones too.
func (p *flinkCSVParser) bind(positions []int, width int) {
	if p.positions, p.width = p.flink.ofColumns(positions), width; width > 0 && len(p.delimiter) == 1 && !p.nests {
		p.byField = make([]*column, width)
		for i, position := range p.positions {
			p.byField[position] = &p.columns[i]
		}
	}
}

func (p *flinkCSVParser) step() error {
	if p.byField != nil && p.readBlock() {
		return nil
	}
	if moved, err := p.stepBeforeRow(); moved || err != nil {
		return err
	}
	return p.readRow()
}

func (p *flinkCSVParser) readRow() error {
	cause := p.splitAsFlink(p.in.unread(), p.in.ended, p.delimiter)
	if errors.Is(cause, errStarved) {
		return cause
	}
	if cause != nil && !errors.Is(cause, errTooWide) && !p.inRecords {
		// A stray quote spoils only its own line. Flink passes over all up to the next quote, or the end.
		p.size = p.opened + lineLength(p.in.unread()[p.opened:])
	}
	raw, width := p.in.unread()[:p.size], cmp.Or(p.width, len(p.flink.all))
	switch isBlank := len(p.fields) == 1 && len(trimSpace(raw)) == 0; {
	case cause == nil && isBlank && !p.flink.ignoresErrors && (width > 1 || !p.allowsEmpty):
	case cause == nil && p.filled() == 0 && !p.allowsEmpty:
		p.passedOver++
		p.warnOnce("empty", "line %d has only empty fields, and was passed over; to read such lines as rows of NULLs, set 'csv.null-literal' = ''", p.in.line)
	default:
		if cause == nil {
			cause = p.store(width)
		}
		if cause == nil {
			if len(p.fields) < width {
				p.warnOfJoinedLines(raw)
			}
			p.keep(raw)
		} else if err := p.rejectRow(raw, cause); err != nil {
			return err
		}
	}
	p.in.advanceLine(p.size)
	return nil
}

// rejectRow passes over a header that comes again, as in files that were joined.
func (p *flinkCSVParser) rejectRow(raw []byte, cause error) error {
	if p.flink.ignoresErrors {
		return p.rejectRecord(raw, cause)
	}
	positions, found, misfit := p.findNames()
	if found == len(p.flink.all) && misfit == nil {
		if slices.Equal(p.flink.ofColumns(positions), p.positions) {
			p.abandon(1)
			p.passedOver++
			return nil
		}
		cause = errors.New("this line names the columns, but is not the first, or has them in another order than the rows before it; keep such files apart")
	} else if found > 0 && utf8.Valid(raw) {
		cause = fmt.Errorf("%w; if this line is a header, it is passed over only if it is the first and names every column", cause)
	}
	return p.reject(raw, cause)
}

func (p *flinkCSVParser) store(width int) error {
	if err := p.checkWidth(width); err != nil {
		return err
	}
	for i, position := range p.positions {
		c := &p.columns[i]
		var err error
		if position < len(p.fields) {
			err = p.setFlinkCell(c, p.rows, p.fields[position])
		} else {
			err = c.inColumn(c.setSQLNull(p.rows))
		}
		if err != nil {
			if !p.forgives(&c.field, err) {
				return err
			}
			c.setNull(p.rows)
		}
	}
	return nil
}

func (p *flinkCSVParser) checkWidth(width int) error {
	count := len(p.fields)
	if count > width && (p.flink.ignoresErrors && count > width+1 || slices.ContainsFunc(p.fields[width:], func(extra []byte) bool { return len(trimSpace(extra)) > 0 })) {
		return fmt.Errorf("the row has %d fields where %d are expected; declare a column for each, and put quotes around a value that holds a %q", count, width, p.delimiter)
	}
	if count >= width {
		return nil
	}
	remedy := "give every field, even if empty, and remove any title or other line that is no row"
	if at := bytes.IndexAny(p.fields[0], usualDelimiters); at >= 0 && string(p.fields[0][at]) != p.delimiter {
		remedy = fmt.Sprintf("if its delimiter is another, set 'csv.field-delimiter' = '%s'", strings.ReplaceAll(string(p.fields[0][at]), "\t", `\t`))
	}
	short := fmt.Errorf("the row has %s where %d are expected; %s", counted(count, "field"), width, remedy)
	switch {
	case p.flink.ignoresErrors:
		p.nulled = short
	case count < len(p.columns):
		return short
	default:
		// Flink counts only the columns that the query reads.
		p.warnOnce("short", "line %d is read with NULL for what it lacks: %v", p.in.line, short)
	}
	return nil
}

func (p *flinkCSVParser) overlong() error {
	return p.rejectLine(errOverlong("check for a quote that is never closed"))
}

func (p *flinkCSVParser) finish() error { return nil }
