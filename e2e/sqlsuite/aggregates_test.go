package sqlsuite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

// firstWindow groups the readings with the ids 1, 2, 4, 5 and 8. In order of time they are 5, 2, 1 and 4, which tie, and 8.
const firstWindow = " FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) WHERE k = 'a' AND id <> 7 AND id < 9 GROUP BY window_start, window_end"

// expectPrinted takes the rows in any order.
func expectPrinted(t *testing.T, options tidemark.RunOptions, script string, want ...string) {
	t.Helper()
	folder, printed, err := run(t, script, options)
	for name, text := range map[string]string{"got": printed, "want": strings.Join(want, "\n")} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err != nil || !slices.Equal(rowsIn(filepath.Join(folder, "got")), rowsIn(filepath.Join(folder, "want"))) {
		t.Errorf("%s\ngave %v and\n%swant\n%s", script, err, printed, strings.Join(want, "\n"))
	}
}

func expectRefusal(t *testing.T, options tidemark.RunOptions, script, want string) {
	t.Helper()
	if _, _, err := run(t, script, options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngave %v, want an error with %q", script, err, want)
	}
}

func TestAggregatesThatFlinkLacksOrGetsWrong(t *testing.T) {
	for calls, want := range map[string]string{
		"COUNT(i, f) AS a, COUNT(DISTINCT i, f) AS b, APPROX_COUNT_DISTINCT(i) AS c, COUNT(NULL) AS e":                     `{"a":4,"b":3,"c":3,"e":0}`,
		"AVG(9223372036854775800 + i) AS a, STDDEV(i * 100000) AS b, VAR_POP(DISTINCT 2 * n - 4) AS c":                     `{"a":9223372036854775803,"b":478713,"c":2}`,
		"SUM(6 / (n - 1)) FILTER (WHERE n > 1) AS a, PERCENTILE(id, 1, 6 / (n - 1)) FILTER (WHERE n > 1) AS b":             `{"a":15,"b":8}`,
		"ARRAY_AGG(id ORDER BY i DESC, id DESC) AS a, ARRAY_AGG(id ORDER BY i) AS b, ARRAY_AGG(i ORDER BY i NULLS LAST) c": `{"a":[4,1,8,2,5],"b":[5,2,8,1,4],"c":[-3,2,7,7,null]}`,
		"LISTAGG(DISTINCT s, '<') WITHIN GROUP (ORDER BY s) AS a, JSON_ARRAYAGG(id ORDER BY ts) FILTER (WHERE f) AS b":     `{"a":"fig<kiwi<pear","b":"[1,4,8]"}`,
		"LAST_VALUE(i) RESPECT NULLS FILTER (WHERE id < 8) AS a, LAST_VALUE(i) IGNORE NULLS FILTER (WHERE id < 8) AS b":    `{"a":null,"b":7}`,
		"Min_By(id, i) AS a, COUNT_IF(f) AS b, FIRST(id) AS c, approx_quantile(i - 7, 1) AS e, var(n) FILTER (WHERE f) g":  `{"a":2,"b":3,"c":5,"e":0,"g":0.3333333333333333}`,
		"MAX_BY(CAST(ts AS TIME), id) AS a, VAR_POP(i) FILTER (WHERE f) AS b, MIN(ARRAY[n, id]) AS c":                      `{"a":"10:00:08","b":5,"c":[1,2]}`,
	} {
		expectPrinted(t, tidemark.RunOptions{}, "SELECT "+calls+firstWindow, want)
	}
}

func TestOverlappingWindowsTakeRowsInTheOrderOfTheirFile(t *testing.T) {
	for _, window := range []string{"HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '20' SECOND)", "CUMULATE(TABLE readings, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '20' SECOND)"} {
		expectPrinted(t, tidemark.RunOptions{JobOptions: tidemark.JobOptions{Parallelism: 2}},
			"SELECT ARRAY_AGG(id) AS a, FIRST_VALUE(id) AS b, LAST_VALUE(s) AS c, LISTAGG(DISTINCT s) AS e FROM "+window+
				" WHERE k = 'a' GROUP BY k, window_start, window_end HAVING window_end = TIMESTAMP '2024-05-01 10:00:20'",
			`{"a":[1,2,4,5,7,8,11,13],"b":1,"c":"fig","e":"pear,fig,apple,kiwi"}`)
	}
}

// Flink gives all of a time's rows what it should give the last.
func TestPeersHaveTheRanksAndLagsOfBatchSQL(t *testing.T) {
	expectPrinted(t, tidemark.RunOptions{}, `SELECT id, RANK() OVER w AS a, DENSE_RANK() OVER w AS b, LAG(id) OVER w AS c, COUNT(*) FILTER (WHERE n = 3) OVER w AS e
FROM readings WHERE id IN (1, 2, 4, 8) WINDOW w AS (ORDER BY ts)`,
		`{"id":2,"a":1,"b":1,"c":null,"e":0}`, `{"id":1,"a":2,"b":2,"c":2,"e":1}`, `{"id":4,"a":2,"b":2,"c":1,"e":1}`, `{"id":8,"a":4,"b":3,"c":4,"e":1}`)
}

// Flink takes such a LAG to be NOT NULL, and gives -1.
func TestALagOfANullIsNullWhateverItsDefault(t *testing.T) {
	expectPrinted(t, tidemark.RunOptions{}, "SELECT id, LAG(i, 1, 0) OVER (ORDER BY ts) AS a FROM readings WHERE id IN (2, 5)", `{"id":5,"a":0}`, `{"id":2,"a":null}`)
}

func TestBadAggregates(t *testing.T) {
	for call, want := range map[string]string{
		"SUM(s)":                          "SUM cannot take (STRING); write SUM(number)",
		"AVG(CAST(ts AS TIME))":           "AVG cannot take (TIME(0))",
		"MIN(i, n)":                       "MIN cannot take (INT, INT)",
		"MAX(NULL)":                       "MAX cannot take (NULL)",
		"COUNT()":                         "write COUNT(*) or COUNT(x, ...)",
		"SUM(*)":                          "* cannot be here",
		"LISTAGG(i)":                      "LISTAGG cannot take (INT)",
		"LISTAGG(s, k)":                   "the same for every row",
		"PERCENTILE(i, 50)":               "from 0 to 1",
		"PERCENTILE(i, d)":                "from 0 to 1",
		"PERCENTILE(i, 0.5, d)":           "PERCENTILE cannot take",
		"COLLECT(ARRAY[i])":               "MULTISET of ARRAY is not supported",
		"FIRST_VALUE(i ORDER BY n)":       "ORDER BY or WITHIN GROUP in FIRST_VALUE",
		"SUM(i) IGNORE NULLS":             "SUM takes no IGNORE NULLS",
		"min_by(DISTINCT i, n)":           "min_by with DISTINCT",
		"SUM(MAX(i))":                     "not within another",
		"SUM(2147483640 + i)":             "INT",
		"SUM(9223372036854775800 + i)":    "does not fit",
		"SINGLE_VALUE(i)":                 "more than one",
		"JSON_OBJECTAGG(k VALUE i)":       `the key "a" twice`,
		"JSON_OBJECTAGG(s VALUE i)":       "null",
		"JSON_ARRAYAGG(i, n)":             "write JSON_ARRAYAGG(x)",
		"VAR_POP(CAST(i * 9 AS TINYINT))": "TINYINT",
	} {
		expectRefusal(t, tidemark.RunOptions{}, "SELECT "+call+firstWindow, want)
	}
}
