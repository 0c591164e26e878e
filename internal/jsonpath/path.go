package jsonpath

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ErrSyntax is a path that Jayway does not take either.
var ErrSyntax = errors.New("the path cannot be read; write it as in $.items[0].sku or $['a b']")

const mostPathBytes = 4096

// Path says which parts of a document are wanted. Many goroutines may use one at once.
type Path struct {
	// Lax is set if a part that is missing is no error.
	Lax   bool
	steps []step
	// function is applied to each part, or to all at once if the first step is a scan.
	function string
	// definite is set if the result is one value, rather than an array of all that were found.
	definite bool
	// fault is what every search ends in.
	fault error
}

// step has one of its fields set, besides deep.
type step struct {
	names    []string
	indexes  []int
	slice    *slice
	wildcard bool
	filter   filter
	// deep is set if it applies at every depth.
	deep bool
}

type slice struct {
	from, to       int
	hasFrom, hasTo bool
}

const quoted = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`

var (
	mode         = regexp.MustCompile(`(?is)^\s*(strict|lax)\s+(.+)$`)
	quotedText   = regexp.MustCompile(quoted)
	namesStep    = regexp.MustCompile(`^\[ *(?:` + quoted + `)(?: *, *(?:` + quoted + `))* *\]`)
	indexesStep  = regexp.MustCompile(`^\[ *(-?\d+(?: *, *-?\d+)*) *\]`)
	sliceStep    = regexp.MustCompile(`^\[ *(-?\d+)?:(-?\d+)?(?::-?\d*)? *\]`)
	wildcardStep = regexp.MustCompile(`^(?:\*|\[ *\* *\])`)
	filterStep   = regexp.MustCompile(`^\[ *\? *\(`)
	functionStep = regexp.MustCompile(`^([A-Za-z]+)\((.*)\)$`)
)

// Compile reads a path, with any mode before it. It refuses only what Jayway takes and this
// package does not. For a path that is plain wrong, each search gives ErrSyntax.
func Compile(text string) (*Path, error) {
	if len(text) > mostPathBytes {
		return nil, fmt.Errorf("a JSON path of over %d bytes is not supported; follow it in several calls", mostPathBytes)
	}
	p := &Path{}
	if parts := mode.FindStringSubmatch(text); parts != nil {
		p.Lax, text = strings.EqualFold(parts[1], "lax"), parts[2]
	}
	if text = strings.Trim(text, " "); !strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "@") {
		text = "$." + text
	}
	err := p.readSteps(text[1:])
	if errors.Is(err, ErrSyntax) {
		p.fault, err = err, nil
	}
	return p, err
}

func (p *Path) readSteps(text string) (err error) {
	if text != "" && text[0] != '.' && text[0] != '[' {
		return ErrSyntax
	}
	for text != "" && err == nil {
		next := step{deep: strings.HasPrefix(text, "..")}
		text = strings.TrimPrefix(strings.TrimPrefix(text, "."), ".")
		if call := functionStep.FindStringSubmatch(text); call != nil && !next.deep {
			err = p.setFunction(call[1], call[2])
			break
		}
		text, err = next.read(text)
		p.steps = append(p.steps, next)
	}
	p.definite = true
	for i := range p.steps {
		p.definite = p.definite && p.isSingle(i)
	}
	return err
}

// isSingle reports whether a step gives at most one value. Several names at the end give one object.
func (p *Path) isSingle(i int) bool {
	s := &p.steps[i]
	return !s.deep && (len(s.indexes) == 1 || len(s.names) == 1 || s.names != nil && p.isLast(i))
}

func (p *Path) isLast(i int) bool { return i == len(p.steps)-1 && p.function == "" }

func (s *step) read(text string) (rest string, err error) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(strings.TrimSpace(digits))
		if n < math.MinInt32 || n > math.MaxInt32 {
			err = ErrSyntax
		}
		return n
	}
	if found := wildcardStep.FindString(text); found != "" {
		s.wildcard = true
		return text[len(found):], nil
	}
	if found := namesStep.FindString(text); found != "" {
		for _, name := range quotedText.FindAllString(found, -1) {
			s.names = append(s.names, unquote(name))
		}
		return text[len(found):], nil
	}
	if found := indexesStep.FindStringSubmatch(text); found != nil {
		for digits := range strings.SplitSeq(found[1], ",") {
			s.indexes = append(s.indexes, number(digits))
		}
		return text[len(found[0]):], err
	}
	if found := sliceStep.FindStringSubmatch(text); found != nil && found[1]+found[2] != "" {
		s.slice = &slice{number(found[1]), number(found[2]), found[1] != "", found[2] != ""}
		return text[len(found[0]):], err
	}
	if found := filterStep.FindString(text); found != "" {
		s.filter, rest, err = readFilter(text[len(found)-1:])
		return rest, err
	}
	end := strings.IndexAny(text+".", ".[")
	switch name := text[:end]; {
	case strings.Contains(name, "("):
		return "", errors.New("a function before the end of a JSON path is not supported; apply a second path to the result")
	case name == "", strings.Contains(name, " "):
		return "", ErrSyntax
	default:
		s.names = []string{name}
		return text[end:], nil
	}
}

var escapeSequence = regexp.MustCompile(`(?s)(?:\\u[[:xdigit:]]{4})+|\\.`)

func unquote(text string) string {
	return escapeSequence.ReplaceAllStringFunc(text[1:len(text)-1], func(sequence string) string {
		if len(sequence) >= len(`\u0000`) || slices.Contains(ShortEscapes[:], sequence[1]) {
			return Value(`"` + sequence + `"`).Text()
		}
		return sequence[1:]
	})
}
