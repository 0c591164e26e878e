package encode

import (
	"fmt"
	"regexp"
	"slices"
)

// isInert reports whether text is dashes before words and numbers, with no operator, call or name of a cell among them.
func isInert(text []byte) bool { return dashed.Match(text) && !cellName.Match(text) }

var (
	dashed   = regexp.MustCompile(`^\s*-+(?:[\pL\pN .,:;_]|;-\d)*$`)
	cellName = regexp.MustCompile(`(?i)\b(?:[a-z]{1,3}\d+|[a-z]{1,3}:[a-z]{1,3})\b`)
)

const (
	formulaWarning = "text in the column %q got an apostrophe before it, since a spreadsheet would run it as a formula; " +
		"if only programs read the CSV, set 'csv.escape-formulas' = 'false' (in a job file, escape_formulas: false)"
	unquotedWarning = "a value in the column %q holds the delimiter or a line break, and quotes are turned off, so readers will split it; " +
		"allow quotes, or replace such characters"
)

func (w *flinkCSV) warnOnce(warning, column string) {
	if w.warn != nil && !slices.Contains(w.warned, warning) {
		w.warned = append(w.warned, warning)
		w.warn(warning, fmt.Sprintf(warning, column))
	}
}
