package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// editedTables has a table, echo, whose rows show how far the checkpoints have got.
var editedTables = `SET 'execution.checkpointing.interval' = '50 ms';
CREATE TABLE orders (k STRING, v INT, w INT, ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
WITH ('connector' = 'stdin-source', 'format' = 'csv', 'schema.ts' = 'timestamp(unix_s)');
` + inFolder("echo", "k STRING") + "INSERT INTO echo SELECT k FROM orders;\n"

func inFolder(table, columns string) string {
	return fmt.Sprintf("CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'path' = 'out/%[1]s', 'format' = 'csv');\n", table, columns)
}

func windowed(items, where string) string {
	return fmt.Sprintf("INSERT INTO x SELECT k, %s\nFROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND))\nWHERE %s GROUP BY k, window_start, window_end;\n", items, where)
}

// Each row has a bit of its own in v, so a sum shows which rows are in it. All are in one window.
const ordersBefore, ordersAfter = "k,v,w,ts\na,1,10,1\na,2,20,2\nb,4,30,3", "k,v,w,ts\na,8,40,4\nb,16,50,5\nc,32,60,6"

func TestAnEditedScriptKeepsItsState(t *testing.T) {
	x, y, wide := inFolder("x", "k STRING, n INT"), inFolder("y", "k STRING, n INT"), inFolder("x", "k STRING, n INT, m INT")
	all, most := windowed("SUM(v)", "v > 0"), windowed("SUM(v)", "v <> 2 AND v <> 8")
	toY := strings.NewReplacer("INTO x", "INTO y").Replace
	const sums, later = "a,11 b,20 c,32", "b,16 c,32"
	paired := "INSERT INTO x SELECT a.k, %s FROM orders a JOIN orders b ON a.k = b.k AND a.v < b.v AND a.ts BETWEEN b.ts - INTERVAL '1' HOUR AND b.ts;\n"
	for name, edit := range map[string]struct {
		before, after string
		// refusal has the parts of one, and discard is then what it says to.
		refusal       []string
		discard, x, y string
		// further edits are tried only with more than the usual -seeds.
		further bool
	}{
		"a changed filter":                {before: x + all, after: x + most, x: "a,3 b,20 c,32"},
		"a first filter":                  {further: true, before: x + windowed("SUM(v)", "TRUE"), after: x + most, x: "a,3 b,20 c,32"},
		"a statement before":              {further: true, before: x + all, after: x + y + toY(most) + all, x: sums, y: later},
		"a statement after":               {before: x + all, after: x + y + all + toY(most), x: sums, y: later},
		"a statement before, that shares": {before: x + all, after: x + y + toY(all) + all, x: sums, y: sums},
		"one before, for the same table":  {before: x + all, after: x + most + all, x: sums + " " + later},
		"the first of two that shared":    {further: true, before: x + y + all + toY(all), after: x + y + most + toY(all), x: "a,3 b,20 c,32", y: sums},
		"the second of two that shared":   {before: x + y + all + toY(all), after: x + y + all + toY(most), x: sums, y: "a,3 b,20 c,32"},
		"two that change places":          {further: true, before: x + all + most, after: x + most + all, x: sums + " a,1 b,20 c,32"},
		"a renamed alias":                 {before: x + windowed("SUM(v) AS total", "v > 0"), after: x + windowed("SUM(v) AS amount", "v > 0"), x: sums},
		"a new aggregate of a new column": {before: x + all, after: wide + windowed("SUM(v), MAX(w)", "v > 0"), x: "a,11, b,20, c,32,60"},
		"a new count":                     {further: true, before: x + all, after: wide + windowed("SUM(v), CAST(COUNT(*) AS INT)", "v > 0"), x: "a,11, b,20, c,32,1"},
		"a new column of held rows": {
			further: true, before: x + fmt.Sprintf(paired, "a.v + b.v"), after: wide + fmt.Sprintf(paired, "a.v + b.v, a.w"), x: "a,3 a,9, a,10, b,20,",
		},
		"a removed statement": {
			before: x + y + all + toY(most), after: x + all, x: sums,
			refusal: []string{"parts of the script that are gone", "y-orders-window: groups by k"}, discard: "y-orders-window",
		},
		"the first of two for one table, removed": {
			further: true, before: x + most + all, after: x + all, x: sums,
			refusal: []string{"parts of the script that are gone"}, discard: "x-orders-window.old",
		},
		"another time zone": {
			before: x + all, after: "SET 'table.local-time-zone' = 'Asia/Tokyo';" + x + all, x: "a,8 " + later,
			refusal: []string{"the clock was not set and is now that of Asia/Tokyo"}, discard: "x-orders-window",
		},
		"a longer window": {
			before: x + all, after: x + strings.Replace(all, "'10'", "'20'", 1), x: "a,8 " + later,
			refusal: []string{"job.sql:8:12: the state that was saved for this does not fit", "tumbling 20s", "\n  FROM TABLE(TUMBLE("}, discard: "x-orders-window",
		},
	} {
		if edit.further && *faultSeeds <= 2 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			w.write("job.sql", editedTables+edit.before)
			w.feed(ordersBefore, "out/echo", 3, "job.sql", "--state", "state").kill()
			w.write("job.sql", editedTables+edit.after)
			args := []string{"job.sql", "--state", "state", "--parallelism", "3"}
			if edit.refusal != nil {
				refused := w.run(2, append([]string{"run"}, args...)...)
				ids := refused.await(&refused.stderr, `--discard-state (\S+)`)
				contains(t, refused.stderr.String(), edit.refusal...)
				contains(t, ids, edit.discard)
				args = append(args, "--discard-state", ids)
			}
			if !strings.Contains(edit.before+edit.after, toY(all)) && *faultSeeds <= 2 {
				w.finish(ordersAfter, args...)
			} else {
				// State that has changed its id, or been copied, must be whole in the edited script's own checkpoint too.
				w.feed(ordersAfter, "out/echo", 6, args...).kill()
				w.finish("k,v,w,ts", "job.sql", "--state", "state", "--parallelism", "2")
			}
			for table, want := range map[string]string{"x": edit.x, "y": edit.y} {
				sameRows(t, table, strings.Fields(strings.Join(w.published("out/"+table), "")), strings.Fields(want))
			}
		})
	}
}
