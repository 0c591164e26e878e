package document

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/goccy/go-yaml"
)

func TestAColonWithinAnItemIsText(t *testing.T) {
	for plain, quoted := range map[string]string{
		"{brokers: [localhost:9092, 10.0.0.1:9093]}": `{brokers: ["localhost:9092", "10.0.0.1:9093"]}`,
		"{at: [09:30:00], address: localhost:9999}":  `{at: ["09:30:00"], address: "localhost:9999"}`,
		`{list: [a: 1, "b":2]}`:                      `{list: [{a: 1}, {b: 2}]}`,
	} {
		if got, want := read(plain), read(quoted); got != want {
			t.Errorf("%s is read as %s, not %s", plain, got, want)
		}
	}
}

func TestLayouts(t *testing.T) {
	check(t, [][2]string{
		{"- &k {a: 1, b: 2}\n- - *k\n  -\n- ? c\n  : d\n  e:\n  - f\n  g:\n  [h]", "[{a=‹1› b=‹2›} [{a=‹1› b=‹2›} null] {c=‹d› e=[‹f›] g=[‹h›]}]"},
		{"a: |+\n  x\n\nb: |2 # why\n    y\nc: >\n\n  p\n  q\n\n   r\n  s\n# end\nd: |\ne: 1", "{a=‹x\n\n› b=‹  y\n› c=‹\np q\n\n r\ns\n› d=‹› e=‹1›}"},
		{"a: \"x \n  y\\\n  z\n\n  \\x41\"\nb: p\n  - q\n\n  r", "{a=‹x yz\nA› b=‹p - q\nr›}"},
		{"{size:5s, a: x ? 1 : 2, b: y\n  ? 3 : 4, c, d: [e,],}", "{size=‹5s› a=‹x ? 1 : 2› b=‹y ? 3 : 4› c=null d=[‹e›]}"},
		{"a: ,\nb: ?\nc: [-, ?]\nd: map<string, decimal(9,2)>", "{a=‹,› b=‹?› c=[‹-› ‹?›] d=‹map<string, decimal(9,2)>›}"},
		{"{a: map<5, b: c>1, d: list<int>, e: struct<f: int>}", "{a=‹map<5› b=‹c>1› d=‹list<int>› e=‹struct<f: int>›}"},
	})
}

// randomValue also returns what show gives for it.
func randomValue(r *rand.Rand, depth int) (value any, shown string) {
	words := []string{"a", "two words", "", "null", "1.50", "it's", `say "hi"`, "x: y", "# no", "[1, 2]", "{}", "é😀", "one\ntwo\n", "one\n\ntwo", " pad ", "*", `\d+`, "- x", "$"}
	if depth == 0 || r.IntN(4) == 0 {
		word := words[r.IntN(len(words))]
		return word, "‹" + word + "›"
	}
	isList, list, mapping := r.IntN(2) == 0, []any{}, map[string]any{}
	for i := range r.IntN(4) {
		inner, text := randomValue(r, depth-1)
		key := fmt.Sprint("key ", i)
		if list, mapping[key] = append(list, inner), inner; !isList {
			text = key + "=" + text
		}
		if i > 0 {
			shown += " "
		}
		shown += text
	}
	if isList {
		return list, "[" + shown + "]"
	}
	return mapping, "{" + shown + "}"
}

func TestWhatOtherProgramsWriteIsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		inner, shown := randomValue(r, 4)
		value := map[string]any{"top": inner}
		for _, write := range []func() ([]byte, error){
			func() ([]byte, error) { return yaml.Marshal(value) },
			func() ([]byte, error) {
				return yaml.MarshalWithOptions(value, yaml.IndentSequence(true), yaml.Indent(4))
			},
			func() ([]byte, error) { return json.Marshal(value) },
			func() ([]byte, error) { return json.MarshalIndent(value, "", "\t") },
		} {
			text, err := write()
			if err != nil {
				t.Fatal(err)
			}
			check(t, [][2]string{{string(text), "{top=" + shown + "}"}})
		}
	}
}
