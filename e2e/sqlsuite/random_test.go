package sqlsuite

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tidemark/tidemark"
)

var seeds = flag.Uint64("seeds", 12, "how many random scripts to try")

// answers runs some queries as one job, and returns the rows of each.
func answers(t *testing.T, parallelism int, views string, queries ...string) (rows [][]string) {
	t.Helper()
	script := views
	for i, query := range queries {
		script += fmt.Sprintf("CREATE TABLE answer%d WITH ('connector' = 'filesystem', 'path' = 'out%[1]d', 'format' = 'json') AS %s;\n", i, query)
	}
	folder, _, err := run(t, script, tidemark.RunOptions{JobOptions: tidemark.JobOptions{Parallelism: parallelism}})
	if err != nil {
		t.Fatal(err)
	}
	for i := range queries {
		rows = append(rows, rowsIn(filepath.Join(folder, fmt.Sprint("out", i), "[^._]*")))
	}
	return rows
}

// selectedFrom works out what partOf should give.
func selectedFrom(rows []string, column string, filtered bool) (selected []string) {
	for _, text := range rows {
		var row map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &row); err != nil {
			panic(err)
		}
		if n, err := strconv.ParseFloat(string(row["n"]), 64); !filtered || err == nil && int64(n)%2 == 0 {
			selected = append(selected, fmt.Sprintf(`{"%s":%s}`, column, row[column]))
		}
	}
	slices.Sort(selected)
	return selected
}

func partOf(query, column string, filtered bool) string {
	part := fmt.Sprintf("SELECT %s FROM (%s)", column, query)
	if filtered {
		part += " WHERE n % 2 = 0"
	}
	return part
}

func TestRowsDoNotDependOnWhatElseIsAsked(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newGenerator(seed)
			query := g.query()
			t.Logf("the query is\n%s%s;", g.views, query)
			whole := answers(t, 1, g.views, query)[0]
			column, filtered := g.oneOf("k", "n", "ts"), g.IntN(2) == 0
			other := g.query()
			beside := answers(t, 3, g.views, other, partOf(query, column, !filtered), query, partOf(other, column, filtered))
			for label, pair := range map[string][2][]string{
				"a part of it alone":       {answers(t, 1, g.views, partOf(query, column, filtered))[0], selectedFrom(whole, column, filtered)},
				"a part of it with others": {beside[1], selectedFrom(whole, column, !filtered)},
				"all of it with others":    {beside[2], whole},
				"a part of another":        {beside[3], selectedFrom(beside[0], column, filtered)},
			} {
				if got, want := pair[0], pair[1]; !slices.Equal(got, want) {
					t.Errorf("%s lacks %d rows and has %d too many, with these views:\n%s", label, len(without(want, got)), len(without(got, want)), g.views)
				}
			}
		})
	}
}
