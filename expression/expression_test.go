package expression_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func compile(t testing.TB, text string, schema batch.Schema) *expression.Program {
	t.Helper()
	program, err := expression.Compile(nil, operator.Expression(text), schema)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return program
}

// results renders each row's value as JSON, and a failed row as "!".
func results(program *expression.Program, rows *batch.Batch) []string {
	column, failed := program.Eval(rows)
	values := make([]string, column.Len())
	for row := range values {
		values[row] = string(column.AppendJSON(nil, row))
	}
	for i, failure := range failed {
		if values[failure.Row] == "null" && (i == 0 || failed[i-1].Row < failure.Row) {
			values[failure.Row] = "!"
		} else {
			values[failure.Row] = "failed but not null, or out of order"
		}
	}
	return values
}

// check also runs each expression's canonical text, and each row by itself.
func check(t *testing.T, schema batch.Schema, rows *batch.Batch, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		program := compile(t, text, schema)
		var singly []string
		for row := range rows.Len {
			singly = append(singly, results(program, rows.Slice(row, row+1))...)
		}
		for _, got := range [][]string{results(program, rows), results(compile(t, program.String(), schema), rows), singly} {
			if strings.Join(got, " ") != want {
				t.Errorf("%s gives %s, want %s", text, got, want)
				break
			}
		}
		if column, _ := program.Eval(batch.New(schema)); column.Len() != 0 || column.Type != program.Type() {
			t.Errorf("%s gives %+v for no rows", text, column)
		}
	}
}

func TestThreeValuedLogic(t *testing.T) {
	schema := batch.Schema{{Name: "p", Type: batch.Bool}, {Name: "q", Type: batch.Bool}}
	var rows []string
	for _, p := range []string{"true", "false", "null"} {
		for _, q := range []string{"true", "false", "null"} {
			rows = append(rows, "["+p+","+q+"]")
		}
	}
	check(t, schema, harness.Rows(schema, rows...), map[string]string{
		"p and q":   "true false null false false false null false null",
		"p || q":    "true true true true false null true null null",
		"!q":        "false true null false true null false true null",
		"p == q":    "true false null false true null null null null",
		"p ?? q":    "true true true false false false true false null",
		"q == nil":  "false false true false false true false false true",
		"nil != q":  "true true false true true false true true false",
		"p ? q : p": "true false null false false false null null null",
		"p ? 1 : 2": "1 1 1 2 2 2 2 2 2",
		"q and nil": "null false null null false null null false null",
	})
}

func TestNumbers(t *testing.T) {
	schema := batch.Schema{{Name: "n", Type: batch.Int}, {Name: "x", Type: batch.Float}}
	rows := harness.Rows(schema, `[7, 2.5]`, `[0, 0]`, `[null, null]`, `[9223372036854775807, 9223372036854775808]`, `[-9223372036854775808, -9223372036854775808]`)
	check(t, schema, rows, map[string]string{
		"n + 1":                                 "8 1 null ! -9223372036854775807",
		"n - 1":                                 "6 -1 null 9223372036854775806 !",
		"n * -1":                                "-7 0 null -9223372036854775807 !",
		"-1 * n":                                "-7 0 null -9223372036854775807 !",
		"n * n":                                 "49 0 null ! !",
		"abs(n)":                                "7 0 null 9223372036854775807 !",
		"14 / n == 2":                           "true null null false false",
		"8 % n":                                 "1 null null 8 8",
		"n % -1":                                "0 0 null 0 0",
		"6 % x":                                 "1 null null 6 6",
		"n < x":                                 "false false null true false",
		"x == n":                                "false true null false true",
		"n == 2.0 ** 63":                        "false false null false false",
		"int(x)":                                "2 0 null ! -9223372036854775808",
		"n in 1..7":                             "true false null false false",
		"n not in [0, 7]":                       "false false null true true",
		"n in [7, 0.5]":                         "true false null false false",
		"n in [x, 7]":                           "true true null false true",
		"n in []":                               "false false false false false",
		"min(n, x, 3) > 2":                      "true false null true false",
		"n + nil":                               "null null null null null",
		"n > 0 ? 1 : nil":                       "1 null null 1 null",
		"round(1234.567, 2)":                    "1234.57 1234.57 1234.57 1234.57 1234.57",
		"round(1250, -2)":                       "1300 1300 1300 1300 1300",
		"sqrt(-1) != sqrt(-x-1)":                "true true null true true",
		"9007199254740993 > 9007199254740992.0": "true true true true true",
	})
}

