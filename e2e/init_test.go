package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// rowsCounted runs a drafted job, and adds up its windows' counts.
func (w *workspace) rowsCounted(job string) (total int) {
	for line := range strings.Lines(w.run(0, "run", job).stdout.String()) {
		var result struct{ Count int }
		must(w.t, json.Unmarshal([]byte(line), &result))
		total += result.Count
	}
	return total
}

func TestInitThenRunCountsEveryRow(t *testing.T) {
	t.Parallel()
	const rows = 200
	table, objects, log := "Device: ID;Day;Time;${Temp} #1\n", "", ""
	for i := range rows {
		minute := i * 7 % 60
		table += fmt.Sprintf("00%d;17.01.2026;09:%02d;%d,5\n", i%3, minute, i)
		objects += fmt.Sprintf(`{"meta":{"device":"d%d"},"ts":%d,"v":%d}`+"\n", i%3, 1700000000000+minute*60000, int64(i)<<55)
		log += fmt.Sprintf(`192.0.2.%d - - [17/Jan/2026:09:%02d:00 +0000] "GET / HTTP/1.1" 200 %d "-" "curl"`+"\n", i%3, minute, i)
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(log + "cut off\n"))
	must(t, err)
	must(t, zipper.Close())

	w := newWorkspace(t)
	for i, file := range [][2]string{
		{"in/it's [a] ${FILE}: #1.csv", table}, {"events.jsonl.zst", string(zstd.EncodeTo(nil, []byte(objects)))}, {"access.log.1.gz", zipped.String()},
	} {
		job := fmt.Sprintf("jobs/%d.yaml", i)
		w.write(file[0], file[1])
		contains(t, w.run(0, "init", file[0], "-o", job).stderr.String(), "tidemark run "+job)
		if got := w.rowsCounted(job); got != rows {
			t.Errorf("counted %d rows with:\n%s", got, w.read(job))
		}
	}
}

func TestInitAsksWhatItCannotTellAndNeverOverwrites(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("sales.csv", "day,amount\n03/04/2026,5\n")
	first := w.run(0, "init", "sales.csv")
	contains(t, first.stderr.String(), "Wrote sales.yaml", "03/04/2026", "date_order")
	contains(t, first.stdout.String(), w.read("sales.yaml"))
	contains(t, w.run(1, "run", "sales.yaml").stderr.String(), "sales.csv:2", "date_order: dmy")

	w.write("sales.yaml", strings.Replace(w.read("sales.yaml"), "# date_order: dmy", "date_order: dmy", 1))
	contains(t, w.run(2, "init", "sales.csv").stderr.String(), "never overwrites", "-o")
	contains(t, w.run(2, "init", "sales.csv", "-o", "sales.csv").stderr.String(), "never overwrites")
	contains(t, w.run(0, "run", "sales.yaml").stdout.String(), `"window_start":"2026-04-03T00:00:00Z"`)
	contains(t, w.run(0, "init", "sales.csv", "-o", "-").stdout.String(), "paths: [sales.csv]")
	contains(t, w.run(2, "init", "missing.csv").stderr.String(), "missing.csv does not exist")
	if jobs := w.glob("*.yaml"); len(jobs) != 1 {
		t.Errorf("wrote %v", jobs)
	}
}

func TestInitDraftsAScriptThatRuns(t *testing.T) {
	t.Parallel()
	w := withOrders(t)
	contains(t, w.run(0, "init", "--sql", "orders.csv").stderr.String(), "tidemark run orders.sql")
	w.run(0, "init", "orders.csv", "-o", "jobs/named.sql")
	for _, script := range []string{"orders.sql", "jobs/named.sql"} {
		if contains(t, w.read(script), "CREATE TABLE orders"); w.rowsCounted(script) != 3 {
			t.Errorf("%s does not count every row", script)
		}
	}
	contains(t, w.run(2, "init", "--sql", "orders.csv", "-o", "job.yaml").stderr.String(), "ends in .sql")
}

func TestInitSaysToQuoteAPattern(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("in/a.csv", "n\n1\n")
	w.write("in/b.csv", "n\n2\n")
	contains(t, w.run(2, "init", "in/a.csv", "in/b.csv").stderr.String(), "quote", "tidemark init 'in/*.csv'")
}
