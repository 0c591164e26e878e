package format

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidemark/tidemark/internal/runtime/suggest"
	"github.com/tidemark/tidemark/operator"
)

func (f *Format) compileLines(pattern string, schema operator.Named[Column]) (err error) {
	if pattern == "" && len(schema) > 1 {
		return operator.At("pattern").Errorf(`lines with several columns need a pattern; give each a named group, as in '(?P<id>\S+) (?P<temp>\S+)'`)
	}
	groups := []string{"line"}
	if pattern != "" {
		if f.pattern, err = regexp.Compile(pattern); err != nil {
			return operator.At("pattern").Errorf("%w; write it in RE2's syntax, inside single quotes", err)
		}
		groups = slices.DeleteFunc(slices.Clone(f.pattern.SubexpNames()), func(name string) bool { return name == "" })
		if len(groups) == 0 {
			return operator.At("pattern").Errorf(`the pattern has no named group; write one for each column, as in (?P<id>\S+)`)
		}
	}
	if len(schema) == 0 {
		for i, name := range groups {
			if slices.Index(groups, name) == i {
				schema = append(schema, operator.Entry[Column]{Name: name, Value: Column{Type: "string"}})
			}
		}
	}
	for _, entry := range schema {
		if from := cmp.Or(entry.Value.From, entry.Name); pattern != "" && !slices.Contains(groups, from) {
			return operator.At("schema", entry.Name).Errorf("the pattern has no group %q; %s", from, suggest.Remedy(from, groups))
		}
	}
	return f.compileFields(schema)
}

type lineParser struct {
	*Decoder
	// groups holds each column's groups, of which the first that matched counts.
	groups [][]int
}

func newLineParser(d *Decoder) *lineParser {
	p := &lineParser{Decoder: d, groups: make([][]int, len(d.columns))}
	if pattern := d.format.pattern; pattern != nil {
		for i := range d.columns {
			for group, name := range pattern.SubexpNames() {
				if name == d.columns[i].from {
					p.groups[i] = append(p.groups[i], group)
				}
			}
		}
	}
	return p
}

func (p *lineParser) step() error {
	p.in.skipByteOrderMark()
	line, whole := p.in.peekLine()
	if !whole {
		return errStarved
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

func (p *lineParser) store(line []byte) error {
	line = p.repair(line)
	pattern := p.format.pattern
	if pattern == nil {
		return p.setCell(&p.columns[0], p.rows, line)
	}
	match := pattern.FindSubmatchIndex(line)
	if trimmed := trimSpace(line); match == nil && len(trimmed) < len(line) {
		line, match = trimmed, pattern.FindSubmatchIndex(trimmed)
	}
	if match == nil {
		return fmt.Errorf("the line %s does not match the pattern; correct one of them", quote(line))
	}
	for i, groups := range p.groups {
		var text []byte
		for _, group := range groups {
			if match[2*group] >= 0 {
				text = line[match[2*group]:match[2*group+1]]
				break
			}
		}
		if err := p.setCell(&p.columns[i], p.rows, text); err != nil {
			return err
		}
	}
	return nil
}

func (p *lineParser) overlong() error {
	return p.rejectLine(errOverlong("check that the input has line ends"))
}

func (p *lineParser) finish() error { return nil }