func TestOnlyFailuresThatAreReachedCount(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}, {Name: "ok", Type: batch.Bool}}
	rows := harness.Rows(schema, `["4", true]`, `["x", false]`, `["y", true]`, `["z", null]`, `[null, true]`)
	check(t, schema, rows, map[string]string{
		"int(s)":                          "4 ! ! ! null",
		"int(s) + int(s)":                 "8 ! ! ! null",
		"int(s) + nil":                    "null ! ! ! null",
		"ok ? int(s) : 0":                 "4 0 ! 0 null",
		"if ok { 0 } else { int(s) }":     "0 ! 0 ! 0",
		"ok and int(s) > 1":               "true false ! ! null",
		"ok or int(s) > 1":                "true ! true ! true",
		"int(s) > 1 and false":            "false ! ! ! false",
		"int(s) > 1 ? s : s":              `"4" ! ! ! null`,
		"ok ?? (int(s) > 1)":              "true false true ! true",
		"int(s) ?? 0":                     "4 ! ! ! 0",
		"int(s) == nil":                   "false ! ! ! true",
		"[int(s), 1]":                     "[4,1] ! ! ! [null,1]",
		"let n = int(s); ok ? n * n : -1": "16 -1 ! -1 null",
		`ok ? 1 : int("x")`:               "1 ! 1 ! 1",
		`"a" matches s + "("`:             "! ! ! ! null",
	})
	_, failed := compile(t, "1 + int(s)", schema).Eval(rows)
	if got := failed[0].Err.Error(); !strings.HasPrefix(got, `int(s), given "x": that is not a whole number`) {
		t.Errorf("the error reads %q", got)
	}
}

func TestTextAndLists(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}, {Name: "l", Type: batch.ListOf(batch.Int)}}
	rows := harness.Rows(schema, `["Žluť,b", [1, 2, 3]]`, `["", []]`, `[null, null]`, `["a", [null, 5]]`)
	check(t, schema, rows, map[string]string{
		"len(s)":                   "6 0 null 1",
		"s[1:4]":                   `"luť" "" null ""`,
		"s | upper()":              `"ŽLUŤ,B" "" null "A"`,
		`s[indexOf(s, ",") + 1:]`:  `"b" "" null "a"`,
		`split(s, ",")[1] ?? "-"`:  `"b" "-" "-" "-"`,
		`join(split(s, ","), "+")`: `"Žluť+b" "" null "a"`,
		`s in ["a", ""]`:           "false true null true",
		"len(l)":                   "3 0 null 2",
		"l[0]":                     "1 null null null",
		"last(l)":                  "3 null null 5",
		"l[1:]":                    "[2,3] [] null [5]",
		"2 in l":                   "true false null null",
		"5.0 in l":                 "false false null true",
		"l ?? [0]":                 "[1,2,3] [] [0] [null,5]",
		"l == [1, 2, 3]":           "true false null false",
		"string(l[-1])":            `"3" null null "5"`,
		`["x", "y"][len(s)]`:       `null "x" null "y"`,
	})
}

