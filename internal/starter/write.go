package starter

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
)

var (
	notInJobName = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	extensions   = regexp.MustCompile(`(?i)(\.[a-z]\w{0,7})?(\.(gz|gzip|zst|zstd))?$`)
	zonedTime    = regexp.MustCompile(`:\d\d.*([Zz]|[+-]\d\d(:?\d\d)?|UTC|GMT)$|^/Date`)

	dateExamples = map[string]string{"dmy": "03/04/26 is 3 April 2026", "mdy": "03/04/26 is 4 March 2026", "ymd": "26/03/04 is 4 March 2026"}
)

// JobName returns a name for the job that reads a path, which is also safe as a file's name.
func JobName(path string) string {
	name := strings.Trim(notInJobName.ReplaceAllString(extensions.ReplaceAllString(filepath.Base(path), ""), "-"), "-")
	if name == "" {
		return "job"
	}
	return name[:min(len(name), 60)]
}

func (d *draft) columns() []column {
	columns := make([]column, len(d.fields))
	for i, f := range d.fields {
		columns[i] = f.column
	}
	return columns
}

func (d *draft) write() *Job {
	if bad := d.spread.bad; bad.count > 0 {
		if len(d.questions) > 0 {
			d.ask("Then remove the # before on_error too.")
		}
		d.note("The job skips %s that it cannot read. The first is at %s: %s.", counted(bad.count, "row"), bad.place, bad.cause)
	}
	if d.spread.timeless > 0 {
		d.note("The job skips %s with no time.", counted(d.spread.timeless, "row"))
	}
	if d.time == nil {
		d.note("No column looks like a time, so rows are timed as they are read. If one is, give it a timestamp type and name it under time.")
	}
	job := &Job{Summary: d.summary(), Questions: d.questions}
	var p page
	p.comment(0, "%s", job.Summary)
	for _, note := range d.notes {
		job.Notes = append(job.Notes, printable(note))
		p.comment(0, "%s", note)
	}
	p.line("name: %s", scalar(JobName(d.path)))
	p.line("operators:")
	d.writeSource(&p)
	d.writeWatermark(&p)
	d.writeWindow(&p)
	d.writeSinks(&p)
	job.Text = p.String()
	return job
}

func (d *draft) summary() string {
	summary := fmt.Sprintf("Counts the %s of %s", counted(d.spread.rows, "row"), printable(filepath.Base(d.path)))
	if d.key != nil {
		summary += " by " + d.key.name
	}
	if summary += ", in windows of " + d.window(); d.time != nil {
		summary += " on " + d.time.name
	}
	if d.clock != nil {
		summary += " and " + d.clock.name
	}
	return summary + "."
}

func (d *draft) writeSource(p *page) {
	p.comment(2, "The types hold for the whole file. Columns that the job does not use can be removed.")
	p.source(d.source, d.columns())
	if len(d.questions) > 0 {
		p.comment(4, "TO DO: %s", strings.Join(d.questions, " "))
	}
	for _, order := range d.orders {
		p.line("    # date_order: %s  # %s", order, dateExamples[order])
	}
	if d.asksDecimal {
		p.line("    # decimal: point  # 1,234 is over a thousand, and 1.234 is just over one")
		p.line("    # decimal: comma  # 1,234 is just over one, and 1.234 is over a thousand")
	}
	if d.time != nil && !strings.Contains(d.time.typeName, "unix") && !zonedTime.MatchString(d.time.example) && d.clock == nil {
		p.line("    timezone: UTC  # of times that name none; Europe/Berlin, say")
	}
	// Skipping would hide the rows that an open question makes unreadable.
	if d.spread.bad.count > 0 && len(d.questions) > 0 {
		p.line("    # on_error: skip")
	} else if d.spread.bad.count > 0 {
		p.line("    on_error: skip  # bad rows are counted, and go to %s.errors", sourceID)
	}
}

func (d *draft) writeWatermark(p *page) {
	p.line("")
	p.comment(2, "Gives each row its event time, and says how long to wait for rows that come out of order.")
	p.line("  - id: timed\n    type: watermark\n    input: %s", sourceID)
	if d.time == nil {
		p.line("    time: ingestion")
		return
	}
	if len(d.otherTimes) > 0 {
		var names []string
		for _, f := range d.otherTimes {
			names = append(names, f.name)
		}
		p.comment(4, "Also times: %s.", strings.Join(names, ", "))
	}
	if d.clock != nil {
		p.line(`    time: 'date(%s.Format("%%F ") + %s)'`, d.time.name, d.clock.name)
	} else {
		p.setting("time", d.time.name)
	}
	if s := d.spread; s.behind == 0 {
		p.comment(4, "The rows are in order. If later input is not, raise the delay.")
	} else {
		p.comment(4, "Out of order: %s, by up to %s. With this delay none is late; a shorter one gives results sooner.", counted(s.behind, "row"), eventtime.FormatDuration(s.lag))
	}
	p.line("    delay: %s", d.spread.delay())
	if d.spread.timeless > 0 {
		p.line("    on_error: skip  # rows with no time are counted, and go to timed.errors")
	}
}

func (d *draft) writeWindow(p *page) {
	p.line("")
	p.comment(2, "Gives a row for each key and window, once the watermark has passed the window's end.")
	p.line("  - id: stats\n    type: window\n    input: timed")
	taken := map[string]bool{}
	if d.key != nil {
		taken[d.key.name] = true
		p.line("    key: [%s]  # %s", scalar(d.key.name), counted(len(d.key.distinct), "different value"))
	}
	p.line("    tumbling: %s", d.window())
	p.line("    aggregate:\n      %s: count()", unusedName("count", taken))
	if d.value != nil {
		for _, function := range []string{"avg", "max"} {
			p.line("      %s: %s(%s)", unusedName(function+"_"+d.value.name, taken), function, d.value.name)
		}
	}
}

func (d *draft) writeSinks(p *page) {
	p.line("")
	p.line("  - {id: results, type: stdout-sink, input: stats}")
	p.comment(2, "To keep the rows that are left out of the results:")
	p.line("  # - {id: late, type: file-sink, input: stats.late, path: out/late}")
	if d.spread.bad.count > 0 {
		p.line("  # - {id: bad, type: file-sink, input: %s.errors, path: out/bad}", sourceID)
	}
	if d.spread.timeless > 0 {
		p.line("  # - {id: timeless, type: file-sink, input: timed.errors, path: out/timeless}")
	}
}
