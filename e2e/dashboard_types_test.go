package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const typesJob = `name: types
operators:
  - id: in
    type: file-source
    paths: [rows.jsonl]
    schema:
      ts: timestamp(unix_s)
      price: decimal(38,10)
      big: int
      day: date
      raw: bytes
      sums: map<string,list<decimal(30,2)>>
      item: struct<id:int,note:string>
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: stats, type: window, input: timed, key: [day, raw, item], tumbling: 10s, aggregate: {total: sum(price)}}
  - {id: rows, type: discard-sink, input: timed}
  - {id: totals, type: discard-sink, input: stats}
`

func TestTheDashboardAndTheTraceShowEveryType(t *testing.T) {
	t.Parallel()
	const (
		price = "-1234567890123456789012345678.0123456780"
		big   = "9223372036854775807"
		sums  = `{"a,\"}:":[1234567890123456789012345678.90,null],"b":[]}`
		item  = `{"id":9007199254740993,"note":"` + markup + `"}`
	)
	raw := base64.StdEncoding.EncodeToString([]byte("\xff\x00<b>"))
	w := newWorkspace(t)
	w.write("job.yaml", typesJob)
	var rows strings.Builder
	for _, second := range []int{1, 30, 2} {
		fmt.Fprintf(&rows, `{"ts":%d,"price":%s,"big":%s,"day":"2026-02-28","raw":%q,"sums":%s,"item":%s}`+"\n", second, price, big, raw, sums, item)
	}
	w.write("rows.jsonl", rows.String())

	p := w.start("run", "job.yaml", "--ui", "--trace")
	origin, link := p.await(&p.stderr, `dashboard: (http://127.0.0.1:\d+)/`), p.await(&p.stderr, `stays at (\S+) until`)
	contains(t, p.stderr.String(), fmt.Sprintf(`day="2026-02-28" raw=%q item=%s`, raw, item), "total="+price)

	b := openBrowser(t, origin)
	b.do(chromedp.Navigate(link + "/in"))
	cells := func(values ...string) string { return regexp.QuoteMeta("\n" + strings.Join(values, "\n")) }
	row := cells(price, big, "2026-02-28", raw, sums, item)
	b.see(`[aria-label="Results of rows"] td`, row)
	b.see(`[aria-label="Late rows of stats"] td`, "00:00:02Z"+row)
	b.see(`[aria-label="Results of totals"] td`, cells("2026-02-28", raw, item)+".*"+cells(price))
	b.see(`[aria-label="Columns of in"] td`, cells("price", "decimal(38,10)", "big", "int", "day", "date", "raw", "bytes")+`\nsums\nmap<string, ?list<decimal\(30,2\)>>\nitem\nstruct<id`)
	b.expect("0", `[...document.querySelectorAll("td.number .clip")].filter((cell) => cell.scrollWidth > cell.clientWidth).length`)
	b.expect("0", `document.querySelectorAll("main img").length`)
	b.noRequestFailed()
	p.signal(os.Interrupt)
	p.wait(0)
}
