// Package suggest words the remedy for a name that is not known.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostListed = 30

// Closest returns the known name that name is probably a misspelling of.
func Closest(name string, known []string) (string, bool) {
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < bestDistance && distance < max(len(name), len(candidate)) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

// Remedy returns `did you mean "x"?` if a known name is close, and otherwise lists them.
func Remedy(name string, known []string) string {
	if closest, ok := Closest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	switch {
	case len(known) == 0:
		return "there are none to choose from"
	case len(known) > mostListed:
		return fmt.Sprintf("choose from %s and %d more", strings.Join(known[:mostListed], ", "), len(known)-mostListed)
	}
	return "choose from " + strings.Join(known, ", ")
}
