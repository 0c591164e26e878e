package expression_test

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func schemaOf(text string) batch.Schema { return must(batch.ParseType(text)).Fields() }

func TestDatesAndZonesFromColumns(t *testing.T) {
	schema := schemaOf("struct<d: date, ts: timestamp, zone: string>")
	rows := harness.Rows(schema, `["2024-01-31", "2024-01-31T20:00:00Z", "Asia/Tokyo"]`, `["2018-11-04", -0.5, "America/Sao_Paulo"]`,
		`[null, null, null]`, `["9999-12-31", 0, "Mars/Olympus"]`)
	check(t, schema, rows, map[string]string{
		"d + 1":                              `"2024-02-01" "2018-11-05" null !`,
		"d - toDate(2024, 1, 1)":             "30 -1884 null 2913173",
		"addMonths(d, 1)":                    `"2024-02-29" "2018-12-04" null !`,
		"d.Year() * 10 + d.Weekday()":        "20243 20180 null 99995",
		`d.Format("%d/%m/%Y")`:               `"31/01/2024" "04/11/2018" null "31/12/9999"`,
		`d >= date("2024-01-31")`:            "true false null true",
		`d in [toDate("2018-11-04")]`:        "false true null false",
		"d == toDate(ts)":                    "true false null false",
		"toDate(string(d)) == d":             "true true null true",
		"toDate(2023, 2, d.Day())":           `! "2023-02-04" null !`,
		`toDate("3.2.2024", "2.1.2006") > d`: "true true null false",
		"toDate(ts, zone)":                   `"2024-02-01" "1969-12-31" null !`,
		"ts.Hour(zone)":                      "5 20 null !",
		"ts.In(timezone(zone)).Day()":        "1 31 null !",
		`ts.Format("%H", zone)`:              `"05" "20" null !`,
		`date("2024-06-01", "%F", zone)`:     `"2024-05-31T15:00:00Z" "2024-06-01T03:00:00Z" null !`,
		// Sao Paulo's clocks skipped that midnight.
		"timestamp(d, zone)": `"2024-01-30T15:00:00Z" "2018-11-04T03:00:00Z" null !`,
		"timestamp(d)":       `"2024-01-31T00:00:00Z" "2018-11-04T00:00:00Z" null "9999-12-31T00:00:00Z"`,
	})
}

func TestStructsAndMaps(t *testing.T) {
	schema := schemaOf("struct<s: struct<a: int, b: struct<c: string>>, m: map<string, int>, k: string>")
	rows := harness.Rows(schema, `[{"a": 1, "b": {"c": "x"}}, {"p": 1, "q": null}, "q"]`, `[{"a": 2}, {}, "p"]`, `[null, null, null]`)
	check(t, schema, rows, map[string]string{
		"s.a":                                 "1 2 null",
		`s?.b["c"] ?? "-"`:                    `"x" "-" "-"`,
		`{n: s.a, "a b": [k]}`:                `{"n":1,"a b":["q"]} {"n":2,"a b":["p"]} {"n":null,"a b":[null]}`,
		`s == {b: {c: "x"}, a: 1.0}`:          "true false null",
		`(s.b ?? {c: k}).c`:                   `"x" "p" null`,
		"m.p":                                 "1 null null",
		"[m[k], get(m, 'p'), len(m)]":         "[null,1,2] [null,null,0] [null,null,null]",
		"k in m":                              "true false null",
		`m contains "z"`:                      "false false null",
		"m ?? {}":                             `{"p":1,"q":null} {} {}`,
		"keys(m)":                             `["p","q"] [] null`,
		"values(m)":                           "[1,null] [] null",
		"toPairs(m)[0]":                       `{"key":"p","value":1} null null`,
		"fromPairs(reverse(toPairs(m))) == m": "true true null",
		"merge(toMap({z: 0.5, p: 9}), m)":     `{"p":1,"q":null,"z":0.5} {"p":9,"z":0.5} null`,
		`toMap([k, "p"], [1, 2])`:             `{"p":2,"q":1} ! !`,
		"toMap(keys(m), [1, 2])":              `{"p":1,"q":2} ! null`,
		`cast(m, "map<bytes, string>")`:       `{"cA==":"1","cQ==":null} {} null`,
		"string(s.b)":                         `"{\"c\":\"x\"}" null null`,
	})
}

