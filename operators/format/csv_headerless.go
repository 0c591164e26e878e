package format

import (
	"errors"
	"fmt"
)

// tryFirstRow takes the delimiter and width from the first row that fits the schema.
func (p *csvParser) tryFirstRow(line []byte) error {
	candidates := p.candidates(line)
	var best string
	var bestFit, bestWidth int
	tied := false
	for _, delimiter := range candidates {
		if err := p.splitNext(delimiter); errors.Is(err, errStarved) {
			return err
		} else if err != nil {
			continue
		}
		fit := p.fit()
		if tied = fit == bestFit || tied && fit < bestFit; fit > bestFit {
			best, bestFit, bestWidth = delimiter, fit, max(p.filled(), len(p.columns))
		}
	}
	switch {
	case bestFit == 0:
		return p.readRow(candidates[0])
	case tied:
		return p.fail(fmt.Errorf(`the row %s fits the schema with more than one delimiter; set one, such as delimiter: %q`, quote(line), best))
	case bestWidth > len(p.columns):
		p.warn("width", "rows have %d fields, and the schema reads only the first %d; check that no value holds a %q", bestWidth, len(p.columns), best)
	}
	p.bindByPosition(best, bestWidth)
	return nil
}

// fit rates the record as a row, from 0 if it is a bad one, and learns nothing from it.
func (p *csvParser) fit() int {
	if len(p.fields) < len(p.columns) || p.filled() == 0 {
		return 0
	}
	switch marks, good := p.tryFields(p.fields, inOrder(len(p.columns))); {
	case !good:
		return 0
	case marks.sawDecimalComma && !p.sawDecimalComma:
		return 3
	case p.filled() <= len(p.columns):
		return 2
	}
	return 1
}

func inOrder(count int) []int {
	positions := make([]int, count)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func (p *csvParser) bindByPosition(delimiter string, width int) {
	p.positions = inOrder(len(p.columns))
	p.bind(delimiter, max(width, len(p.columns)))
}
