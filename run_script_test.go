package tidemark_test

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

func ExampleNewScript() {
	job := tidemark.NewScript("doubles", `
		CREATE TABLE numbers (n INT) WITH ('connector' = 'stdin-source', 'format' = 'csv');
		SHOW TABLES;
		SELECT 2 * n AS twice FROM numbers;`)
	status, err := tidemark.Run(context.Background(), job, tidemark.RunOptions{Stdin: strings.NewReader("n\n1\n4\n")})
	fmt.Println(status.Name, status.State, err)
	// Output:
	// table name
	// numbers
	// {"twice":2}
	// {"twice":8}
	// doubles finished <nil>
}

func TestAScriptThatRunsNothingOnlyPrints(t *testing.T) {
	t.Setenv("TABLE_NAME", "chosen")
	var printed bytes.Buffer
	status, err := tidemark.Run(t.Context(), tidemark.NewScript("idle", "CREATE TABLE ${TABLE_NAME} (n INT); SHOW TABLES;"), tidemark.RunOptions{Stdout: &printed})
	if err != nil || status.State != "finished" || status.ID != "" || printed.String() != "table name\nchosen\n" {
		t.Errorf("it printed %q, and ended as %+v, %v", &printed, status, err)
	}
}

func TestAFailingRowIsShownAtItsPlaceInTheScript(t *testing.T) {
	const (
		table = "CREATE TABLE t (k STRING, v STRING, n BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'stdin-source', 'format' = 'csv');\n"
		rows  = "k,v,n,ts\na,1,9000000000000000000,2024-01-01 00:00:01\na,x,9000000000000000000,2024-01-01 00:00:02\n"
		// Each query has this before what fails.
		mark    = "»"
		windows = " FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_start, window_end"
	)
	jobFileWords := regexp.MustCompile(`on_error|operator "|\$env|try\(|a map|CAST\(v, `)
	for _, query := range []string{
		"SELECT 1 + »CAST(v AS INT) FROM t",
		"SELECT UPPER(k), m * 2 FROM (SELECT k, »CAST(v AS INT) AS m FROM t) WHERE k <> ''",
		"SELECT k FROM t WHERE n > 0 AND »CAST(v AS INT) > 0",
		"SELECT i FROM t CROSS JOIN UNNEST(ARRAY[1, »CAST(v AS INT)]) AS u (i)",
		"SELECT a.k FROM t a JOIN t b ON a.k = b.k AND a.n »+ b.n > 0",
		"SELECT MAX(1 + »CAST(v AS INT))" + windows,
		"SELECT »SUM(n)" + windows,
		"SELECT MAX(»CAST(v AS INT)) OVER (ORDER BY ts) FROM t",
		"SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES A.k AS k PATTERN (A) DEFINE A AS »CAST(A.v AS INT) > 0)",
	} {
		for _, parallelism := range []int{1, 2} {
			before, after, _ := strings.Cut(query, mark)
			options := tidemark.RunOptions{JobOptions: tidemark.JobOptions{Parallelism: parallelism}, Stdin: strings.NewReader(rows), Stdout: &bytes.Buffer{}}
			status, _ := tidemark.Run(t.Context(), tidemark.NewScript("q", table+before+after), options)
			place, excerpt := fmt.Sprintf("q.sql:2:%d: ", len(before)+1), "\n  "+strings.Repeat(" ", len(before))+"^"
			if !strings.HasPrefix(status.Message, place) || !strings.HasSuffix(status.Message, excerpt) || jobFileWords.MatchString(status.Message) {
				t.Errorf("%s\nfailed with: %s", query, status.Message)
			} else if parallelism == 1 {
				t.Log(status.Message)
			}
		}
	}
}
