package format

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var events = settings("json", "id string", "n int from a.b")

func TestUntidyJSONReadsAsClean(t *testing.T) {
	const clean = `{"id":"é😀","a":{"b":3}}` + "\n" + `{"id":"7"}` + "\n"
	for name, text := range map[string]string{
		"clean":       clean,
		"UTF-16":      asUTF16("\ufeff"+clean, false),
		"CRLF":        "\ufeff\r\n" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"array":       `[{"id":"é😀","a":{"b":3}},{"id":"7"}]`,
		"pretty":      "[\n {\n  \"id\" : \"é😀\",\n  \"a\": {\n \"b\": 3 }\n },\n {\"id\": \"7\"}\n]\n",
		"dotted key":  `{"a.b":3.0,"id":"\u00e9\ud83d\ude00"}{"id":7,"a":null}`,
		"strings":     `{"id":"é😀","a":{"b":" 3 "}}` + "\n" + `{"id":"7","a":{"b":""}}`,
		"other case":  `{"ID":"é😀","A":{"B":3}}` + "\n" + `{"Id":"x","id":"7","_id":"y"}`,
		"other stuff": `{"x":[1,{"id":2},"]"],"id":"é😀","a":{"c":{},"b":3e0}}` + "\n" + `{"b":1,"\u0069d":"7","a":[]}`,
	} {
		t.Run(name, func(t *testing.T) {
			wantRows(t, decode(t, events, text), `{"id":"é😀","n":3}`, `{"id":"7","n":null}`)
		})
	}
}

func TestBadJSONLinesAreSkippedAlone(t *testing.T) {
	for line, want := range map[string]string{
		`{"id":"x"`:                        "cut off",
		`{"id":`:                           "cut off",
		`{"id":"x`:                         "cut off",
		`{`:                                "cut off",
		`{id:1}`:                           "not valid",
		`{"x":NaN}`:                        "not valid",
		`[1,2]`:                            "not a JSON object",
		`id,n`:                             "not a JSON object",
		`{"data": [ {"id":"x"}]}`:          "an array inside it",
		`{"id":"x","id":"y"}`:              "twice",
		`{"a":{"b":1.5}}`:                  "whole number",
		`{"a":{"b":[1]}}`:                  "not a single value",
		`{"x":` + strings.Repeat("[", 300): "levels deep",
	} {
		got := decode(t, events.skipping(), "{\"id\":\"a\"}\n"+line+"\n{\"id\":\"b\"}\n")
		wantRows(t, got, `{"id":"a","n":null}`, `{"id":"b","n":null}`)
		if len(got.Skipped) != 1 || !slices.Equal(got.Lines, []int64{1, 3}) {
			t.Fatalf("%s: skipped %v, lines %v", line, got.Skipped, got.Lines)
		}
		wantText(t, got.Skipped[0], "in:2", want)
	}
}

func TestBrokenJSONAcrossLinesCannotBeSkipped(t *testing.T) {
	for text, want := range map[string]string{
		`[{"id":"a"},`:                           "never closed",
		`[{"id":a},{"id":"b"}]`:                  "not valid",
		"{\n\"x\": ?[\n{\"id\":\"inner\"}\n]}\n": "not valid",
	} {
		wantText(t, decode(t, events.skipping(), text).Failure, want)
	}
}

func TestJSONStringsAndAbsentFields(t *testing.T) {
	got := decode(t, events, `{"id":{"x": [1, 2]}}{"id":""}{"id":true}`)
	wantRows(t, got, `{"id":"{\"x\":[1,2]}","n":null}`, `{"id":"","n":null}`, `{"id":"true","n":null}`)
	wantText(t, got.warnings, `"a.b" is in none of`)
}

// A line is a row exactly when encoding/json finds it valid, with the same string.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`"1":"a\n\ud800\u0041"}`, `"x":[1.5e-3,{"1":null}],"1":"é"}`, `"1":01}`, `"1":"b","x":01}`, `"1": null, "x": -0.5}`, `"1":"b","1":"c"}`, `}`, "0\x00", "\"1\":\n1}\r[{}]"} {
		f.Add(seed)
	}
	s := settings("json", "v string from 1").skipping()
	f.Fuzz(func(t *testing.T, rest string) {
		line := "{" + rest
		got := decode(t, s, line)
		// Earlier rows teach the fast path its keys.
		decode(t, settings("json", "v string from 1", "x float").skipping(), `{"1":"a","x":1}`+"\n"+line+"\n"+line+"\n")
		var object map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			if len(got.Rows) == 1 && got.Failure == "" && got.Skipped == nil && !strings.ContainsAny(line[strings.LastIndex(line, "}"):], ",]\ufeff") {
				t.Fatalf("read %v from invalid JSON: %v", got.Rows, err)
			}
			return
		}
		if complaint := strings.Join(got.Skipped, got.Failure) + got.Failure; strings.Contains(complaint, "twice") || strings.Contains(complaint, "levels deep") {
			return
		}
		if len(got.Rows) != 1 {
			t.Fatalf("valid JSON gave %+v", got)
		}
		var want string
		var row struct{ V string }
		if json.Unmarshal(object["1"], &want) == nil && utf8.ValidString(line) {
			if err := json.Unmarshal([]byte(got.Rows[0]), &row); err != nil || row.V != want {
				t.Fatalf("got %q, want %q: %v", row.V, want, err)
			}
		}
	})
}