func TestTimes(t *testing.T) {
	schema := batch.Schema{{Name: "ts", Type: batch.Timestamp}, {Name: "n", Type: batch.Int}, {Name: "s", Type: batch.String}}
	rows := harness.Rows(schema,
		`["2026-03-29T01:30:00Z", 1500, "2026-01-02 03:04:05.5+01:00"]`, `[-0.5, -1, "2026-01-02"]`,
		`[null, null, null]`, `["9999-12-31T23:59:59Z", 253402300800000, "soon"]`)
	check(t, schema, rows, map[string]string{
		`ts + duration("1d")`:                       `"2026-03-30T01:30:00Z" "1970-01-01T23:59:59.5Z" null !`,
		`ts > date("2026-01-01")`:                   "true false null true",
		`ts - date("2026-03-29") > duration("1h")`:  "true false null true",
		`(ts - unix_s(0)).Seconds()`:                "1774747800 -0.5 null 253402300799",
		"ts.Unix()":                                 "1774747800 -1 null 253402300799",
		"ts.UnixNano()":                             "1774747800000000000 -500000000 null !",
		`date("2/3/2026 UTC", "%d/%m/%Y %Z").Day()`: "2 2 2 2",
		"ts.Weekday()":                              "0 3 null 5",
		"ts?.Hour()":                                "1 23 null 23",
		`ts.In(timezone("Europe/Berlin")).Hour()`:   "3 0 null 0",
		`ts.Format("%H:%M", "Asia/Kolkata")`:        `"07:00" "05:29" null "05:29"`,
		`ts.Format("2006")`:                         `"2026" "1969" null "9999"`,
		`string(ts.Truncate(duration("1h")))`:       `"2026-03-29T01:00:00Z" "1969-12-31T23:00:00Z" null "9999-12-31T23:00:00Z"`,
		"unix_ms(n)":                                `"1970-01-01T00:00:01.5Z" "1969-12-31T23:59:59.999Z" null !`,
		"unix_s(n / 1000)":                          `"1970-01-01T00:00:01.5Z" "1969-12-31T23:59:59.999Z" null !`,
		`(n * duration("1h")).Minutes()`:            "90000 -60 null !",
		"date(s)":                                   `"2026-01-02T02:04:05.5Z" "2026-01-02T00:00:00Z" null !`,
		`timestamp(s, "%Y-%d-%m", "Europe/Berlin")`: `! "2026-01-31T23:00:00Z" null !`,
	})
}

func TestColumnNames(t *testing.T) {
	for _, name := range []string{"count", "sum", "max", "type", "date", "duration", "first", "len", "now", "map", "filter", "größe"} {
		schema := batch.Schema{{Name: "a b", Type: batch.Int}, {Name: name, Type: batch.Int}}
		check(t, schema, harness.Rows(schema, "[1, 2]"), map[string]string{fmt.Sprintf(`max(%s, 0) + $env["a b"]`, name): "3"})
		for text, want := range map[string]int{name: 1, `($env["a b"])`: 0, name + " + 0": -1} {
			if got, ok := compile(t, text, schema).Column(); ok != (want >= 0) || ok && got != want {
				t.Errorf("%s is column %d, %v; want %d", text, got, ok, want)
			}
		}
	}
}

var mixed = batch.Schema{{Name: "price", Type: batch.Float}, {Name: "user-id", Type: batch.Int}, {Name: "s", Type: batch.String}, {Name: "ts", Type: batch.Timestamp}}

