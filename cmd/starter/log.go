package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	levelNames  = `TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|SEVERE|FATAL|CRITICAL`
	afterTime   = `[\])"']?[\s,:;|-]*`
	requestTail = `"(?P<request>(?:(?P<method>[A-Z]+) (?P<path>[^\s"]+))?.*?)" (?P<status>\d{3}) (?:(?P<bytes>\d+)|-) ?`
	// mostLeadingWords is how many words before a time become columns of their own.
	mostLeadingWords = 6
	continuedNote    = "Lines with no time, such as a stack trace's, are kept in the message of the row above them."
)

var (
	levelWord = regexp.MustCompile(`\b(?i:` + levelNames + `)\b`)
	onlyLevel = whole(`\W*(?:(?i:` + levelNames + `)|[VDIWEF])\W*`)
	// furtherLine matches what only continues a message: indented text, and the lines that start a trace.
	furtherLine = regexp.MustCompile(`^(?:[ \t]|Traceback |Caused by|Stack trace|#\d+ |at \S+\(|[\w.$]*(?:Exception|Error)(?::|$))`)
	groupName   = regexp.MustCompile(`\(\?P<\w+>`)
	// Spark writes the year first, in two digits.
	sparkLine = regexp.MustCompile(`^\d\d/\d\d/\d\d \d\d:\d\d:\d\d (?:` + levelNames + `) \S+: `)

	// accessLog stands in for the preset if some lines do not fit that.
	accessLog = logPattern{
		before: `(?P<client>\S+) (?P<ident>\S+) (?P<user>\S+) \[`, anywhere: `(?P<prefix>\S.*?) \[`,
		time: `(?P<time>\d\d/\w{3}/\d{4}:[^\]]+)`, after: `\] ?(?:` + requestTail + `)?`,
	}
	accessLine = regexp.MustCompile(`^` + accessLog.before + accessLog.time)

	// logTails are what often comes between a time and the message.
	logTails = []string{
		requestTail,
		`(?P<pid>\d+) +(?P<tid>\d+) (?P<level>[VDIWEF]) `,
		`[\[(]?(?P<level>(?i:` + levelNames + `))\b[\])]?[\s:|-]*`,
		`(?P<host>[\w.-]+) (?P<program>[^\s:\[]+)(?:\[(?P<pid>\d+)\])?: ?`,
	}
)

// sniffPreset returns a draft for the first preset that fits the sample, or nil.
func (in *input) sniffPreset(sample []string) *draft {
	for _, preset := range []string{"apache", "apache-error", "nginx-error"} {
		compiled, err := (&format.Settings{Preset: preset, OnError: operator.OnError{OnError: "skip"}}).Compile()
		if err != nil {
			continue
		}
		chunk, err := compiled.NewDecoder("sample", strings.NewReader(strings.Join(sample, "\n")+"\n")).Read(len(sample))
		if err == nil && chunk.Rows != nil && chunk.Errors == nil {
			d := &draft{source: in.source("lines"), fields: newFields(compiled.Schema())}
			d.preset = preset
			return d
		}
	}
	return nil
}

// logPattern is a pattern in the making.
type logPattern struct {
	// before and anywhere are two ways to reach the time: past the usual words, and past any text.
	before, anywhere string
	time, after      string
	// inMessage finds a level within the message.
	inMessage string
}

// sniffLog returns a draft that cuts lines at their time, or nil if they have none.
func (in *input) sniffLog(sample []string) (*draft, error) {
	times := findLogTimes(sample)
	if len(times) == 0 || !times[0].timesLog(sample) {
		return nil, nil
	}
	first, last := times[0], times[0]
	p := logPattern{time: first.group()}
	// A day and a time of day may stand apart, in either order.
	if at := slices.IndexFunc(times, first.isOtherHalf); at >= 0 {
		if last = times[at]; last.seen[0].from < first.seen[0].from {
			first, last = last, first
		}
		p.time = first.group() + `(?P<between>.*?)\b` + last.group()
	}
	p.reach(first)
	p.finish(last)
	if first.most(func(at sighting) bool { return accessLine.MatchString(at.line) }) {
		p = accessLog
	}
	d := &draft{source: in.source("lines")}
	if err := in.fitPattern(d, p); err != nil {
		return nil, err
	}
	if first.most(func(at sighting) bool { return sparkLine.MatchString(at.line) }) {
		d.usualOrder = "ymd"
	}
	for _, name := range regexp.MustCompile(d.pattern).SubexpNames() {
		if name == "" || d.find(func(f *field) bool { return f.label == name }) != nil {
			continue
		}
		f := &field{column: column{from: name}, label: name, stated: "string", anonymous: name == "number"}
		if slices.Contains([]string{"time", "date", "number", "status", "bytes"}, name) {
			f.stated = ""
		}
		d.fields = append(d.fields, f)
	}
	return d, nil
}

func (t *logTime) isOtherHalf(other *logTime) bool {
	return t.precision+other.precision == clockOnly+dayOnly && t.precision != other.precision && 2*len(other.seen) > len(t.seen)
}

