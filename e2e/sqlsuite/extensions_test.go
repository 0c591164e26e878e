package sqlsuite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/typed"
)

type word struct {
	Text   string
	Length int64
}

func splitWords(line string) (words []word, err error) {
	for text := range strings.FieldsSeq(line) {
		words = append(words, word{text, int64(len(text))})
	}
	return words, nil
}

type everyType struct {
	Whole    int64
	Fraction float64
	Exact    typed.Decimal
	Maybe    *string
	Day      typed.Date
	At       time.Time
	Items    []float64
	Pair     word
	Counts   map[string]int64
}

func describeAll(v everyType) (string, error) {
	return fmt.Sprintln(v.Whole, v.Fraction, v.Exact, v.Maybe == nil, v.Day, v.At.Format(time.DateTime), v.Items, v.Pair, v.Counts), nil
}

// nullCount sees nulls, and so shows whether FILTER keeps rows from it.
type nullCount struct{ Nulls, Rows int64 }

func (c *nullCount) Add(value *int64) {
	if c.Rows++; value == nil {
		c.Nulls++
	}
}
func (c *nullCount) Merge(other *nullCount) { c.Nulls, c.Rows = c.Nulls+other.Nulls, c.Rows+other.Rows }
func (c *nullCount) Result() string         { return fmt.Sprint(c.Nulls, "/", c.Rows) }

type weighted struct{ Total float64 }

func (w *weighted) Add(v struct{ Value, Weight float64 }) { w.Total += v.Value * v.Weight }
func (w *weighted) Merge(other *weighted)                 { w.Total += other.Total }
func (w *weighted) Result() float64                       { return w.Total }

func withExtensions(more ...operator.Extension) tidemark.RunOptions {
	return tidemark.RunOptions{Extensions: append(more,
		typed.Function("describe_all", "", describeAll),
		typed.Function("twice", "", func(n int64) (int64, error) { return 2 * n, nil }),
		typed.TableFunction("split_words", "", splitWords),
		typed.TableFunction("halves", "", func(n typed.Decimal) ([]typed.Decimal, error) {
			if n == typed.MustDecimal("0") {
				return nil, errors.New("nothing to halve")
			}
			return []typed.Decimal{n, n.Mul(typed.MustDecimal("0.5"))}, nil
		}, typed.Returns("decimal(6,2)")),
		typed.Aggregate[*nullCount]("null_count", ""),
		typed.Aggregate[*weighted]("weighted", ""),
	)}
}

func TestAUsersFunctionTakesEveryType(t *testing.T) {
	expectPrinted(t, withExtensions(), `SELECT Describe_All(i, m, m, NULL, CAST(ts AS DATE), ts, ARRAY[1.5, n], ROW(s, n), MAP['n', n]) AS a,
  TWICE(NULL) AS b, twice(CAST(n AS TINYINT)) + twice(1) AS c FROM readings WHERE id = 1`,
		`{"a":"7 1.5 1.5 true 2024-05-01 2024-05-01 10:00:03 [1.5 2] {pear 2} map[n:2]\n","b":null,"c":6}`)
	expectRefusal(t, withExtensions(), "SELECT twice(s) FROM readings", "twice")
	expectRefusal(t, withExtensions(), "SELECT twice(m) FROM readings", "twice")
}

func TestAUsersFunctionRunsOnlyWithTheJob(t *testing.T) {
	var calls atomic.Int64
	options := withExtensions(typed.Function("counted", "", func(n int64) (int64, error) {
		calls.Add(1)
		return n, nil
	}))
	if _, printed, err := run(t, "EXPLAIN SELECT counted(1) + 1", options); err != nil || calls.Load() > 0 || !strings.Contains(printed, "counted(1)") {
		t.Errorf("after %d calls, got %v and the plan\n%s", calls.Load(), err, printed)
	}
	expectPrinted(t, options, "SELECT counted(1) AS a, counted(2) AS b, twice(1) AS c, counted(id) AS e FROM readings WHERE id = 9", `{"a":1,"b":2,"c":2,"e":9}`)
}

