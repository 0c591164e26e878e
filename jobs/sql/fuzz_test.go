package sql_test

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/operators/held/heldtest"
)

// corpus has whole scripts, each as its tables and the rest.
func corpus() (scripts [][2]string) {
	for _, name := range []string{"plans", "faults"} {
		_, own := casesOf(name)
		for _, script := range own {
			scripts = append(scripts, [2]string{tables, script})
		}
	}
	const suite = "../../e2e/sqlsuite/testdata/"
	files, _ := filepath.Glob(suite + "queries/*.sql") // The pattern is sound.
	suiteTables := read(suite + "tables.sql")
	for _, file := range files {
		for _, script := range heading.Split(read(file), -1)[1:] {
			scripts = append(scripts, [2]string{suiteTables, script})
		}
	}
	return scripts
}

// plannersFaults are what a job's own checks would say of a plan that does not hang together.
var plannersFaults = regexp.MustCompile(`the input has no column|no operator has the id|is listed twice|need equal columns|nothing reads its rows|cannot read "|already has a column|needs event time|not results of a window|cannot take`)

// checkScript asks that a script is refused at a place in it, or else gives a plan that holds together.
func checkScript(t *testing.T, script string) {
	plan, err := compile(script, nil)
	if _, located := errors.AsType[*document.LocatedError](err); err != nil && !located {
		t.Errorf("%v, for\n%s", err, script)
	}
	if err == nil && plan.Job != nil {
		if err := validate(script); err != nil && plannersFaults.MatchString(err.Error()) {
			t.Errorf("%v, for\n%s", err, script)
		}
	}
}

func FuzzScripts(f *testing.F) {
	for _, name := range []string{"plans", "faults"} {
		_, scripts := casesOf(name)
		for _, script := range scripts {
			f.Add(script)
		}
	}
	f.Fuzz(func(t *testing.T, script string) { checkScript(t, tables+script) })
}

var tokenPattern = regexp.MustCompile(`'[^']*'|[\w$]+|\n|\S`)

// Changes to whole tokens get past the parser far more often than changes to bytes.
func TestScriptsWithTheirTokensChanged(t *testing.T) {
	scripts := corpus()
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		for range 10 {
			script := scripts[random.IntN(len(scripts))]
			tokens, others := tokenPattern.FindAllString(script[1], -1), tokenPattern.FindAllString(scripts[random.IntN(len(scripts))][1], -1)
			at, from := random.IntN(len(tokens)), random.IntN(len(others))
			switch random.IntN(5) {
			case 0:
				tokens = slices.Delete(tokens, at, min(len(tokens), at+1+random.IntN(3)))
			case 1:
				tokens = slices.Insert(tokens, at, others[from:min(len(others), from+1+random.IntN(6))]...)
			case 2:
				tokens[at] = []string{"NULL", "1", "'x'", "ts", "*", "window_end", "TRUE", "RAND()", "ARRAY[1]", "ROW(1, 2)", "COUNT(*)"}[random.IntN(11)]
			default:
				// A name for a name mostly keeps the syntax.
				names := slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return token[0] < 'a' || token[0] > 'z' })
				if names = append(names, "ts"); slices.Contains(names, tokens[at]) || slices.Contains(tokens, names[0]) {
					for !slices.Contains(names, tokens[at]) {
						at = random.IntN(len(tokens))
					}
					tokens[at] = names[random.IntN(len(names))]
				}
			}
			checkScript(t, script[0]+strings.NewReplacer("< =", "<=", "> =", ">=", "< >", "<>", "| |", "||", "= >", "=>", "- -", "--", " . ", ".").Replace(strings.Join(tokens, " ")))
		}
	})
}
