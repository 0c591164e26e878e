package sql_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql"
	"github.com/tidemark/tidemark/jobs/sql/physical"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
)

var (
	update   = flag.Bool("update", false, "write the golden files anew")
	registry = builtin.Registry()
	tables   = read("testdata/tables.sql")
	heading  = regexp.MustCompile(`(?m)^-- .*\n`)
)

func read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func compile(script string, env map[string]string) (sql.Plan, error) {
	file, err := document.Open("job.sql", []byte(script))
	if err != nil {
		return sql.Plan{}, err
	}
	return sql.Compile(file, env, &operator.Planner{Dir: "/jobs", Extensions: registry})
}

// validate also holds the plan to all that a job file must meet.
func validate(script string) error {
	_, err := jobs.Compile(jobs.Definition{Text: []byte(script), File: "job.sql", Dir: "/jobs"}, registry)
	return err
}

func casesOf(name string) (headings, scripts []string) {
	text := read("testdata/" + name + ".sql")
	return heading.FindAllString(text, -1), heading.Split(text, -1)[1:]
}

func golden(t *testing.T, name string, answer func(script string) string) {
	var got strings.Builder
	headings, scripts := casesOf(name)
	for i, script := range scripts {
		fmt.Fprintf(&got, "%s%s\n", headings[i], answer(tables+script))
	}
	path := "testdata/" + name + ".txt"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got.String() != read(path) {
		t.Errorf("%s differs; if this is right, run with -update:\n%s", path, got.String())
	}
}

func TestPlans(t *testing.T) {
	golden(t, "plans", func(script string) string {
		plan, _ := compile(script, nil)
		if err := validate(script); err != nil {
			t.Error(err)
		}
		return physical.Explain(plan.Operators)
	})
}

func TestFaults(t *testing.T) {
	golden(t, "faults", func(script string) string {
		_, err := compile(script, nil)
		return fmt.Sprintln(err)
	})
}

func TestAVariableStaysOneValue(t *testing.T) {
	const script = "SELECT '${TEXT}' AS `${NAME}`, ${N} + ${MISSING:-2} AS n, '$${LITERAL}' AS kept FROM ord${REST} -- ${UNUSED}"
	plan, err := compile(tables+script, map[string]string{"TEXT": "'; DROP TABLE orders; --", "NAME": "a` FROM b", "N": "-40", "REST": "ers"})
	want := "selects '''; DROP TABLE orders; --' AS `a` FROM b`, -38 AS n, '${LITERAL}' AS kept"
	if got := physical.Explain(plan.Operators); err != nil || !strings.Contains(got, want) {
		t.Errorf("got %v and\n%s", err, got)
	}
	if _, err := compile("SELECT ${N}", map[string]string{"N": "1 FROM orders"}); err == nil || !strings.Contains(err.Error(), "one number or one word") {
		t.Errorf("a variable added to the query: %v", err)
	}
}

func TestShowAndDescribe(t *testing.T) {
	plan, err := compile(tables+`CREATE VIEW big AS SELECT id FROM orders WHERE qty > 9;
SHOW TABLES NOT LIKE '%s'; SHOW VIEWS; DESCRIBE payments; SHOW CREATE VIEW big; EXPLAIN CREATE TABLE t WITH ('connector' = 'blackhole') AS TABLE big; SHOW TABLES LIKE 't'`, nil)
	want := `table name
big

view name
big

name    type                        null  key  extras                      watermark
id      BIGINT                      TRUE
amount  DECIMAL(10, 2)              TRUE
ms      BIGINT                      TRUE
ts      TIMESTAMP_LTZ(3) *ROWTIME*  TRUE       AS TO_TIMESTAMP_LTZ(ms, 3)  ts

CREATE VIEW big AS SELECT id FROM orders WHERE qty > 9;

orders: file-source
`
	if err != nil || plan.Job != nil || !strings.HasPrefix(plan.Printed, want) || !strings.HasSuffix(plan.Printed, "  writes id\n\ntable name\n") {
		t.Errorf("got %v and\n%s", err, plan.Printed)
	}
}
