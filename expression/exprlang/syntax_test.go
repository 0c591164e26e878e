package exprlang

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

func TestTheRemedyFitsTheTokenAtFault(t *testing.T) {
	for text, want := range map[operator.Expression]string{
		`'é' + s = 'a'`:     "compare with ==",
		`a > 1 AND b > 1`:   "in lower case",
		`(a OR b)`:          "in lower case",
		`s matches "\d+"`:   "double each backslash",
		`unit price * 2`:    "put an operator before it",
		`s "escape"`:        "check its brackets",
		`s "Identifier"`:    "check its brackets",
		`(a + b`:            "check its brackets",
		`s == "never ended`: "check its brackets",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v lacks %q", text, err, want)
		}
	}
}