func TestListFunctionsAndPredicates(t *testing.T) {
	schema := schemaOf("struct<l: list<int>, n: int, s: string>")
	rows := harness.Rows(schema, `[[3, 1, 3, 2], 2, "5"]`, `[[], 0, "x"]`, `[null, null, null]`, `[[null, 9223372036854775807, 1], 1, "y"]`)
	const big = "9223372036854775807"
	check(t, schema, rows, map[string]string{
		"sort(l)":                                  "[1,2,3,3] [] null [1," + big + ",null]",
		`sort(l, "desc")`:                          "[3,3,2,1] [] null [" + big + ",1,null]",
		"uniq(l)[:3]":                              "[3,1,2] [] null [null," + big + ",1]",
		"take(reverse(l), n)":                      "[2,3] [] null [1]",
		"concat(take(l, 1), [], [0.5])":            "[3,0.5] [0.5] null [null,0.5]",
		"flatten([[l[:1]], nil, [[n], nil]])":      "[3,2] [0] [null] [null,1]",
		"sum(l)":                                   "9 0 null !",
		"[min(l), max(l)]":                         "[1,3] [null,null] [null,null] [1," + big + "]",
		"l contains n":                             "true false null true",
		"len(l ?? [])":                             "4 0 0 3",
		"map(l, # + n)":                            "[5,3,5,4] [] null !",
		"map(l, #index)":                           "[0,1,2,3] [] null [0,1,2]",
		"map([10, 20], # + n)":                     "[12,22] [10,20] [null,null] [11,21]",
		"map(l[:1], ({v: #})) | map(.v)":           "[3] [] null [null]",
		"filter(l, # <= n)":                        "[1,2] [] null [1]",
		"all(l, # > 0)":                            "true true null null",
		"[any(l, # > 3), none(l, # == 3)]":         "[false,false] [false,true] [null,null] [true,null]",
		"[find(l, # < 3), findIndex(l, # < 3)]":    "[1,1] [null,null] [null,null] [1,2]",
		"sortBy(l, # % 3)":                         "[3,3,1,2] [] null [" + big + ",1,null]",
		"map(l, let v = #; len(filter(l, # < v)))": "[2,0,2,1] [] null [0,1,0]",
		"map(l, int(s))":                           "[5,5,5,5] [] null !",
		"map(l, # == 2 ? int(s) : 0)":              "[0,0,0,5] [] null [0,0,0]",
		"try(int(s)) ?? -1":                        "5 -1 -1 -1",
	})
}

func TestPatterns(t *testing.T) {
	schema := schemaOf("struct<s: string, p: string>")
	check(t, schema, harness.Rows(schema, `["a=1, bé=22", "\\d+"]`, `["", "("]`, `[null, null]`), map[string]string{
		"regexExtract(s, `=(\\d+)`)":                    `"1" null null`,
		"regexExtract(s, `(x)?(?P<n>\\d{2})`, 'n')":     `"22" null null`,
		"regexExtract(s, `(x)?a`, 1)":                   "null null null",
		"regexExtractAll(s, p)":                         `["1","22"] ! null`,
		"regexExtractAll(s, `(é)?=`)":                   `[null,"é"] [] null`,
		"regexReplace(s, `(\\pL+)=(\\d+)`, '$2$$${1}')": `"1$a, 22$bé" "" null`,
		"regexReplace(s, p, '$1')":                      "! ! null",
		"regexSplit(s, `,\\s*`)":                        `["a=1","bé=22"] [""] null`,
	})
}

func TestJSON(t *testing.T) {
	rows := harness.Rows(texts, `["{\"a\": {\"b.c\": [1.10, \"\\u00e9\", { \"x\": null }]}, \"n\": \"3e2\"}"]`, `[" null "]`, `["{\"n\": 1} x"]`, `["{\"n\": 1, \"n\": 2}"]`, `[""]`, `[null]`)
	check(t, texts, rows, map[string]string{
		"isJSON(s)":                                        "true true false false false null",
		"jsonValue(s, `$.a['b.c'][1]`)":                    `"é" null ! ! ! null`,
		"jsonValue(s, `a['b.c'].2`)":                       `"{\"x\":null}" null ! ! ! null`,
		"jsonValue(s, `a['b.c'][2].x`)":                    "null null ! ! ! null",
		"jsonValue(s, `a['b.c'][3]`)":                      "null null ! ! ! null",
		"jsonValue(s, `n.deeper`)":                         "null null ! ! ! null",
		"jsonValue(s, 'n', 'int')":                         "300 null ! ! ! null",
		"jsonValue(s, `a['b.c'][0]`, 'decimal(3,1)')":      "1.1 null ! ! ! null",
		"jsonValue(s, `a['b.c'][0]`, 'decimal(3,0)')":      "! null ! ! ! null",
		"fromJSON(s, 'struct<n: float, more: list<int>>')": `{"n":300,"more":null} null ! ! ! null`,
		"fromJSON(s, 'map<string, string>').n":             `"3e2" null ! ! ! null`,
		"fromJSON(s, 'list<int>')":                         "! null ! ! ! null",
	})
	_, failed := compile(t, `fromJSON(s, "struct<a: map<string, list<float>>>")`, texts).Eval(rows)
	if got := failed[0].Err.Error(); !strings.Contains(got, "at /a/b.c/1, that is not a number") {
		t.Errorf("the error reads %q", got)
	}
}