// group captures the stamp, under a name that claims no more than is known.
func (t *logTime) group() string {
	name, shape := "time", t.shape
	switch {
	case t.precision == dayOnly:
		name = "date"
	case t.precision == clockOnly && !strings.Contains(t.layouts[0], "%L"):
		shape += `(?: ?[AaPp][Mm]\b)?` + offsetShape
	case t.precision == epoch && len(t.usual().words()) > 0 && !t.leadHas(timeWords, []string{"audit"}):
		name = "number"
	}
	return fmt.Sprintf(`(?P<%s>%s)`, name, shape)
}

// reach works out what comes before the time.
func (p *logPattern) reach(t *logTime) {
	usual := t.usual()
	words, lead := usual.words(), regexp.QuoteMeta(usual.lead())
	alike := slices.DeleteFunc(slices.Clone(t.seen), func(at sighting) bool { return len(at.words()) != len(words) })
	p.anywhere = `(?P<prefix>(?:[^\s#].*?)??)(?:^|[\s[(<>{="'|,;:@])`
	switch {
	case usual.from == 1 && strings.Contains(glogLevels, lead):
		lead = `(?P<level>[` + glogLevels + `])`
		p.anywhere = lead
	case slices.ContainsFunc(alike, func(at sighting) bool { return at.lead() != usual.lead() }):
		lead = `(?P<source>\S*?)[[(<>{="'|,;:@]?`
	case t.precision == epoch && lead != "":
		p.anywhere = `(?P<prefix>.*?)` + lead
	}
	if len(words) > mostLeadingWords {
		p.before = fmt.Sprintf(`\s*(?P<prefix>(?:\S+\s+){%d})%s`, len(words), lead)
		return
	}
	for i := range words {
		name := fmt.Sprint("field_", i+1)
		if (&logTime{seen: alike}).most(func(at sighting) bool { return onlyLevel.MatchString(at.words()[i]) }) {
			name = "level"
		}
		p.before += fmt.Sprintf(`(?P<%s>\S+)\s+`, name)
	}
	if p.before += lead; slices.ContainsFunc(alike, func(at sighting) bool { return at.line[0] == ' ' || at.line[0] == '\t' }) {
		p.before = `\s*` + p.before
	}
}

// finish works out what comes after the time.
func (p *logPattern) finish(t *logTime) {
	p.after = afterTime
	for _, tail := range logTails {
		if shape := regexp.MustCompile(`^` + afterTime + tail); t.most(func(at sighting) bool { return shape.MatchString(at.line[at.to:]) }) {
			p.after += `(?:` + tail + `)?`
			break
		}
	}
	named := regexp.MustCompile(`\b(?:` + levelNames + `)\b`)
	if !strings.Contains(p.before+p.after, "<level>") && t.most(func(at sighting) bool { return named.MatchString(at.line[at.to:]) }) {
		p.inMessage = `(?:.*?\b(?P<level>` + levelNames + `)\b)?`
	}
}

// fitPattern gives a draft a pattern that all of the input matches. Lines with no time continue
// the row before if some are like a stack trace's. Otherwise each is a row, of which all is message.
func (in *input) fitPattern(d *draft, p logPattern) error {
	usual, anywhere := regexp.MustCompile(`^`+p.before+p.time), regexp.MustCompile(`^`+p.anywhere+p.time)
	stampIn := func(pattern *regexp.Regexp, line []byte) []byte {
		match := pattern.FindSubmatch(line[:min(len(line), 4*searchedBytes)])
		if match == nil {
			return nil
		}
		return match[max(pattern.SubexpIndex("time"), pattern.SubexpIndex("number"), pattern.SubexpIndex("date"))]
	}
	var recent string
	var unusual, timeless, moved, timed, continued bool
	_, err := in.scan(in.source("lines"), nil, func(rows *batch.Batch) bool {
		for row := range rows.Len {
			line := rows.Columns[0].Text(row)
			if stamp := stampIn(usual, line); stamp != nil {
				recent, timed = string(stamp[:len(stamp)/3]), true
				continue
			}
			// A time of about the same day is the line's own. Any other is one that it mentions.
			stamp := stampIn(anywhere, line)
			unusual, timeless, moved = true, timeless || stamp == nil, moved || stamp != nil && strings.HasPrefix(string(stamp), recent)
			continued = continued || timed && stamp == nil && furtherLine.Match(line)
		}
		return !moved || !continued
	})
	start := p.before + p.time
	if moved {
		start, unusual = `(?:`+p.before+`|`+p.anywhere+`)`+p.time, timeless
	}
	head, rest := start+p.after, `.*`
	if continued {
		d.rowStart, rest = `^`+groupName.ReplaceAllString(start, "(?:"), `(?s:.*)`
		d.note(continuedNote)
	} else if unusual {
		head = `(?:` + head + `)?`
	}
	d.pattern = `^` + head + `(?P<message>` + p.inMessage + rest + `)$`
	return err
}
