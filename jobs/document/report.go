package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const (
	mostProblems = 50
	// excerptReach is how much of a long line is shown on each side of the caret.
	excerptReach = 100
)

// Problem is an error at a place in the file.
type Problem struct {
	Offset int
	Err    error
}

func problemAt(offset int, format string, args ...any) Problem {
	return Problem{Offset: offset, Err: fmt.Errorf(format, args...)}
}

// Report joins problems in file order, each with its place and its line as
// written. It returns nil if there are none.
func (d *Document) Report(problems ...Problem) error {
	problems = slices.Clone(problems)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Offset, b.Offset) })
	var located []error
	var line shownLine
	for i, problem := range problems {
		if i == mostProblems {
			located = append(located, fmt.Errorf("%s: and %d more", d.file, len(problems)-i))
			break
		}
		offset := min(problem.Offset, len(d.text))
		if start := lineStart(d.text, offset); i == 0 || start != line.start {
			line = shownLine{start, hideSecrets(d.text[start:lineEnd(d.text, offset)])}
		}
		located = append(located, &LocatedError{d.file, lineNumber(d.text, offset), offset - line.start + 1, d.conceal(problem.Err, line), line.excerpt(offset)})
	}
	return errors.Join(located...)
}

// Line returns the number of the line on which a Node starts.
func (d *Document) Line(n *Node) int { return lineNumber(d.text, n.Offset) }

// shownLine is a line of the file with its secrets hidden.
type shownLine struct {
	start int
	text  []rune
}

func (l shownLine) excerpt(offset int) string {
	start, end := l.start, l.start+len(l.text)
	from, to := max(start, offset-excerptReach), min(end, offset+excerptReach)
	before, after := printable(l.text[from-start:offset-start]), printable(l.text[offset-start:to-start])
	if strings.TrimSpace(before+after) == "" {
		return ""
	}
	if from > start {
		before = "..." + before
	}
	if to < end {
		after += "..."
	}
	return "\n  " + strings.TrimRight(before+after, " ") + "\n  " + strings.Repeat(" ", cells(before)) + "^"
}

func printable(text []rune) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(text))
}

// cells measures text as a terminal shows it.
func cells(text string) (total int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		case !unicode.Is(unicode.Mn, r):
			total++
		}
	}
	return total
}
