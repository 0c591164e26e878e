package starter

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/runtime/graph"
)

// sqlTable is one way for a script to read a draft's input.
type sqlTable struct {
	columns []item
	options []item
	// reads has the expression for each field.
	reads map[*field]string
	// times has one for each of the draft's timings.
	times []sqlTime
}

// sqlTime is an expression for the event time. It is empty for the wall clock.
type sqlTime struct {
	text                string
	isColumn, isInstant bool
}

// item is a line of a list. One that is off waits for the user to remove the comment's mark.
type item struct {
	text, comment, above string
	off                  bool
}

func optionItem(key, value string) item { return item{text: sqlText(key) + " = " + sqlText(value)} }

func columnItem(name, typeName, comment string) item {
	return item{text: sqlName(name) + " " + withoutVariables(typeName), comment: comment}
}

// sqlTypeOf gives timestamps the milliseconds that a WATERMARK takes.
func sqlTypeOf(t batch.Type) string {
	if t == batch.Timestamp {
		return "TIMESTAMP(3)"
	}
	return sqltype.OfColumn(t, sqltype.Timestamp).Name()
}

var unansweredTime = regexp.MustCompile(`(?m)^  -- (, \w+ AS )`)

// script uses Flink's own connector if that is shown to read the input as the job file would.
func (in *input) script(d *draft) (*Job, error) {
	plan, err := in.plan(d.source, d.columns())
	if err != nil {
		return nil, err
	}
	schema := plan.Outputs[0].Schema
	if t := d.flinkTable(schema); t != nil {
		job := d.writeScript(t)
		if _, err := in.compileScript(job.Text); err == nil && in.readsAlike(d, t) {
			return job, nil
		}
	}
	t, err := d.ownTable(schema)
	if err != nil {
		return in.unlessInvalid(nil, err)
	}
	job := d.writeScript(t)
	answered := job.Text
	if at := unansweredTime.FindStringSubmatchIndex(answered); at != nil {
		answered = answered[:at[0]] + answered[at[2]:]
	}
	_, err = in.compileScript(answered)
	return in.unlessInvalid(job, err)
}

func (in *input) compileScript(text string) (*graph.Graph, error) {
	return jobs.Compile(jobs.Definition{Text: []byte(text), File: "job.sql", Dir: in.Dir}, in.Registry)
}

// tableName is that of the input's table, with some ending.
func (d *draft) tableName(ending string) string {
	return sqlName(strings.ReplaceAll(JobName(d.path), "-", "_") + ending)
}

func (d *draft) writeScript(t *sqlTable) *Job {
	p := &page{isScript: true}
	job, timed := d.begin(p), d.timeColumns(t)
	p.line("")
	p.table(d.tableName(""), append(t.columns[:len(t.columns):len(t.columns)], timed.items...), t.options)
	d.writeQuery(p, t, timed)
	if d.spread.bad.count > 0 || timed.known != "" {
		p.line("")
		p.comment(0, "A folder holds the rows of one run. To run the script again, add --overwrite.")
	}
	keep := func(kind, query string) {
		p.line("CREATE TABLE %s WITH ('connector' = 'filesystem', 'path' = %s, 'format' = 'json') AS\n%s;", d.tableName("_"+kind), sqlText(d.folder(kind)), query)
	}
	if d.spread.bad.count > 0 {
		keep(badRows, "SELECT * FROM "+d.tableName("$errors"))
	}
	if timed.known != "" {
		keep(untimedRows, fmt.Sprintf("SELECT * FROM %s WHERE %s IS NULL", d.tableName(""), timed.known))
	}
	job.Text = p.String()
	return job
}

// timeColumns is the part of a table that gives it a time.
type timeColumns struct {
	items []item
	// name is the time attribute's. If some rows have no time, known is the column that is NULL for those.
	name, known string
}

