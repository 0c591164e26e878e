package sql_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// repeated writes a text for each number from 1, with that in place of # and the one before in place of @.
func repeated(count int, text, between string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", strconv.Itoa(i+1), "@", strconv.Itoa(i)).Replace(text)
	}
	return strings.Join(parts, between)
}

func views(count int, query string) string {
	return "CREATE VIEW v0 AS SELECT id, ts FROM orders;\n" + repeated(count, "CREATE VIEW v# AS "+query+";\n", "") + fmt.Sprintf("SELECT * FROM v%d", count)
}

func TestLargeScriptsThatPeopleWriteAreTaken(t *testing.T) {
	for name, script := range map[string]string{
		"a long IN list":      "SELECT id FROM orders WHERE id IN (" + repeated(20_000, "#", ", ") + ")",
		"of another type":     "SELECT id FROM orders WHERE price IN (" + repeated(2000, "#.5", ", ") + ")",
		"a long run of OR":    "SELECT id FROM orders WHERE " + repeated(2000, "id = #", " OR "),
		"a long CASE":         "SELECT CASE id " + repeated(500, "WHEN # THEN 'n#'", " ") + " END FROM orders",
		"many values":         "SELECT * FROM (VALUES " + repeated(5000, "(#, 'n#')", ", ") + ")",
		"many columns":        "SELECT " + repeated(1000, "id + # AS c#", ", ") + " FROM orders",
		"a long union":        repeated(200, "SELECT id FROM orders WHERE qty = #", " UNION ALL "),
		"a chain of views":    views(300, "SELECT id + 1 AS id FROM v@ WHERE id > #"),
		"values that double":  views(100, "SELECT id + id AS id FROM v@"),
		"subjects that nest":  "SELECT " + strings.Repeat("CASE ", 60) + "id" + strings.Repeat(" WHEN 1 THEN 2 WHEN 2 THEN 3 END", 60) + " FROM orders",
		"a CUBE of 8 columns": "SELECT COUNT(*) FROM orders GROUP BY TUMBLE(ts, INTERVAL '1' HOUR), CUBE (" + repeated(8, "id / #", ", ") + ")",
	} {
		t.Run(name, func(t *testing.T) {
			if err := validate(tables + script); err != nil {
				t.Errorf("%.500s", err)
			}
		})
	}
}

func TestScriptsPastALimitAreRefused(t *testing.T) {
	for name, c := range map[string]struct{ script, cause string }{
		"size":               {"SELECT '" + strings.Repeat("x", 1<<20) + "'", "larger than 1 MiB"},
		"brackets":           {"SELECT " + strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000), "nests over 1000 deep"},
		"subqueries":         {strings.Repeat("SELECT * FROM (", 5000) + "SELECT 1" + strings.Repeat(")", 5000), "nests over 1000 deep"},
		"a run of sums":      {"SELECT 1" + strings.Repeat("+1", 100_000), "nests over 1000 deep"},
		"a CASE":             {"SELECT CASE " + repeated(3000, "WHEN id = # THEN 1", " ") + " END FROM orders", "nests over 4000 deep"},
		"a type":             {"SELECT CAST(NULL AS INT" + strings.Repeat(" ARRAY", 100) + ")", "nests over 64 deep"},
		"rows that double":   {views(60, "SELECT * FROM v@ UNION ALL SELECT * FROM v@"), "over 50000 parts"},
		"joins that double":  {views(60, "SELECT a.id FROM v@ a JOIN v@ b ON a.id = b.id"), "over 50000 parts"},
		"columns that grow":  {views(60, "SELECT *, * FROM v@"), "over 4096 columns"},
		"types that double":  {views(60, "SELECT ROW(id, id) AS id FROM v@"), "over 4096 parts"},
		"a CUBE":             {"SELECT COUNT(*) FROM orders GROUP BY CUBE (" + repeated(40, "id / #", ", ") + ")", "over 4096 grouping sets"},
		"wide views in rows": {"CREATE VIEW w AS SELECT " + repeated(4000, "id AS c#", ", ") + " FROM orders;" + strings.Repeat("TABLE w;", 260), "over 1000000 columns"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := validate(tables + c.script); err == nil || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %.500v", err)
			}
		})
	}
}
