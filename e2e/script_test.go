package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const ordersInFile = `CREATE TABLE orders (k STRING, v STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
WITH ('connector' = 'file-source', 'paths' = 'orders.csv');
`

const countOrders = `SELECT k, COUNT(*) AS n
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND)) GROUP BY k, window_start, window_end;
`

func withOrders(t *testing.T) *workspace {
	w := newWorkspace(t)
	w.write("orders.csv", "k,v,ts\na,1,2024-01-01 00:00:01\nb,x,2024-01-01 00:00:20\na,3,2024-01-01 00:00:02\n")
	return w
}

func TestAScriptsAnswersArePrintedOnceAndFirst(t *testing.T) {
	t.Parallel()
	const answers, rows = "table name\norders\n", `{"k":"a","n":1}` + "\n" + `{"k":"b","n":1}` + "\n"
	c := startCluster(withOrders(t), 1)
	c.write("both.sql", ordersInFile+countOrders+"SHOW TABLES;")
	c.write("only.sql", ordersInFile+"SHOW TABLES;")
	c.write("idle.sql", ordersInFile)
	for command, want := range map[string]string{
		"run both.sql --nodes 2": answers + rows, "submit both.sql --wait": answers + rows, "validate both.sql": answers + "both.sql is valid: 5 operators\n",
		"run only.sql": answers, "submit only.sql": answers, "submit only.sql --wait": answers, "validate only.sql": answers,
	} {
		if got := c.run(0, strings.Fields(command)...).stdout.String(); got != want {
			t.Errorf("%s printed %q, want %q", command, got, want)
		}
	}
	for _, command := range []string{"run", "submit", "validate"} {
		contains(t, c.run(2, command, "idle.sql").stderr.String(), "idle.sql: the script runs nothing and prints nothing")
	}
	contains(t, c.run(2, "graph", "only.sql").stderr.String(), "only.sql: the script runs nothing;")
	if chart := c.run(0, "graph", "both.sql").stdout.String(); !strings.HasPrefix(chart, "flowchart") {
		t.Errorf("the chart is %s", chart)
	}
	if printed := c.coordinator.stdout.String() + c.workers[0].stdout.String(); printed != "" {
		t.Errorf("the nodes printed %q", printed)
	}

	// The API tells SQL by its text.
	contains(t, c.validate(fmt.Sprintf(`{"text": %q, "dir": %q}`, "-- operators: []\n"+c.read("both.sql"), c.dir)), `"faults":""`, `"answers":"tablename\norders\n"`)
	contains(t, c.validate(`{"text": "select nothing"}`), "job.sql:1:8:")
}

func TestAScriptsUserIsAdvisedInSQL(t *testing.T) {
	t.Parallel()
	w := withOrders(t)
	w.write("job.sql", ordersInFile+countOrders)
	contains(t, w.run(0, "run", "job.sql").stderr.String(), "read from orders$late; 9.001s more in the INTERVAL of their table's WATERMARK")
	contains(t, w.run(0, "profile", "job.sql").stdout.String(), "Watermark of orders", "loses nothing  - INTERVAL '10.001' SECOND")
	w.write("job.sql", ordersInFile+"SELECT a.v FROM orders a JOIN orders b ON a.k = b.k;")
	contains(t, w.run(0, "validate", "job.sql").stdout.String(), "select-orders-join keeps all rows of both sides, for ever\n")

	w.write("live.sql", strings.Replace(ordersInFile, "'orders.csv'", "'*.csv', 'follow' = 'true'", 1)+countOrders)
	w.write("quiet.csv", "k,v,ts\na,1,2024-01-01 00:00:01\n")
	c := startCluster(w, 1)
	id := c.submit("live.sql")
	eventually(t, "advice on the quiet file", func() bool {
		return strings.Contains(c.run(0, "explain", id).stdout.String(), "SET 'table.exec.source.idle-timeout' for orders.")
	})
}

func TestTheDashboardRunsAScript(t *testing.T) {
	t.Parallel()
	c := startCluster(withOrders(t), 1)
	b := openBrowser(t, "http://"+c.address)
	b.do(chromedp.Navigate("http://" + c.address + "/#/submit"))
	b.paste("#job-file", ordersInFile+"DESCRIBE orders;")
	b.click("#submit")
	b.see(".verdict", `runs nothing.*\*ROWTIME\*`)
	b.paste("#job-file", ordersInFile+"SELECT 1 + CAST(v AS INT) FROM orders;")
	b.click("#submit")
	b.see(".explanation", `failed.*job.sql:3:12: .*SELECT 1 \+ CAST`)
	b.click(`.operator[href$="/select-map"]`)
	b.see(".does", `selects .*CAST\(v AS INT\)`)
	b.noRequestFailed()
}
