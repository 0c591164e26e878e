package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml/token"
)

// The parser never sees a variable. It sees as many private-use characters, the
// first of which numbers a mask, so offsets hold and no value can add structure.
const (
	firstMask rune = 0xF0000
	filler    rune = 0x10FFFD
)

var reference = regexp.MustCompile(`\$\$\{(?:[\w:.-]*\})?|\$\{(?:([A-Za-z_]\w*)(:-(?:[^${}\n]|\$[^{}\n])*\$?)?\})?`)

// mask is what a run of private-use characters stands for.
type mask struct {
	offset int
	// text is the replacement, or the default if there is a variable.
	text       string
	variable   string
	hasDefault bool
	err        error
}

func (s *source) hide(end int, m mask) {
	s.masked[m.offset] = min(firstMask+rune(len(s.masks)), filler)
	for i := m.offset + 1; i < end; i++ {
		s.masked[i] = filler
	}
	s.masks = append(s.masks, m)
}

func (s *source) hideVariables() {
	text := string(s.written)
	offset, counted := 0, 0
	for _, match := range reference.FindAllStringSubmatchIndex(text, -1) {
		offset += utf8.RuneCountInString(text[counted:match[0]])
		counted = match[0]
		written, m := text[match[0]:match[1]], mask{offset: offset}
		end := offset + utf8.RuneCountInString(written)
		switch {
		case strings.HasPrefix(written, "$$"):
			m.text = written[1:]
		case match[2] < 0:
			m.err = errors.New("this is not a variable; write ${NAME} or ${NAME:-default}, with no braces in the default, or $${ for a literal ${")
			end = s.malformedEnd(end)
		default:
			m.variable = text[match[2]:match[3]]
			if m.hasDefault = match[4] >= 0; m.hasDefault {
				m.text = text[match[4]+len(":-") : match[5]]
			}
		}
		if s.masked[offset] < firstMask {
			s.hide(end, m)
		}
	}
}

// malformedEnd takes in the closing brace of a mistyped variable, which would
// otherwise end a flow mapping.
func (s *source) malformedEnd(from int) int {
	const reach = 200
	depth := 1
	for i := from; i < min(len(s.written), from+reach) && !strings.ContainsRune("\n\"',", s.written[i]); i++ {
		switch s.written[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return from
}

// hideOddCharacters masks what is not text, and what would be taken for a mask.
func (s *source) hideOddCharacters() {
	for i, r := range s.written {
		switch {
		case r >= firstMask:
			s.hide(i+1, mask{offset: i, text: string(r)})
		case r == utf8.RuneError || unicode.IsControl(r) && !isBlank(r):
			s.hide(i+1, mask{offset: i, err: errors.New("this character is not UTF-8 text; save the job file as UTF-8")})
		}
	}
}

// hideTabs leaves the lexer only the tabs that indent, since it loses others
// and the text near them. restoreTabs undoes it for unquoted values.
func (s *source) hideTabs() {
	for start := 0; start < len(s.masked); {
		end := lineEnd(s.masked, start)
		indenting, quotedUntil := true, 0
		for i := start; i < end; i++ {
			r := s.masked[i]
			indenting = indenting && isBlank(r)
			switch {
			case r == '\t' && i < quotedUntil:
				s.hide(i+1, mask{offset: i, text: "\t"})
			case r == '\t' && !indenting:
				s.masked[i] = ' '
			case i >= quotedUntil && opensQuote(s.masked, i):
				if quotedUntil = closingQuote(s.masked[:end], i); quotedUntil < 0 {
					quotedUntil = end
				}
			}
		}
		if indenting {
			for i := start; i < end; i++ {
				s.masked[i] = ' '
			}
		}
		start = end + 1
	}
}

func (s *source) restoreTabs(value string, at span) string {
	if !slices.Contains(s.written[at.start:at.end], '\t') {
		return value
	}
	tabbed := slices.Clone(s.masked[at.start:at.end])
	for i := range tabbed {
		if tabbed[i] == ' ' {
			tabbed[i] = s.written[at.start+i]
		}
	}
	for line := range strings.Lines(string(tabbed)) {
		line = strings.TrimSpace(line)
		value = strings.Replace(value, strings.ReplaceAll(line, "\t", " "), line, 1)
	}
	return value
}

// expand replaces the masks in the value of the token at a span.
func (s *source) expand(value string, at span, env map[string]string) (string, *Problem) {
	value = s.restoreTabs(value, at)
	// An escape such as \U000F0000 spells a character that only looks like a mask.
	switch written := onlyMasks(string(s.masked[at.start:at.end])); {
	case written == "":
		return value, nil
	case written != onlyMasks(value):
		return "", new(problemAt(at.start, "an escaped private-use character cannot share a value with a variable; write the character itself"))
	}
	var text strings.Builder
	for _, r := range value {
		if r < firstMask {
			text.WriteRune(r)
			continue
		}
		if r == filler {
			continue
		}
		m := s.masks[r-firstMask]
		replacement, err := m.resolve(env)
		if err != nil {
			return "", &Problem{Offset: m.offset, Err: err}
		}
		if text.WriteString(replacement); text.Len() > MaxBytes {
			return "", new(problemAt(m.offset, "with its variables, this value is larger than 1 MiB; keep data in files"))
		}
	}
	return text.String(), nil
}

func onlyMasks(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(r rune) bool { return r < firstMask }))
}

func (m mask) resolve(env map[string]string) (string, error) {
	value, set := env[m.variable]
	switch {
	case m.variable == "" || m.hasDefault && value == "":
		return m.text, m.err
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set; set it, or give a default with ${%[1]s:-default}", m.variable)
	}
	return value, nil
}

func (s *source) variables() []string {
	var names []string
	for _, t := range s.tokens {
		if t.Type == token.CommentType {
			continue
		}
		for _, r := range s.masked[s.spans[t].start:s.spans[t].end] {
			if r >= firstMask && r < filler && s.masks[r-firstMask].variable != "" {
				names = append(names, s.masks[r-firstMask].variable)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
