package jsonpath

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

// The SQL suite holds this package to Flink's results, but for filters, on which Flink 2.1 fails.

const shop = `{"most": 2, "items": [{"n": 1, "s": "p"}, {"n": 2.50}, {"s": "q]", "n": null}, 7], "box": {"n": 5, "in": [1, 2]}}`

func find(document, text string) (string, error) {
	path, err := Compile(text)
	if err != nil {
		return "", err
	}
	var r Reader
	root, _ := r.Parse(document)
	value, err := r.Find(path, root)
	if err != nil {
		return "", err
	}
	return string(value.AppendJSON(nil)), nil
}

func TestFiltersKeepWhatPasses(t *testing.T) {
	for path, want := range map[string]string{
		`$.items[?(@.n > 1)].n`:                      `[2.50]`,
		`$.items[?(@.n == 2.5)].n`:                   `[2.50]`,
		`$.items[?(@.n == '1')].s`:                   `["p"]`,
		`$.items[?(@.n <= $.most)].s`:                `["p"]`,
		`$.items[?(@.s=='q]' || @['s'] == "p")].n`:   `[1,null]`,
		`$.items[?(@.s && !(@.n == null))].s`:        `["p"]`,
		`$.items[?(!@.s)]`:                           `[{"n":2.50},7]`,
		`$.items[?(@.s != 'p')].n`:                   `[2.50,null]`,
		`$.items[?(@.s >= 'q' && @.n || @ == 7)].s`:  `["q]"]`,
		`$.box[?(@.in.length() == 2)].in[?(@ >= 2)]`: `[2]`,
		`$..[?(@.n >= 2)].n`:                         `[2.50,5]`,
		`lax $.most[?(@ == 2)]`:                      `[]`,
	} {
		if got, err := find(shop, path); got != want {
			t.Errorf("%s gives %s and %v, want %s", path, got, err, want)
		}
	}
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	for path, want := range map[string]string{
		`$.items[?(@.s =~ /p/)]`: "=~", `$.items[?(@.s in ['p'])]`: "in [", `$.items.concat()`: "concat()", `$.sum($.most)`: "sum($.most)",
		`$.items.first().n`: "a function before the end", strings.Repeat(".a", 3000): "over 4096 bytes",
	} {
		if _, err := Compile(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want a refusal of %s", path, err, want)
		}
	}
}

func TestScansWithinScansAreBounded(t *testing.T) {
	deep := strings.Repeat("[", 20) + strings.Repeat(" ", 100_000) + strings.Repeat("]", 20)
	if _, err := find(deep, "$..*..*..*..*..*..*"); !errors.Is(err, ErrTooMuch) {
		t.Errorf("got %v", err)
	}
}

func TestNestingHasJacksonsLimit(t *testing.T) {
	for depth, want := range map[int]bool{1000: true, 1001: false} {
		if _, valid := new(Reader).Parse(strings.Repeat("[", depth) + `"[["` + strings.Repeat("]", depth)); valid != want {
			t.Errorf("at a depth of %d, valid is %v", depth, valid)
		}
	}
}

func TestAnyPathGivesJSONOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`$ @ . . .. [ ] [0] [-1] [1:] * ' " \ items box n , : ?( [?(@ ) )] == < 1 ! && length() sum() keys() first()`)
	for range 3000 {
		path := "$"
		for range random.IntN(7) {
			path += pieces[random.IntN(len(pieces))]
		}
		if got, err := find(shop, path); err == nil {
			if value, valid := new(Reader).Parse(got); !valid || string(value) != got {
				t.Fatalf("%s gives %s", path, got)
			}
		}
	}
}
