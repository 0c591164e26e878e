package format

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

var totalWords = []string{"total", "totals", "totale", "totaal", "sum", "summe", "gesamt", "gesamtergebnis", "summa", "итого", "合计", "合計"}

// IsTotalLabel reports whether text is what spreadsheets write at the start of a row of totals.
func IsTotalLabel(text []byte) bool {
	if len(text) == 0 || len(text) > 80 || isDigit(text[len(text)-1]) {
		return false
	}
	word := strings.TrimSuffix(strings.ToLower(string(text)), ":")
	if rest, found := strings.CutPrefix(word, "sub"); found && !strings.HasSuffix(word, " total") {
		word = strings.TrimLeft(rest, "- ")
	}
	return strings.HasSuffix(word, " total") || slices.Contains(totalWords, strings.TrimPrefix(word, "grand "))
}

// isSubtotalLabel picks out the labels that spreadsheets write below each group of rows, such as "North Total".
func isSubtotalLabel(label []byte) bool {
	text := strings.TrimSuffix(string(label), ":")
	return strings.HasPrefix(strings.ToLower(text), "sub") || strings.HasSuffix(text, " Total") && !strings.EqualFold(text, "Grand Total")
}

// lacksTime reports whether the row just stored has a null in the schema's first timestamp.
func (p *csvParser) lacksTime() bool { return p.firstTime != nil && p.firstTime.IsNull(p.rows) }

func (r *record) label() []byte {
	for _, field := range r.fields {
		if len(field) > 0 {
			return field
		}
	}
	return nil
}

// hasShapeOfTotals recognises a labelled row that has nothing else in the schema's columns of text and time.
func (p *csvParser) hasShapeOfTotals(r *record) bool {
	label := r.label()
	for i, position := range p.positions {
		if c := &p.columns[i]; position < len(r.fields) && (c.kind == kindString || c.isTime()) {
			if field := r.fields[position]; len(field) > 0 && !bytes.Equal(field, label) {
				return false
			}
		}
	}
	return p.positions != nil && IsTotalLabel(label)
}

// isTotal reports whether the record is a row of totals. Its label alone never decides, since a key may be "sum".
func (p *csvParser) isTotal(stored bool) (total bool, err error) {
	if p.inRecords || p.allText || !p.hasShapeOfTotals(&p.record) {
		return false, nil
	}
	if total = p.firstTime != nil && isSubtotalLabel(p.label()); !total {
		total, err = p.endsTable()
	}
	if p.firstTime == nil && stored && (total || err != nil) {
		if p.usedTrails = true; !p.addsUp() {
			return false, nil
		}
	}
	if !total {
		return false, err
	}
	for i := range p.columns {
		// The rows of a joined file have their own totals.
		if c := &p.columns[i]; c.summed {
			c.trail.Sum -= c.trail.sumBefore(&c.Column, p.rows)
		}
	}
	p.usedTrails = true
	p.warn("totals", "line %d has the label %s, and was passed over as a row of totals", p.in.line, quote(p.label()))
	return true, nil
}

// addsUp reports whether a number of the row just stored is the sum of those above it.
func (p *csvParser) addsUp() bool {
	for i := range p.columns {
		c := &p.columns[i]
		if !c.summed || c.IsNull(p.rows) {
			continue
		}
		switch sum := c.trail.sumBefore(&c.Column, p.rows); {
		case sum == 0:
		case c.kind == kindInt:
			if sum == c.Ints[p.rows] {
				return true
			}
		case c.kind.isDecimal():
			value := c.Decimal(p.rows)
			if isNearly(float64(sum-int64(value.Unscaled.Low))/math.Pow10(value.Scale), value.Float64()) {
				return true
			}
		case isNearly(float64(sum)/floatSumScale-c.Floats[p.rows], c.Floats[p.rows]):
			return true
		}
	}
	return false
}

// isNearly allows for a spreadsheet, which adds up more decimals than it writes.
func isNearly(difference, total float64) bool {
	return math.Abs(difference) <= 0.011+1e-4*math.Abs(total)
}

// noteLastRow remembers how the latest row starts, if no missing time could show it to be totals.
func (p *csvParser) noteLastRow(first []byte) {
	if p.underHeader = false; p.firstTime == nil {
		p.lastLabel = append(p.lastLabel[:0], first[:min(len(first), 100)]...)
	}
}

func (p *csvParser) warnOfTotals() {
	if IsTotalLabel(p.lastLabel) {
		p.warn("totals", "the last row starts with %s, but no column of numbers adds up to it, so it was read like the others; if it holds totals, remove it or filter it out", quote(p.lastLabel))
	}
}
