package starter

import (
	"path"
	"strings"
)

// The rows that cannot be in a window are written to folders whose names end like this.
const (
	badRows      = "bad"
	untimedRows  = "untimed"
	mistimedRows = "mistimed"
)

func (d *draft) folder(kind string) string {
	// In SQL, a time that cannot be read is NULL.
	if d.inSQL && kind == mistimedRows {
		kind = untimedRows
	}
	return path.Join("out", JobName(d.path)+"-"+kind)
}

// misreadsTable reports whether so many rows are bad that the settings are likelier to be wrong than they are.
func (d *draft) misreadsTable() bool {
	bad := d.spread.bad.count
	return d.format == "csv" && bad > max(2, d.spread.rows/10)
}

func (d *draft) withholdsSkip() bool { return len(d.orders) > 0 || d.asksDecimal || d.misreadsTable() }

func (d *draft) noteLeftovers() {
	s := &d.spread
	switch bad := s.bad; {
	case bad.count == 0:
	case d.misreadsTable():
		d.ask("%s cannot be read, the first at %s: %s. Correct the source's settings, or if the rows are bad, remove the %s before on_error.", counted(bad.count, "row"), bad.place, bad.cause, d.mark())
	default:
		if d.withholdsSkip() {
			d.ask("Then remove the %s before on_error too.", d.mark())
		}
		d.note("Not counted, but kept in %s: %s that cannot be read. The first is at %s: %s.", d.folder(badRows), counted(bad.count, "row"), bad.place, bad.cause)
	}
	noun := "row"
	if d.format == "lines" {
		noun = "line"
	}
	if s.untimed > 0 {
		d.note("Not counted, but kept in %s: %s with no time.", d.folder(untimedRows), counted(s.untimed, noun))
	}
	if s.mistimed > 0 {
		d.note("Not counted, but kept in %s: %s whose time cannot be read.", d.folder(mistimedRows), counted(s.mistimed, noun))
	}
}

// timeCondition compares each field that the time is read from with nil.
func (d *draft) timeCondition(comparison, conjunction string) string {
	var tests []string
	for _, t := range d.timings {
		for _, f := range t.fields {
			tests = appendNew(tests, f.name+" "+comparison+" nil")
		}
	}
	return strings.Join(tests, " "+conjunction+" ")
}

func (d *draft) writeSinks(p *page) {
	p.line("")
	p.line("  - {id: results, type: stdout-sink, input: stats}")
	s := &d.spread
	if s.bad.count+s.untimed+s.mistimed > 0 {
		p.comment(2, "A folder holds the rows of one run. To run the job again, add --overwrite.")
	}
	for _, kept := range []struct {
		count       int
		kind, input string
	}{{s.bad.count, badRows, sourceID + ".errors"}, {s.untimed, untimedRows, "without_time"}, {s.mistimed, mistimedRows, "timed.errors"}} {
		if kept.count > 0 {
			p.line("  - {id: %s, type: file-sink, input: %s, path: %s}", kept.kind, kept.input, d.folder(kept.kind))
		}
	}
	p.comment(2, "To keep any rows that come too late for their window:")
	p.line("  # - {id: late, type: file-sink, input: stats.late, path: %s}", d.folder("late"))
}
