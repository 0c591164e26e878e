package sqlsuite

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark"
)

var (
	caseStart    = regexp.MustCompile(`(?m)^-- ([a-z0-9-]+)\n`)
	statementEnd = regexp.MustCompile(`;[ \t]*(\n|$)`)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func statementsOf(text string) []string {
	return slices.DeleteFunc(statementEnd.Split(text, -1), func(s string) bool { return strings.TrimSpace(s) == "" })
}

// withTables puts before some statements the tables that they name.
func withTables(statements string) string {
	var script strings.Builder
	for _, table := range statementsOf(string(must(os.ReadFile("testdata/tables.sql")))) {
		if regexp.MustCompile(`\b` + strings.Fields(table)[2] + `\b`).MatchString(statements) {
			script.WriteString(table + ";\n")
		}
	}
	return script.String() + statements
}

// run runs a script in a new folder that has the data, and returns the folder and what was printed.
func run(t *testing.T, script string, options tidemark.RunOptions) (folder, printed string, err error) {
	t.Helper()
	folder = t.TempDir()
	if err := os.Symlink(must(filepath.Abs("testdata/data")), filepath.Join(folder, "data")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "job.sql"), []byte(withTables(script)), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout strings.Builder
	options.Stdout = &stdout
	_, err = tidemark.Run(t.Context(), must(tidemark.ReadJob(filepath.Join(folder, "job.sql"))), options)
	return folder, stdout.String(), err
}

// rowsIn returns the JSON lines of some files, in order and in one spelling.
func rowsIn(pattern string) (rows []string) {
	for _, file := range must(filepath.Glob(pattern)) {
		decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(file))))
		for decoder.UseNumber(); decoder.More(); {
			var row any
			if err := decoder.Decode(&row); err != nil {
				panic(err)
			}
			rows = append(rows, string(must(json.Marshal(byValue(row)))))
		}
	}
	slices.Sort(rows)
	return rows
}

// byValue spells numbers alike. Those that can only be floats keep 11 digits, since Flink's sums depend on their order.
func byValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, part := range v {
			v[key] = byValue(part)
		}
	case []any:
		for i, part := range v {
			v[i] = byValue(part)
		}
	case json.Number:
		number, _, _ := big.ParseFloat(v.String(), 10, 256, big.ToNearestEven)
		mantissa, _, _ := strings.Cut(strings.ToLower(v.String()), "e")
		if digits := len(strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "-0")); digits > 14 && digits < 18 && strings.Contains(mantissa, ".") {
			number, _, _ = big.ParseFloat(number.Text('e', 10), 10, 256, big.ToNearestEven)
		}
		return json.Number(number.Text('g', 50))
	}
	return value
}

func without(rows, others []string) (rest []string) {
	counts := map[string]int{}
	for _, row := range others {
		counts[row]++
	}
	for _, row := range rows {
		if counts[row]--; counts[row] < 0 {
			rest = append(rest, row)
		}
	}
	return rest
}

func TestQueriesGiveFlinksRows(t *testing.T) {
	for _, file := range must(filepath.Glob("testdata/queries/*.sql")) {
		text := string(must(os.ReadFile(file)))
		bodies := caseStart.Split(text, -1)[1:]
		for i, start := range caseStart.FindAllStringSubmatch(text, -1) {
			t.Run(start[1], func(t *testing.T) {
				t.Parallel()
				compare(t, start[1], statementsOf(bodies[i]))
			})
		}
	}
}

func compare(t *testing.T, name string, statements []string) {
	last := len(statements) - 1
	statements[last] = fmt.Sprintf("CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'json') AS\n%s", statements[last])
	parallelism := 1 + 2*int(crc32.ChecksumIEEE([]byte(name))%2)
	folder, _, err := run(t, strings.Join(statements, ";\n"), tidemark.RunOptions{JobOptions: tidemark.JobOptions{Parallelism: parallelism}})
	if err != nil {
		t.Fatal(err)
	}
	got, want := rowsIn(filepath.Join(folder, "out", "[^._]*")), rowsIn(filepath.Join("testdata/expected", name+".*jsonl"))
	if len(want) == 0 {
		t.Fatal("the case has no expected rows")
	}
	for label, rows := range map[string][]string{"missing": without(want, got), "unexpected": without(got, want)} {
		if rows != nil {
			t.Errorf("at parallelism %d, %d of %d rows are %s, such as\n%s", parallelism, len(rows), len(want), label, strings.Join(rows[:min(len(rows), 2)], "\n"))
		}
	}
}
