package format

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// stepBeforeRow passes over what is no row, and reports whether there was any.
func (p *flinkCSVParser) stepBeforeRow() (moved bool, _ error) {
	if p.skipFiller() {
		return true, nil
	}
	if !p.flink.Comments && p.width > 0 {
		return false, nil
	}
	line, whole := p.in.peekLine()
	switch text := bytes.TrimLeft(line, " "); {
	case !whole:
		return false, errStarved
	case p.flink.Comments && (len(text) == 0 || text[0] == '#'):
		p.passedOver += min(len(text), 1)
		p.in.advanceLine(len(line))
	case p.flink.Comments && len(text) < len(line):
		p.in.pos += len(line) - len(text)
	case p.width == 0 && len(text) > 0:
		if err := p.refuseBinary(line); err != nil {
			return false, err
		}
		return true, p.readHeader()
	default:
		return false, nil
	}
	return true, nil
}

// readHeader looks at the first row, and consumes it only if it names the columns.
func (p *flinkCSVParser) readHeader() error {
	err := p.splitAsFlink(p.in.unread(), p.in.ended, p.delimiter)
	if errors.Is(err, errStarved) {
		return err
	}
	switch positions, found, misfit := p.findNames(); {
	case err != nil || found < len(p.flink.all):
		p.bind(inOrder(len(p.flink.all)), len(p.flink.all))
	case misfit != nil:
		return p.fail(misfit)
	default:
		if !slices.Equal(positions, inOrder(len(positions))) {
			p.warnOnce("header order", "the header has the columns in other places than the table has, and they are read by name, whereas Flink goes by position; to have both agree, declare the columns as the header lists them")
		}
		p.bind(positions, max(p.filled(), len(positions)))
		p.passedOver++
		p.in.advanceLine(p.size)
	}
	return nil
}

// findNames reads the record as a header.
func (p *flinkCSVParser) findNames() (positions []int, found int, misfit error) {
	names := p.fieldNames()
	for i, name := range names {
		names[i] = strings.Trim(name, ` "`)
	}
	// Columns whose names differ only in case are told apart by their order.
	if slices.EqualFunc(names, p.flink.all, func(name string, f field) bool { return fold(name) == fold(f.Name) }) &&
		!slices.ContainsFunc(p.flink.all, func(f field) bool { return slices.Contains(names, f.Name) }) {
		return inOrder(len(names)), len(names), nil
	}
	positions, found, misfit = findColumns(p.flink.all, names)
	if len(slices.Compact(slices.Sorted(slices.Values(positions)))) < len(positions) {
		return nil, 0, nil
	}
	return positions, found, misfit
}

func (p *flinkCSVParser) resume(width int) error {
	return p.readAgain(func() bool { return width > 0 && p.width == 0 }, func() error {
		moved, err := p.stepBeforeRow()
		if !moved && err == nil {
			line, _ := p.in.peekLine()
			p.in.advanceLine(len(line))
		}
		return err
	})
}