func TestAUsersTableFunction(t *testing.T) {
	const lines = "(VALUES (1, 'to be'), (2, ''), (3, CAST(NULL AS STRING))) AS t (id, line)"
	rows := []string{`{"id":1,"word":"to","n":2}`, `{"id":1,"word":"be","n":2}`}
	expectPrinted(t, withExtensions(), "SELECT id, word, n FROM "+lines+", LATERAL TABLE(SPLIT_WORDS(line)) AS w (word, n)", rows...)
	expectPrinted(t, withExtensions(), "CREATE FUNCTION cut AS 'com.example.Split_Words';\n"+
		"SELECT id, text AS word, `length` AS n FROM "+lines+" LEFT JOIN LATERAL TABLE(cut(line)) ON TRUE",
		append(rows, `{"id":2,"word":null,"n":null}`, `{"id":3,"word":null,"n":null}`)...)
	expectPrinted(t, withExtensions(), "SELECT * FROM TABLE(halves(2.5)) AS h (part)", `{"part":2.5}`, `{"part":1.25}`)
	expectRefusal(t, withExtensions(), "SELECT * FROM readings, LATERAL TABLE(halves(n))", "nothing to halve")
}

func TestATableFunctionsRowsAreBuiltAFewCallsAtATime(t *testing.T) {
	page := strings.Repeat("x", 1<<20)
	options := withExtensions(typed.TableFunction("pages", "", func(n int64) ([]string, error) { return slices.Repeat([]string{page}, int(n)), nil }))
	expectPrinted(t, options, "SELECT id FROM readings, UNNEST(pages(CASE WHEN id < 3 THEN 33 ELSE 0 END)) WITH ORDINALITY AS p (page, nth) WHERE nth = 33", `{"id":1}`, `{"id":2}`)
	expectRefusal(t, options, "SELECT 1 AS a FROM TABLE(pages(65))", "64 MiB")
}

func TestAUsersAggregate(t *testing.T) {
	expectPrinted(t, withExtensions(), `SELECT NULL_COUNT(i) AS a, null_count(i) FILTER (WHERE n < 3) AS b, null_count(DISTINCT i) AS c,
  null_count(DISTINCT i) FILTER (WHERE id > 1 AND id < 8) AS e, null_count(NULL) AS g, Weighted(m, 0.5) FILTER (WHERE id < 8) AS h, weighted(1, 6 / (n - 1)) FILTER (WHERE n > 1) AS j`+firstWindow,
		`{"a":"1/5","b":"1/4","c":"1/4","e":"1/3","g":"5/5","h":1.375,"j":15}`)
	expectPrinted(t, withExtensions(), "SELECT null_count(i) OVER (ORDER BY ts ROWS 1 PRECEDING) AS a FROM readings WHERE id IN (2, 5, 8)", `{"a":"1/1"}`, `{"a":"1/2"}`, `{"a":"0/2"}`)
	expectPrinted(t, withExtensions(), `SELECT a FROM readings MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES null_count(A.i) AS a PATTERN (A+ B) DEFINE A AS A.id <> 8, B AS B.id = 8
  ) WHERE a LIKE '1%'`, `{"a":"1/4"}`)
	expectRefusal(t, withExtensions(), "SELECT null_count(i, f)"+firstWindow, "wrong number of arguments")
	expectRefusal(t, withExtensions(), "SELECT null_count(s)"+firstWindow, "cannot take these arguments")
}

func TestAUsersOwnTakesThePlaceOfABuiltIn(t *testing.T) {
	options := withExtensions(typed.Aggregate[*nullCount]("sum", ""), typed.Function("percentile", "", func(n int64) (int64, error) { return 100 * n, nil }))
	expectPrinted(t, options, "SELECT SUM(i) AS a, PERCENTILE(MAX(i)) AS b, AVG(i) AS c"+firstWindow, `{"a":"1/5","b":700,"c":3}`)
	expectRefusal(t, options, "SELECT `$SUM0`(i)"+firstWindow, "needs the built-in aggregate sum")
}
