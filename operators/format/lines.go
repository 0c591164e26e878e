package format

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

func (f *Format) compileLines(s *Settings) error {
	columns, lacks := []string{"line"}, "the pattern has no group"
	switch {
	case s.Preset != "" && s.Pattern != "":
		return operator.At("pattern").Errorf("a preset has its own pattern; remove either pattern or preset")
	case s.Preset != "":
		preset := presets[s.Preset]
		f.shape, columns, lacks = preset.shape(), strings.Fields(preset.columns), "the preset has no field"
		f.misfit = fmt.Sprintf("does not fit the preset %s; check that it is whole, or describe the log with a pattern", s.Preset)
	case s.Pattern != "":
		pattern, err := regexp.Compile(s.Pattern)
		if err != nil {
			return operator.At("pattern").Errorf("%w; write it in RE2's syntax, inside single quotes", err)
		}
		f.shape, f.misfit = patternShape(pattern), "does not match the pattern; correct one of them"
		f.shape.pattern = pattern
		if columns = f.shape.distinctNames(); len(columns) == 0 {
			return operator.At("pattern").Errorf(`the pattern has no named group; write one for each column, as in (?P<id>\S+)`)
		}
	case len(s.Schema) > 1:
		return operator.At("pattern").Errorf(`lines with several columns need a pattern or a preset; give each a named group, as in '(?P<id>\S+) (?P<temp>\S+)'`)
	}
	if err := f.compileRowStart(s); err != nil {
		return err
	}
	schema := s.Schema
	if len(schema) == 0 {
		for _, column := range columns {
			name, columnType, _ := strings.Cut(column, ":")
			schema = append(schema, operator.Entry[Column]{Name: name, Value: Column{Type: cmp.Or(columnType, "string")}})
		}
	}
	names := f.shape.distinctNames()
	for _, entry := range schema {
		if from := cmp.Or(entry.Value.From, entry.Name); f.shape.cut != nil && !slices.Contains(names, from) {
			return operator.At("schema", entry.Name).Errorf("%s %q; %s", lacks, from, suggest.Remedy(from, names))
		}
	}
	return f.compileFields(schema)
}

func (s lineShape) distinctNames() (names []string) {
	for _, name := range s.names {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

type lineParser struct {
	*Decoder
	parts [][]byte
	// sources holds the positions in parts of each column's name.
	sources [][]int
}

func newLineParser(d *Decoder) parser {
	names := d.format.shape.names
	p := &lineParser{Decoder: d, parts: make([][]byte, len(names)), sources: make([][]int, len(d.columns))}
	for i := range d.columns {
		for position, name := range names {
			if name == d.columns[i].from {
				p.sources[i] = append(p.sources[i], position)
			}
		}
	}
	if d.format.rowStart.pattern != nil {
		return &multilineParser{lineParser: p}
	}
	return p
}

func (p *lineParser) step() error {
	if p.skipFiller() {
		return nil
	}
	line, whole := p.in.peekLine()
	if !whole {
		return errStarved
	}
	if err := p.refuseBinary(line); err != nil {
		return err
	}
	if len(trimSpace(line)) > 0 {
		if cause := p.store(line); cause != nil {
			return p.rejectLine(cause)
		}
		p.commit(p.in.line, 1)
	}
	p.in.advanceLine(len(line))
	return nil
}

func (p *lineParser) checkText(line []byte) error {
	if !utf8.Valid(line) || !p.inRecords && isRiddledWithNULs(line) {
		return fmt.Errorf("the line %s %w", quote(line), ErrNotText)
	}
	return nil
}

// store writes the row that a line, or the lines of one row, stand for.
func (p *lineParser) store(line []byte) error {
	if err := p.checkText(line); err != nil {
		return err
	}
	cut := p.format.shape.cut
	if cut == nil {
		return p.setCell(&p.columns[0], p.rows, line)
	}
	if trimmed := trimSpace(line); !cut(line, p.parts) && (len(trimmed) == len(line) || !cut(trimmed, p.parts)) {
		return p.errMisfit(trimmed)
	}
	for i, positions := range p.sources {
		var text []byte
		for _, position := range positions {
			if text = p.parts[position]; text != nil {
				break
			}
		}
		if err := p.setCell(&p.columns[i], p.rows, text); err != nil {
			return err
		}
	}
	return nil
}

func (p *lineParser) errMisfit(text []byte) error {
	first := text[:lineLength(text)]
	switch pattern := p.format.shape.pattern; {
	case len(first) == len(text):
		return fmt.Errorf("the line %s %s", quote(text), p.format.misfit)
	case pattern != nil && pattern.Match(first):
		return fmt.Errorf("the row %s has several lines, and the pattern matches only the first; %s", quote(text), dotRemedy)
	}
	return fmt.Errorf("the row %s %s", quote(text), p.format.misfit)
}

func (p *lineParser) overlong() error {
	return p.rejectLine(errOverlong("check that the input has line ends"))
}

func (p *lineParser) finish() error { return nil }