func TestStructsAreEqualByNameAndOrderedByPosition(t *testing.T) {
	check(t, texts, harness.Rows(texts, `["x"]`), map[string]string{
		"({a: 1, b: s}) == {b: s, a: 1}":   "true",
		"({a: 1, b: s}) < {a: 1.5, b: ''}": "true",
		"[{a: 1, b: s}] > []":              "true",
	})
}

func TestAStrayPercentSignFailsOnlyItsOwnPartOfAURL(t *testing.T) {
	rows := harness.Rows(texts, `["http://a.com:81/100%?q=%25#x%20y"]`, `["http://u:5%@B%C3%89.com/a%2520+b?q=5%#50%"]`,
		`["http://[fe80::1%25en0]:82/"]`, `["http://%ff/"]`, `["http://a b/"]`)
	check(t, texts, rows, map[string]string{
		"urlHost(s)":     `"a.com" "bé.com" "fe80::1%en0" ! !`,
		"urlPort(s)":     `81 null 82 null !`,
		"urlPath(s)":     `! "/a%20+b" "/" "/" !`,
		"urlQuery(s)":    `"q=%25" "q=5%" null null !`,
		"urlFragment(s)": `"x y" ! null null !`,
	})
}

func TestURLsHashesAndBytes(t *testing.T) {
	rows := harness.Rows(texts, `["HTTPS://u@Example.com:8443/a%20b?q=x+y&bad=%zz&q=2#top"]`, `["/p?q=%C3%A9&q&r=a;b"]`, `["/%zz"]`)
	check(t, texts, rows, map[string]string{
		"[urlScheme(s), urlHost(s), urlPath(s), urlFragment(s)]": `["https","example.com","/a b","top"] [null,null,"/p",null] !`,
		"urlPort(s)":                    "8443 null null",
		"try(urlQuery(s)[:5])":          `"q=x+y" "q=%C3" null`,
		"urlParam(s, 'q')":              `"x y" "é" null`,
		"urlParams(s)":                  `! {"q":["é",""],"r":["a;b"]} {}`,
		"urlDecode(urlEncode(s)) == s":  "true true true",
		"fromBase64(toBase64(s)) == s":  "true true true",
		"fromHex(toHex(bytes(s))) == s": "true true true",
	})
	check(t, texts, harness.Rows(texts, `["abc"]`), map[string]string{
		"md5(s)":                      `"900150983cd24fb0d6963f7d28e17f72"`,
		"sha1(bytes(s))":              `"a9993e364706816aba3e25717850c26c9cd0d89d"`,
		"sha256(s)":                   `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`,
		"sha512(s)[:16]":              `"ddaf35a193617aba"`,
		"crc32(s)":                    "891568578",
		`urlEncode(s + " &é")`:        `"abc+%26%C3%A9"`,
		`toHex(bytes(s)[1:] + b"\n")`: `"62630a"`,
		`len(bytes(s + "é"))`:         "5",
		`bytes("-_8", "base64")`:      `"+/8="`,
		`bytes(s, "hex")`:             "!",
		`string(bytes("ff", "hex"))`:  "!",
		`bytes(s) < b"b"`:             "true",
		`[bool(" TRUE"), bool(0)]`:    "[true,false]",
	})
}

func TestRefusalsOfTypedAndNestedForms(t *testing.T) {
	schema := schemaOf("struct<d: date, s: string, n: int, o: struct<name: string>, fine: decimal(38,20)>")
	for text, want := range map[operator.Expression]string{
		"o.nmae":                        `did you mean "name"`,
		"s.name":                        `jsonValue(s, "name")`,
		"{a: nil}":                      "no type here",
		"{a: 1, a: 2}":                  "twice",
		"{(s): 1}":                      "toMap",
		"[]":                            "no type",
		"[duration('1s')]":              "cannot hold a duration",
		"toMap([[1]], [1])":             "key cannot be a list",
		"fine * fine":                   "round one side",
		"decimal(n, n, 2)":              "write them as numbers",
		"decimal(n, 40, 2)":             "no decimal(40,2)",
		"decimal('x', 4, 2)":            "not a number",
		"cast(o, 'int')":                "does not convert",
		"fromJSON(s, s)":                "type in quotes",
		"jsonValue(s, 'a[*]')":          "no wildcards",
		"d > '2026-01-01'":              "toDate(",
		"d.Day('Asia/Tokyo')":           "cannot take (date, string)",
		"toDate('2026-02-30')":          "not a date",
		"toDate(s, '%d %b')":            "no year",
		"regexExtract(s, 'a', 1)":       "no group 1",
		"regexReplace(s, '(a)', '$1x')": "${1}",
		"sort([n], s)":                  `"asc"`,
		"map(s, #)":                     "has no items",
		"filter([n], #)":                "cannot take",
	} {
		if _, err := expression.Compile(nil, text, schema); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
