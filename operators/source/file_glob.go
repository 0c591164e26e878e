package source

import (
	"fmt"
	"regexp"
)

// mostAlternatives bounds the patterns that a glob's braces stand for, since each is tried in turn.
const mostAlternatives = 10_000

func checkAlternatives(glob string) error {
	// A level has the patterns before its brace, those of its finished alternatives, and those of the current one.
	type level struct{ before, finished int }
	var open []level
	count := 1
	for at := 0; at < len(glob) && count <= mostAlternatives; at++ {
		switch last := len(open) - 1; {
		case glob[at] == '\\':
			at++
		case glob[at] == '{':
			open, count = append(open, level{before: count}), 1
		case glob[at] == ',' && last >= 0:
			open[last].finished, count = open[last].finished+count, 1
		case glob[at] == '}' && last >= 0:
			open, count = open[:last], open[last].before*(open[last].finished+count)
		}
	}
	if count > mostAlternatives {
		return fmt.Errorf("the braces of this glob stand for more than %d patterns; use *, ? or [a-c] in place of some", mostAlternatives)
	}
	return nil
}

// repeatedDoubleStar matches what one ** does, at a cost that multiplies with each.
var repeatedDoubleStar = regexp.MustCompile(`(^|/)(\*\*/){2,}`)
