package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var referencePattern = regexp.MustCompile(`\$\$\{(?:[\w:.-]*\})?|\$\{(?:([A-Za-z_]\w*)(:-(?:[^${}\n]|\$[^{}\n])*\$?)?\})?`)

var (
	errMalformed = errors.New("this is not a variable; write ${NAME} or ${NAME:-default}, with no braces in the default, or $${ for a literal ${")
	errNotText   = errors.New("this character is not UTF-8 text; save the job file as UTF-8")
)

// reference is a ${...} or a $${, within which no character means anything to YAML.
type reference struct {
	start, end int
	// text is the replacement, or the default if there is a variable.
	text       string
	variable   string
	hasDefault bool
	err        error
	// at is its place in the literal text of a template.
	at int
}

// findReferences returns those in a file by their offsets.
func findReferences(file []rune) map[int]reference {
	text, found := string(file), map[int]reference{}
	offset, counted := 0, 0
	for _, match := range referencePattern.FindAllStringSubmatchIndex(text, maxTokens+1) {
		offset += utf8.RuneCountInString(text[counted:match[0]])
		counted = match[0]
		written := text[match[0]:match[1]]
		r := reference{start: offset, end: offset + utf8.RuneCountInString(written)}
		switch {
		case strings.HasPrefix(written, "$$"):
			r.text = written[1:]
		case match[2] < 0:
			r.err, r.end = errMalformed, malformedEnd(file, r.end)
		default:
			r.variable = text[match[2]:match[3]]
			if r.hasDefault = match[4] >= 0; r.hasDefault {
				r.text = text[match[4]+len(":-") : match[5]]
			}
		}
		found[offset] = r
	}
	return found
}

// malformedEnd takes in the closing brace of a mistyped variable, which would
// otherwise end a flow mapping.
func malformedEnd(file []rune, from int) int {
	const reach = 200
	depth := 1
	for i := from; i < min(len(file), from+reach) && !strings.ContainsRune("\n\"',", file[i]); i++ {
		switch file[i] {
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

func isText(r rune) bool { return r != utf8.RuneError && (!unicode.IsControl(r) || isBlank(r)) }

// template is a single value's text, with its references still to be replaced.
type template struct {
	literal    []byte
	references []reference
}

func (t *template) add(text string) { t.literal = append(t.literal, text...) }

func (t *template) addReference(r reference) {
	r.at = len(t.literal)
	t.references = append(t.references, r)
}

// trimEnd drops the blanks at the end, but none that a reference follows.
func (t *template) trimEnd() {
	end := len(bytes.TrimRight(t.literal, " \t\n"))
	if n := len(t.references); n > 0 {
		end = max(end, t.references[n-1].at)
	}
	t.literal = t.literal[:end]
}

func (t *template) substitute(env map[string]string) (string, *Problem) {
	var text []byte
	copied := 0
	for _, r := range t.references {
		value, err := r.resolve(env)
		if err != nil {
			return "", &Problem{Offset: r.start, Err: err}
		}
		text, copied = append(append(text, t.literal[copied:r.at]...), value...), r.at
		if len(text) > MaxBytes {
			return "", new(problemAt(r.start, "with its variables, this value is larger than 1 MiB; keep data in files"))
		}
	}
	return string(append(text, t.literal[copied:]...)), nil
}

func (r reference) resolve(env map[string]string) (string, error) {
	value, set := env[r.variable]
	switch {
	case r.variable == "" || r.hasDefault && value == "":
		return r.text, r.err
	case !set:
		return "", fmt.Errorf("the environment variable %s is not set; set it, give a default with ${%[1]s:-default}, or write $${ for a literal ${", r.variable)
	}
	return value, nil
}