func TestRefusals(t *testing.T) {
	for text, want := range map[operator.Expression]string{
		"":                                    "empty",
		"prise > 1":                           `did you mean "price"?`,
		"user-id > 1":                         `$env["user-id"]`,
		"s == null":                           "write nil",
		"s = 'a'":                             "compare with ==",
		"s IS NULL":                           "== nil",
		"max(price":                           "check its brackets",
		"lowr(s) == s":                        `did you mean "lower"?`,
		"ts.hour() > 1":                       `did you mean "Hour"?`,
		"ts.Hour > 1":                         "ts.Hour()",
		"ts < now()":                          "replay",
		"sum(price) > 1":                      "aggregate",
		"price":                               "not a condition",
		"price ? true : false":                "not a condition",
		"s > 1":                               "convert one side",
		"s in [1]":                            "cannot take (string, int)",
		"s in ['a', nil]":                     "== nil",
		"ts > '2026-01-01'":                   `date("`,
		"ts > date('2026-13-01')":             "ISO 8601",
		"ts - ts > duration('5')":             "not a duration",
		"ts > date('30/02/2026', '%d/%m/%Y')": "does not fit the layout",
		"ts > date('2026-02-29', '%F')":       "does not fit the layout",
		"ts > date('2026 PST', '%Y %Z')":      "abbreviation",
		"ts - ts":                             "(ts - ts).Seconds()",
		"ts.Hour('Local') > 1":                "time zone",
		"s matches '('":                       "RE2",
		"(s ?? 1) == s":                       "mixes string and int",
		"len(s, s) > 1":                       "it takes (string)",
		"min() > 1":                           "cannot take ()",
		"groupBy(split(s, ''), #)":            `no function "groupBy"`,
		"count([1], # > 0) > 0":               "len(filter(list",
		"sum([1], # * 2) > 0":                 "sum(map(list",
		"regexReplace(s, '(a)', '$1x') == s":  "$${1} in a job file",
		"({a: 1, b: s}) < {b: s, a: 2}":       "different orders",
		"[{a: 1, b: s}] >= [{b: s, a: 2.5}]":  "different orders",
		"max({c: {a: 1, b: s}}, {c: {b: s, a: 2}}) == nil": "different orders",
		"s; s":     "not supported",
		"1..2":     "can only follow in",
		"nil":      "no type",
		"s.a == 1": "no field",
	} {
		if _, err := expression.CompileCondition(nil, text, mixed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}

// Checkpoints hold this text, so a change to it refuses every earlier one.
func TestCanonicalText(t *testing.T) {
	for text, want := range map[string]string{
		"  ( price )*1.0+2":                   "(price * 1.0) + 2",
		"!(price>1)&&s not in['a']":           `(not (price > 1)) and (not (s in ["a"]))`,
		"if price>1 {s[1:]} else {s|lower()}": "(price > 1) ? s[1:] : lower(s)",
		"let d=ts-ts;(-d)?.Seconds( )":        "let d = (ts - ts); (-d).Seconds()",
		"$env['user-id']^2":                   `$env["user-id"] ** 2`,
	} {
		if got := compile(t, text, mixed).String(); got != want {
			t.Errorf("%s reads %s, want %s", text, got, want)
		}
	}
}

func TestSplitCall(t *testing.T) {
	for text, want := range map[operator.Expression]string{
		"count()": "count[]", "sum(x*2.0)": `sum["x * 2.0"]`, "first(count)": `first["count"]`,
		"min_by(x, max(y,1))": `min_by["x" "max(y, 1)"]`, "sum(a, b, 'c,d')": `sum["a" "b" "\"c,d\""]`,
		"sum(x) / 2": "not a single call", "x": "not a single call", "count(*)": "write count()",
	} {
		name, args, err := expression.SplitCall(text)
		if got := fmt.Sprintf("%s%q%v", name, args, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestSharedBetweenGoroutines(t *testing.T) {
	program := compile(t, `let u = upper(s); date(s).Year() > 0 and "2026" matches u[:4] ? u + u : ""`, mixed)
	var group sync.WaitGroup
	for day := range 8 {
		group.Go(func() {
			text := fmt.Sprintf("2026-01-1%d", day)
			rows := harness.Rows(mixed, slices.Repeat([]string{`[1, 1, "` + text + `", 0]`}, 200)...)
			if got := slices.Compact(results(program, rows)); len(got) != 1 || got[0] != `"`+text+text+`"` {
				t.Errorf("%s gives %s", text, got)
			}
		})
	}
	group.Wait()
}

func BenchmarkCondition(b *testing.B) {
	lines := make([]string, 4096)
	for i := range lines {
		lines[i] = fmt.Sprintf(`[%d, 1, "sensor_%d", 0]`, i*7919%101, i*31%7)
	}
	rows, program := harness.Rows(mixed, lines...), compile(b, `price * 2 > 100 and s == "sensor_1"`, mixed)
	for b.Loop() {
		program.Eval(rows)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows.Len), "ns/row")
}

func TestFloatExtremesDoNotDependOnTheOrderOfArguments(t *testing.T) {
	schema := batch.Schema{{Name: "a", Type: batch.Float}, {Name: "b", Type: batch.Float}}
	check(t, schema, harness.Rows(schema, "[0, -0.0]", "[-0.0, 0]", "[1, -1]", "[-1, 1]"), map[string]string{
		"min(a, b)": "-0 -0 -1 -1", "max(a, b)": "0 0 1 1", "max(sqrt(a), sqrt(b))": `0 0 "NaN" "NaN"`,
	})
}

func TestALayoutWithADayNeedsAYear(t *testing.T) {
	for layout, refused := range map[string]bool{"%b %e %H:%M": true, "Jan _2 15:04": true, "%j": true, "%y%m%d": false, "%H:%M": false, "%s": false} {
		_, err := expression.Compile(nil, operator.Expression(fmt.Sprintf("date(s, %q)", layout)), texts)
		if got := err != nil && strings.Contains(err.Error(), "no year"); got != refused || err != nil && !refused {
			t.Errorf("%s gave %v", layout, err)
		}
	}
}
