package settings

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/operator"
)

type span struct {
	Size   time.Duration `setting:"size,required,shorthand" doc:"How long."`
	Offset time.Duration `setting:"offset"`
}

type sample struct {
	operator.OnError
	Name    string                              `setting:"name"`
	Header  bool                                `setting:"header"`
	Count   int                                 `setting:"count"`
	Limit   *int64                              `setting:"limit"`
	Rate    float64                             `setting:"rate"`
	Words   []string                            `setting:"words"`
	Where   operator.Expression                 `setting:"where"`
	Set     operator.Named[operator.Expression] `setting:"set"`
	Span    *span                               `setting:"span"`
	Spans   operator.Named[span]                `setting:"spans"`
	Address netip.Addr                          `setting:"address"`
}

func decodeSample(t *testing.T, text string) (sample, string) {
	t.Helper()
	file, err := document.Parse("f", []byte(text), map[string]string{"N": "12"})
	if err != nil {
		t.Fatal(err)
	}
	got := sample{Header: true, Words: []string{"default"}}
	var messages []string
	for _, problem := range DecodeRest(file.Root, &got, "id") {
		messages = append(messages, problem.Err.Error())
	}
	return got, strings.Join(messages, "\n")
}

func TestDecode(t *testing.T) {
	for text, change := range map[string]func(*sample){
		"id: x":                   func(*sample) {},
		"on_error: skip":          func(s *sample) { s.OnError.OnError = "skip" },
		"name: 007":               func(s *sample) { s.Name = "007" },
		"header: no":              func(s *sample) { s.Header = false },
		"count: 1_000_000":        func(s *sample) { s.Count = 1e6 },
		"count: 1.5e6":            func(s *sample) { s.Count = 1.5e6 },
		"count: 010":              func(s *sample) { s.Count = 10 },
		"{count: ${N}}":           func(s *sample) { s.Count = 12 },
		"limit: 9007199254740993": func(s *sample) { s.Limit = new(int64(9007199254740993)) },
		"rate: .5":                func(s *sample) { s.Rate = 0.5 },
		"words: a":                func(s *sample) { s.Words = []string{"a"} },
		"words: [NULL, '', no]":   func(s *sample) { s.Words = []string{"NULL", "", "no"} },
		"where: a > 1 # big":      func(s *sample) { s.Where = "a > 1" },
		"set: {y: 1.0, n: true}": func(s *sample) {
			s.Set = operator.Named[operator.Expression]{{Name: "y", Value: "1.0"}, {Name: "n", Value: "true"}}
		},
		"span: 1d":                     func(s *sample) { s.Span = &span{Size: 24 * time.Hour} },
		"span: {size: 0, offset: -1s}": func(s *sample) { s.Span = &span{Offset: -time.Second} },
		"spans: {a: 1s}":               func(s *sample) { s.Spans = operator.Named[span]{{Name: "a", Value: span{Size: time.Second}}} },
		"address: 127.0.0.1":           func(s *sample) { s.Address = netip.MustParseAddr("127.0.0.1") },
	} {
		want := sample{Header: true, Words: []string{"default"}}
		change(&want)
		got, problems := decodeSample(t, text)
		if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{})); diff != "" || problems != "" {
			t.Errorf("%s: %s\n%s", text, problems, diff)
		}
	}
}

func TestDecodeFaults(t *testing.T) {
	for _, c := range [][2]string{
		{"heder: true", `unknown setting "heder"; did you mean "header"?`},
		{"span: {sise: 1s}", `unknown setting "span.sise"; did you mean "size"?`},
		{"span: {offset: 1s}", `the setting "span.size" is missing; add it, with a duration such as 5s`},
		{"span: 5", "span: 5 has no unit; write 5s for seconds, or use ms, m, h or d"},
		{"on_error: skp", `on_error: "skp" is not one of the choices; did you mean "skip"?`},
		{"header: maybe", `header: "maybe" is neither true nor false; write one of those`},
		{"count: 1.5", `count: "1.5" is not a whole number; write one such as 4, 1_000 or 1e6`},
		{"count: 1e19", `count: "1e19" does not fit in 64 bits; use a smaller number`},
		{"rate: NaN", `rate: "NaN" is not a number; write one such as 4, 0.5 or 1e6`},
		{"count: [1]", "count cannot be a list; give it a whole number"},
		{"set: a", "set cannot be a single value; give it a mapping such as {name: value}"},
		{"words: [{a: b}]", "an item of words cannot be a mapping; give it text, in quotes if it starts with a bracket or holds a colon"},
		{"span:", "span has no value; give it a duration such as 5s or a mapping of size, offset, or remove it"},
		{"name: null", `name is null; give it text or remove it, or write "null" in quotes to mean that text`},
		{"set: {a: f(x,\n  y)}", "set.y) has no value; give it an expression, or remove it"},
		{"where: tag == #a", `where: YAML takes the # in this value for the start of a comment; quote the whole value: "tag == #a"`},
		{"where: &a b", `where: YAML gives a leading & a meaning of its own; quote the whole value: "&a b"`},
		{"address: x", `address: ParseAddr("x"): unable to parse IP`},
	} {
		if _, got := decodeSample(t, c[0]); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestDescribe(t *testing.T) {
	got, err := Describe(reflect.TypeFor[operator.Named[*span]]())
	if err != nil {
		t.Fatal(err)
	}
	want := &Shape{Kind: Named, Item: &Shape{Kind: Struct, Fields: []Field{
		{Name: "size", Doc: "How long.", Required: true, Shorthand: true, Shape: &Shape{Kind: Duration}},
		{Name: "offset", Shape: &Shape{Kind: Duration}},
	}}}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Field{}), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	if _, err := Describe(reflect.TypeFor[map[string]int]()); err == nil {
		t.Error("a map, whose order is lost, was accepted")
	}
}
