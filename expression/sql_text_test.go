package expression_test

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

// The SQL suite has what agrees with Flink. Here is what does not, or is an error.

func TestSQLKeepsACharacterWholeWhereFlinkBreaksIt(t *testing.T) {
	check(t, texts, harness.Rows(texts, `["a😀"]`), map[string]string{
		`SPLIT(s, "")`:                 `["a","😀"]`,
		`REPLACE(s, "", "-")`:          `"-a-😀-"`,
		`REGEXP_REPLACE(s, "x*", "-")`: `"-a-😀-"`,
		`JSON_QUOTE(s)`:                `"\"a\\ud83d\\ude00\""`,
		`LPAD(s, 2, "x")`:              `"a?"`,
		`LIKE(s + "\n", "___")`:        "true",
	})
}

func TestBadTextFailsOnlyItsRow(t *testing.T) {
	check(t, texts, harness.Rows(texts, `["YQ"]`, `["(?=!"]`, `[null]`), map[string]string{
		`FROM_BASE64(s)`:                              `"a" ! null`,
		`REGEXP("YQ", s)`:                             "true ! null",
		`LIKE("YQ", s, "!")`:                          "true ! null",
		`LIKE("YQ", "YQ", s)`:                         "! ! null",
		`SIMILAR_TO("YQ", s)`:                         "true ! null",
		`STR_TO_MAP("a", s, "=")`:                     `{"a":null} ! null`,
		`ENCODE("a", s)`:                              "! ! null",
		`INSTR("aa", "a", 1, 4-len(s))`:               "2 ! null",
		`len(SHA2("a", 128 * len(s) + (len(s) - 2)))`: "64 ! null",
	})
}

func TestJSONValueFailsOnlyWhenAskedOrWhenTheTypeIsWrong(t *testing.T) {
	check(t, texts, harness.Rows(texts, `["{\"a\": 2}"]`, `["{\"a\": 2.5}"]`, `["{\"a\": \"7\"}"]`, `["{}"]`, `["{"]`), map[string]string{
		`JSON_VALUE(s, "$.a", "BIGINT", "NULL", 0, "NULL", 0)`:                  "2 ! 7 null null",
		`JSON_VALUE(s, "$.a", "DOUBLE", "NULL", 0, "ERROR", 0)`:                 "2 2.5 7 ! !",
		`JSON_VALUE(s, "lax $.a", "STRING", "ERROR", "", "NULL", "")`:           `"2" "2.5" "7" ! !`,
		`JSON_VALUE(s, "$.a", "STRING", "NULL", "", "DEFAULT", s)`:              `"2" "2.5" "7" "{}" "{"`,
		`JSON_VALUE(s, "$.a", "STRING", "NULL", "", "DEFAULT", FROM_BASE64(s))`: `"2" "2.5" "7" ! !`,
		`JSON_EXISTS(s, "$.a", "ERROR")`:                                        "true true true ! !",
		`JSON_QUERY(s, "$", "STRING", "WITHOUT", "NULL", "ERROR") != nil`:       "true true true true !",
		`JSON(s) != nil`: "true true true true !",
	})
}

func TestSQLsTextIsBounded(t *testing.T) {
	rows := textsOfLengths(2, 100_000, 3)
	for text, want := range map[string]string{
		`len(REPEAT(s, len(s)))`:                                       "4 ! 9",
		`len(REPEAT(s, 9223372036854775807))`:                          "! ! !",
		`len(LPAD(s, len(s) * len(s), "é"))`:                           "4 ! 9",
		`len(REGEXP_REPLACE(s, "x", s))`:                               "4 ! 9",
		`len(PRINTF("%" + string(len(s) * 1000) + "s", "", "STRING"))`: "2000 ! 3000",
		"len(CONCAT(s" + strings.Repeat(", s", 999) + "))":             "2000 ! 3000",
	} {
		if got := strings.Join(results(compile(t, text, texts), rows), " "); got != want {
			t.Errorf("%.60s gives %s, want %s", text, got, want)
		}
	}
}

var textHotPaths = []string{
	`SPLIT_INDEX(s, "/", 3)`, `REPLACE(s, "_", "-")`, `CHAR_LENGTH(s)`, `LOWER(s)`, `SUBSTRING(s, 9, 20)`, `LIKE(s, "%item%")`,
	`REGEXP_EXTRACT(s, "(&|^)channel_id=([^&]*)", 2)`, `PARSE_URL(JSON_VALUE(s, "$.url", "STRING", "NULL", "", "NULL", ""), "HOST")`,
	`JSON_VALUE(s, "$.user.id", "STRING", "NULL", "", "NULL", "")`, `JSON_OBJECT("NULL", "s", s, "n", len(s) / 3, "STRING", "DOUBLE")`,
}

func logLines(count int) *batch.Batch {
	rows := batch.New(texts)
	for ; rows.Len < count; rows.Len++ {
		rows.Columns[0].AppendString(`{"url": "https://shop.example/a_b/cde/item.htm?query=1&channel_id=1234567", "user": {"id": 42, "name": "Ada"}}`)
	}
	return rows
}

func TestSQLsTextAllocatesNothingForEachRow(t *testing.T) {
	rows := logLines(1000)
	for _, text := range textHotPaths {
		program := compile(t, text, texts)
		if allocations := testing.AllocsPerRun(1, func() { program.Eval(rows) }); allocations > 100 {
			t.Errorf("%s allocates %v times for %d rows", text, allocations, rows.Len)
		}
	}
}

func BenchmarkSQLText(b *testing.B) {
	rows := logLines(1000)
	for _, text := range textHotPaths {
		b.Run(text, func(b *testing.B) {
			program := compile(b, text, texts)
			for b.Loop() {
				program.Eval(rows)
			}
		})
	}
}
