package scalar_test

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// expect takes an outcome for each row, between bars. One that starts with ! is a part of an error.
func expect(t *testing.T, what string, e *scalar.Expr, outcomes string) {
	t.Helper()
	for row, got := range sample().outcomes(e) {
		want := strings.Split(outcomes, "|")[row]
		if part, fails := strings.CutPrefix(want, "!"); got != want && (!fails || !strings.HasPrefix(got, "!") || !strings.Contains(got, part)) {
			t.Errorf("%s gives %q for row %d, want %q", what, got, row, want)
		}
	}
}

func bound(t *testing.T, text string) *scalar.Expr {
	t.Helper()
	e, problem := sample().bind(text)
	if problem != nil {
		t.Fatalf("%s: %v", text, problem.Err)
	}
	return e
}

// Flink wraps, gives null or fails for these, so the suite cannot have them.
func TestWhatDoesNotFitIsAnError(t *testing.T) {
	for text, outcomes := range map[string]string{
		"i + 1":                         "3|-2147483647|!type INT; CAST what it comes from to a BIGINT|NULL",
		"-y":                            "0|!type TINYINT|-127|NULL",
		"ABS(i)":                        "2|!type INT|2147483647|NULL",
		"ABS(b)":                        "3|!does not fit its type|9223372036854775807|NULL",
		"b / -1":                        "-3|!type BIGINT|-9223372036854775807|NULL",
		"b % -1":                        "0|0|0|NULL",
		"b * 2":                         "6|!type BIGINT|!type BIGINT|NULL",
		"1 / y":                         "!divides by zero|0|0|NULL",
		"MOD(m, 0)":                     "!divides by zero|!divides by zero|!divides by zero|NULL",
		"z + 1 > 0":                     "TRUE|FALSE|!type DECIMAL(38, 0)|NULL",
		"ROUND(y, -1)":                  "0|!type TINYINT|!type TINYINT|NULL",
		"ROUND(b, -1)":                  "0|!does not fit|!does not fit|NULL",
		"ROUND(m, 0 * y)":               "2.000|!type DECIMAL(5, 3)|!type DECIMAL(5, 3)|NULL",
		"CAST(b AS INT)":                "3|!type INT|!type INT|NULL",
		"CAST(i AS DECIMAL(9, 0))":      "2|!type DECIMAL(9, 0)|!type DECIMAL(9, 0)|NULL",
		"CAST(m AS DECIMAL(4, 2))":      "1.50|!type DECIMAL(4, 2)|!type DECIMAL(4, 2)|NULL",
		"CAST(d AS BIGINT)":             "2|!type BIGINT|!type BIGINT|NULL",
		"CAST(d AS FLOAT)":              "2.5|NaN|!type FLOAT|NULL",
		"CAST(s AS INT)":                "!TRY_CAST|!TRY_CAST|!TRY_CAST|NULL",
		"CAST(a AS ARRAY<TINYINT>)":     "[2, NULL, 1]|[]|!type TINYINT|NULL",
		"TRY_CAST(a AS ARRAY<TINYINT>)": "[2, NULL, 1]|[]|NULL|NULL",
		"TRY_CAST(b AS INT)":            "3|NULL|NULL|NULL",
		"TRY_CAST(i + 1 AS TINYINT)":    "3|NULL|!type INT|NULL",
		"COALESCE(i, 1 / 0, 5)":         "2|-2147483648|2147483647|!divides by zero",
		"ELEMENT(a)":                    "!more than one|NULL|2147483647|NULL",
		"MAP[i, 1]":                     "{2=1}|{-2147483648=1}|{2147483647=1}|!null key",
		"MAP_FROM_ARRAYS(sa, ARRAY[1])": "!as many keys|{=1}|!as many keys|NULL",
		"RAND_INTEGER(y) >= 0":          "!the bound|!the bound|TRUE|NULL",
		"NOT_NULL(y, 'price')":          "0|-128|127|!the column price is NOT NULL",
		"CAST(s AS CHAR(2000000000))":   "!64 MiB|!64 MiB|!64 MiB|NULL",
	} {
		expect(t, text, bound(t, text), outcomes)
	}
}

func TestMeaningsThatFlinkMisses(t *testing.T) {
	for text, want := range map[string]string{
		"CAST(TIMESTAMP '1969-12-31 23:59:59.987' AS DATE)":         "1969-12-31",
		"CAST(TIMESTAMP '1969-12-31 23:59:59.987' AS TIMESTAMP(1))": "1969-12-31 23:59:59.9",
		"TRY_CAST('1L' AS DECIMAL)":                                 "NULL",
		"TRY_CAST('25:00:00' AS TIME)":                              "NULL",
		"TRY_CAST('1e400' AS DOUBLE)":                               "NULL",
		"TRY_CAST('2020-01-01 00:00:00.000000001' AS TIMESTAMP(9))": "!finer than a microsecond",
		"(1, NULL) <> (1, 2)":                                       "NULL",
		"TRUE = 'true'":                                             "TRUE",
		"ARRAY_APPEND(ARRAY['a'], 'bcd')":                           "[a, bcd]",
		"MULTISET_ITEMS(CAST(NULL AS MULTISET<INT>))":               "NULL",
	} {
		expect(t, text, bound(t, text), strings.Repeat(want+"|", 4))
	}
}

func TestRefusalsGiveARemedy(t *testing.T) {
	for text, remedy := range map[string]string{
		"CAST(b AS TIMESTAMP)": "TO_TIMESTAMP_LTZ", "CAST(tm AS BIGINT)": "UNIX_TIMESTAMP", "CAST(ds AS INT)": "TIMESTAMPDIFF", "TRY_CAST(s AS ARRAY<INT>)": "SPLIT",
		"CAST(rw AS ROW<n INT>)": "same shape", "CAST(dt AS TIME)": "no CAST from DATE to TIME", "d % 2": "DECIMAL", "s + 1": "||", "s || 1": "CAST each side to a STRING",
		"s = 1": "CAST one", "a < a": "compare their parts", "a[0]": "counted from 1", "RAND(7)": "constant seed", "COALESCE(i, s)": "(INT, STRING)", "MAP[a, 1]": "single value",
	} {
		if _, problem := sample().bind(text); problem == nil || !strings.Contains(problem.Err.Error(), remedy) {
			t.Errorf("%s is refused with %v, which should say %s", text, problem, remedy)
		}
	}
}

func TestAnInsertEnforcesLengthsAsItIsSetTo(t *testing.T) {
	char3 := sqltype.Sized(sqltype.Char, 3)
	// A source does not hold its values to their type.
	unchecked := *bound(t, "s")
	unchecked.Type = char3
	for enforcer, outcomes := range map[string]string{"": `a1||é%\(😀|NULL`, "TRIM_PAD": `a1 |   |é%\|NULL`, "ERROR": "!wrong length|!wrong length|!wrong length|NULL"} {
		expect(t, enforcer, session.Assign(scalar.New(unchecked), char3, enforcer), outcomes)
		expect(t, enforcer, session.Assign(bound(t, "s"), char3, enforcer), `a1 |   |é%\|NULL`)
	}
}
