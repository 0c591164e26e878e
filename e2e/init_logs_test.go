package e2e

import (
	"strings"
	"testing"
)

func TestInitKeepsTheLinesOfAStackTrace(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("app.log", "node-7 INFO 260301 100000 started, at last\nnode-7 ERROR 260301 100005 failed\njava.lang.Error: no\n\tat Main.main(Main.java:5)\n")
	contains(t, w.run(0, "init", "app.log").stderr.String(), "stack trace", "2 rows")
	run := w.run(0, "run", "app.yaml")
	contains(t, run.stdout.String(), `"window_start":"2026-03-01T10:00:00Z"`, `"window_start":"2026-03-01T10:00:05Z"`)
	contains(t, run.stderr.String(), "2 read, 0 late, 0 skipped")
	w.write("app.yaml", strings.Replace(w.read("app.yaml"), "stdout-sink, input: stats}", "discard-sink, input: stats}\n  - {id: seen, type: stdout-sink, input: rows}", 1))
	contains(t, w.run(0, "run", "app.yaml").stdout.String(), `"message":"failed\njava.lang.Error: no\n\tat Main.main(Main.java:5)"`)
}

func TestInitAndProfileTakeDecimalsDatesAndLists(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("orders.json", `{"ts":"2026-03-01T10:00:00Z","price":0.10,"due":"2026-04-01","items":[{"sku":"a"}]}
{"ts":"2026-03-01T10:00:00Z","price":0.20,"due":"2026-04-02","items":[]}
`)
	w.run(0, "init", "orders.json")
	contains(t, w.read("orders.yaml"), `price: "decimal(18,2)"`, "due: date", `items: "list<struct<sku: string>>"`)
	contains(t, w.run(0, "run", "orders.yaml").stdout.String(), `"avg_price":0.15`, `"max_price":0.20`)
	w.write("orders.yaml", strings.Replace(w.read("orders.yaml"), "    tumbling:", "    key: [price, due, items]\n    tumbling:", 1))
	contains(t, w.run(0, "profile", "orders.yaml").stdout.String(), "2 rows")
}
