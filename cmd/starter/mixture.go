package starter

import (
	"regexp"

	"github.com/tidemark/tidemark/internal/advice"
)

// jsonLine matches a line of JSON, whole or not, and the indented lines that either JSON or a trace may have.
var jsonLine = regexp.MustCompile(`^(?:[\s{}"\],]|\[\s*(?:[{"\]\[]|$)|$)`)

// weighMixture settles a log that has both text lines and JSON lines, on the draft that gives more of them a time.
func (in *input) weighMixture(d *draft) (*draft, error) {
	if d.format == "lines" {
		objects, _, err := in.sampleOf(jsonStart.MatchString)
		if len(objects) > 0 && d.time != nil {
			d.noteJSONLines()
		}
		return d, err
	}
	// A few other lines are bad rows among JSON.
	if d.format != "json" || d.spread.bad.count <= d.spread.rows/10 {
		return d, nil
	}
	text, _, err := in.sampleOf(func(line string) bool { return !jsonLine.MatchString(line) })
	if err != nil {
		return nil, err
	}
	log, err := in.sniffLog(text)
	if log == nil || err != nil {
		return d, err
	}
	if log, err = in.learn(log); err == nil {
		err = in.measure(log)
	}
	switch {
	case err != nil:
		return nil, err
	case log.time == nil && !log.asksTime:
		return d, nil
	case d.time != nil && d.spread.timed() >= log.spread.timed():
		d.note("The file mixes JSON lines with text lines, which have their time in another form and need a job of their own, with %s.", d.say(advice.Setting, "format", "lines"))
		return d, nil
	}
	log.noteJSONLines()
	return log, nil
}

func (d *draft) noteJSONLines() {
	d.note("Some lines are JSON, and are read as text. Such a line's time is the first in it that is written as the text lines' are; check that it is the right one.")
}
