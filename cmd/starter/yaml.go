package starter

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/internal/advice"
)

const (
	sourceID = "rows"
	// commentWidth is where comments wrap.
	commentWidth = 96
)

var (
	plainScalar = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_./-]*$|^timestamp\(\w+\)$`)
	yamlWord    = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|nan|inf)$`)
)

// scalar writes text so that a job file gives just that text back, wherever it stands.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	quoted := strconv.Quote(text)
	if strings.ContainsAny(text, `\"`) && !strings.ContainsFunc(text, func(r rune) bool { return r == unicode.ReplacementChar || !strconv.IsPrint(r) }) {
		quoted = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strings.NewReplacer("${", "$${", "\ufffd", `\ufffd`).Replace(quoted)
}

// page is a job file being written, or a script.
type page struct {
	strings.Builder
	isScript bool
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// setting writes an operator's setting, unless it is empty.
func (p *page) setting(name, value string) {
	if value != "" {
		p.line("    %s: %s", name, scalar(value))
	}
}

// comment wraps text. Nothing in the text can end the comment.
func (p *page) comment(indent int, format string, args ...any) {
	start := strings.Repeat(" ", indent) + advice.Subject{InScript: p.isScript}.Say(advice.CommentMark)
	line := start
	for word := range strings.FieldsSeq(printable(fmt.Sprintf(format, args...))) {
		if len(line)+1+len(word) > commentWidth && line != start {
			p.line("%s", line)
			line = start
		}
		line += " " + word
	}
	p.line("%s", line)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) || r == unicode.ReplacementChar {
			return ' '
		}
		return r
	}, text)
}

func (p *page) source(s source, columns []column) {
	p.line("  - id: %s", sourceID)
	p.line("    type: file-source")
	p.line("    paths: [%s]", scalar(s.path))
	for _, setting := range s.settings() {
		p.setting(setting.key, setting.value)
	}
	if s.headerless {
		p.line("    header: false")
	}
	if s.year > 0 {
		p.line("    year: %d  # of the first row; the latest that fits a 29 February", s.year)
	}
	if len(s.nulls) > 0 {
		words := make([]string, len(s.nulls))
		for i, word := range s.nulls {
			words[i] = scalar(word)
		}
		p.line("    nulls: [%s]", strings.Join(words, ", "))
	}
	if len(columns) > 0 {
		p.line("    schema:")
	}
	for _, c := range columns {
		entry := scalar(c.typeName)
		if c.from != "" && c.from != c.name {
			entry = fmt.Sprintf("{type: %s, from: %s}", entry, scalar(c.from))
		}
		if c.comment != "" {
			entry += "  # " + printable(c.comment)
		}
		p.line("      %s: %s", scalar(c.name), entry)
	}
}
