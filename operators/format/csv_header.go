package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/suggest"
)

const (
	usualDelimiters = ",;\t|"
	// maxTitleLines is how many lines with text may stand above a header.
	maxTitleLines = 30
)

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("[^"]*"\s*:|$)`)

// headerSearch remembers the lines that turned out not to be the header.
type headerSearch struct {
	// skipped counts those that might have been, and preamble the others.
	skipped, preamble int
	// failure says what is wrong with the likeliest of them, which had this score.
	failure error
	score   int
}

// begin reads a line before the rows start. It judges each line alone, so that
// it neither waits for later ones nor depends on how the stream is cut up.
func (p *csvParser) begin() error {
	line, whole := p.in.peekLine()
	if !whole {
		return errStarved
	}
	if err := p.refuseBinary(line); err != nil {
		return err
	}
	bare := bytes.Trim(line, `" `)
	switch {
	case len(bytes.Trim(line, usualDelimiters+`" `)) == 0:
	case len(bare) >= 5 && bytes.EqualFold(bare[:4], []byte("sep=")) && bare[4] < utf8.RuneSelf && canDelimit(rune(bare[4])) && len(bytes.Trim(bare[5:], usualDelimiters)) == 0:
		p.delimiter = cmp.Or(p.delimiter, string(bare[4:5]))
	case p.format.header && bytes.HasPrefix(line, []byte("#TYPE ")) && remark.Match(line):
	case p.format.header:
		return p.tryHeader(line)
	default:
		return p.tryFirstRow(line)
	}
	switch {
	case len(bytes.Trim(line, " ")) == 0:
	case p.format.header:
		p.search.preamble++
	default:
		p.passedOver++
	}
	p.in.advanceLine(len(line))
	return nil
}

// candidates lists the delimiters that a line may have, the most frequent first.
func (p *csvParser) candidates(line []byte) []string {
	if p.delimiter != "" {
		return []string{p.delimiter}
	}
	count := func(delimiter string) int { return bytes.Count(line, []byte(delimiter)) }
	present := slices.DeleteFunc(strings.Split(usualDelimiters, ""), func(delimiter string) bool { return count(delimiter) == 0 })
	if len(present) == 0 {
		return []string{","}
	}
	slices.SortStableFunc(present, func(a, b string) int { return count(b) - count(a) })
	return present
}

func (p *csvParser) tryHeader(line []byte) error {
	search := &p.search
	for _, delimiter := range append(p.candidates(line), cmp.Or(p.delimiter, ",")) {
		err := p.splitNext(delimiter)
		if errors.Is(err, errStarved) {
			return err
		}
		score := 1
		if err == nil {
			var found int
			names := p.fieldNames()
			if p.positions, found, err = findColumns(p.format.fields, names); err == nil {
				p.names, p.headerFields, p.quotedHeader, p.underHeader = names, len(p.fields), p.isQuote(line[0]), true
				p.passedOver += search.skipped + search.preamble
				p.bind(delimiter, len(names))
				if search.skipped > 0 {
					p.warn("title", "the header is on line %d; passed over %s of text above it", p.in.line, counted(search.skipped, "line"))
				}
				p.in.advanceLine(p.size)
				return nil
			}
			score = found<<8 + min(len(names), len(p.columns), 255)
		}
		if jsonStart.Match(line) {
			err = errors.New("the line is JSON, not a CSV header; set format: json")
		}
		if search.failure == nil || score > search.score {
			search.failure, search.score = p.fail(blameEncoding(line, err)), score
		}
	}
	search.skipped++
	p.in.advanceLine(len(line))
	// Someone who types a wrong header should not have to type on to hear of it.
	waiting := !p.stored && p.in.pos == p.in.end && search.score >= max(2, len(p.columns))
	if waiting || search.skipped > maxTitleLines {
		return search.failure
	}
	return nil
}

func (r *record) fieldNames() []string {
	names := make([]string, r.filled())
	for i := range names {
		names[i] = string(r.fields[i])
	}
	return names
}

// findColumns returns each column's position in a header, and how many it has.
func findColumns(fields []field, names []string) (positions []int, found int, failure error) {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
		if slices.ContainsFunc(fields, func(f field) bool { return f.from == name }) {
			folded[i] = "\x00taken"
		}
	}
	if len(names) > 0 && len(names[0]) > 1 && names[0][0] == '#' && !slices.Contains(folded, fold(names[0][1:])) {
		folded[0] = fold(names[0][1:])
	}
	for _, field := range fields {
		among, wanted := names, field.from
		if !slices.Contains(names, wanted) {
			among, wanted = folded, fold(wanted)
		}
		position := slices.Index(among, wanted)
		positions = append(positions, position)
		switch {
		case position < 0:
			failure = cmp.Or(failure, fmt.Errorf("the header has no field %q; %s", field.from, suggest.Remedy(field.from, shortened(names))))
		case slices.Contains(among[position+1:], wanted):
			failure = cmp.Or(failure, fmt.Errorf("the header has the field %q twice; rename one of them", field.from))
			fallthrough
		default:
			found++
		}
	}
	switch {
	case failure == nil:
		return positions, found, nil
	case found == 0:
		failure = fmt.Errorf("%w (if this line is a row, set header: false; if it is not split right, set delimiter)", failure)
	}
	return nil, found, failure
}

func shortened(names []string) []string {
	short := make([]string, min(len(names), 1000))
	for i := range short {
		short[i] = fmt.Sprintf("%.80s", names[i])
	}
	return short
}

func (p *csvParser) bind(delimiter string, width int) {
	p.delimiter, p.width, p.search.failure = delimiter, width, nil
	p.commaLikely, p.commaPossible = strings.Contains(delimiter, ";"), delimiter != ","
	if len(delimiter) > 1 {
		return
	}
	p.byField = make([]*column, width)
	for i, position := range p.positions {
		if p.byField[position] != nil {
			p.byField = nil
			return
		}
		p.byField[position] = &p.columns[i]
	}
}

// resume prepares for the rows after a position. It reads the header again, so
// that a restored job may have a changed schema.
func (p *csvParser) resume(width int) error {
	if width > 0 && !p.format.header {
		p.bindByPosition(p.delimiter, width)
	}
	return p.readAgain(func() bool { return width > 0 && p.positions == nil }, p.step)
}

// readAgain takes steps from the start of a file for as long as its header is sought.
func (d *Decoder) readAgain(sought func() bool, step func() error) error {
	for sought() {
		err := step()
		switch {
		case !errors.Is(err, errStarved):
		case d.in.ended:
			err = cmp.Or(d.parser.finish(), d.fail(errors.New("the header is gone; restore the file")))
		case len(d.in.unread()) >= maxRowBytes:
			err = d.parser.overlong()
		default:
			err = d.in.fill()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