func (d *draft) timeColumns(t *sqlTable) timeColumns {
	taken := map[string]bool{}
	for _, f := range d.fields {
		taken[f.name], taken[f.label] = true, true
	}
	found, c := d.spread.disorders.lossless(), timeColumns{name: unusedName("event_time", taken)}
	switch first, incomplete := t.times[0], d.spread.untimed+d.spread.mistimed > 0; {
	case incomplete && first.isColumn && !d.asksTime:
		c.known = first.text
	case incomplete:
		c.known = unusedName("row_time", taken)
	case first.isColumn && !d.asksTime:
		c.name = first.text
	}
	for i, time := range t.times {
		parts := c.define(time, found)
		if d.asksTime {
			c.items = append(c.items, item{text: strings.Join(parts, ", "), comment: d.timings[i].meaning, off: true})
			continue
		}
		for _, part := range parts {
			c.items = append(c.items, item{text: part})
		}
		if last := &c.items[len(c.items)-1]; time.text != "" {
			last.above = found.describe()
		}
		if c.known != "" {
			c.items[len(c.items)-2].above = "Every row needs an event time. Those with none are kept out of the windows below."
		}
	}
	return c
}

// define gives the computed columns and the WATERMARK for one time.
func (c timeColumns) define(time sqlTime, found disorder) (parts []string) {
	value, follows := cmp.Or(time.text, "PROCTIME()"), c.name
	if c.known != "" && c.known != value {
		parts = append(parts, c.known+" AS "+value)
	}
	if c.known != "" && time.text != "" {
		value = fmt.Sprintf("COALESCE(%s, %s)", value, map[bool]string{false: "TIMESTAMP '1970-01-01 00:00:00'", true: "TO_TIMESTAMP_LTZ(0, 3)"}[time.isInstant])
		// Only a watermark on the time itself passes over a lone row that is far ahead.
		if found.lone == 0 {
			follows = c.known
		}
	}
	if c.name != value {
		parts = append(parts, c.name+" AS "+value)
	}
	if time.text == "" {
		return parts
	}
	return append(parts, fmt.Sprintf("WATERMARK FOR %s AS %s - %s", c.name, follows, advice.Interval(found.delay.Microseconds())))
}

func (d *draft) writeQuery(p *page, t *sqlTable, timed timeColumns) {
	taken, keys, items := map[string]bool{}, "window_start, window_end", "window_start, window_end"
	if d.key != nil {
		key := t.reads[d.key]
		if taken[d.key.name], keys = true, key+", "+keys; key != sqlName(d.key.name) {
			key += " AS " + sqlName(d.key.name)
		}
		items = key + ", " + items
	}
	p.line("")
	p.comment(0, "Gives a row for each key and window, once the watermark has passed the window's end.")
	aggregates := "COUNT(*) AS " + sqlName(unusedName("count", taken))
	if d.value != nil {
		value := t.reads[d.value]
		// The AVG of whole numbers is a whole number.
		mean := map[bool]string{false: value, true: "CAST(" + value + " AS DOUBLE)"}[d.value.typeName == "int"]
		aggregates += fmt.Sprintf(", AVG(%s) AS %s, MAX(%s) AS %s", mean, sqlName(unusedName("avg_"+d.value.name, taken)), value, sqlName(unusedName("max_"+d.value.name, taken)))
	}
	p.line("SELECT %s,\n  %s", items, aggregates)
	p.line("FROM TUMBLE(TABLE %s, DESCRIPTOR(%s), %s)", d.tableName(""), timed.name, advice.Interval(d.window().Microseconds()))
	if timed.known != "" {
		p.line("WHERE %s IS NOT NULL", timed.known)
	}
	p.line("GROUP BY %s;", keys)
}

func (p *page) table(name string, columns, options []item) {
	p.line("CREATE TABLE %s (", name)
	p.list(columns)
	p.line(") WITH (")
	p.list(options)
	p.line(");")
}

// list takes the items that are off last. Each of those brings its own comma.
func (p *page) list(items []item) {
	for i, it := range items {
		if it.above != "" {
			p.comment(2, "%s", it.above)
		}
		if it.off {
			it.text = "-- , " + it.text
		} else if i+1 < len(items) && !items[i+1].off {
			it.text += ","
		}
		p.line("  %s", strings.TrimSuffix(it.text+"  -- "+printable(it.comment), "  -- "))
	}
}
