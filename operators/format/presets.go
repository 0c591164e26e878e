package format

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// lineShape cuts lines into named parts. Of parts with one name, the first that is there counts.
type lineShape struct {
	names []string
	// cut fills parts, which has an entry for each name, and reports whether the line fits.
	cut func(line []byte, parts [][]byte) bool
	// pattern is set if the settings give one.
	pattern *regexp.Regexp
}

// preset is a well-known kind of log.
type preset struct {
	shape func() lineShape
	// columns lists the default schema as "name" for a string, or "name:type".
	columns string
	// rowStart is set if a message may have further lines.
	rowStart string
}

// presetRowTimeout is short, since these servers write each message at once.
const presetRowTimeout = time.Second

const (
	commonColumns   = "client ident user time:timestamp request method path protocol status:int bytes:int"
	combinedColumns = commonColumns + " referrer agent"
)

var presets = map[string]preset{
	"apache":          {shape: accessLog(false), columns: combinedColumns},
	"nginx":           {shape: accessLog(false), columns: combinedColumns},
	"apache-common":   {shape: accessLog(false), columns: commonColumns},
	"apache-combined": {shape: accessLog(true), columns: combinedColumns},
	"apache-error":    {errorLog(apacheError, ""), "time:timestamp module level pid:int tid:int client message", errorLogStart},
	"nginx-error":     {errorLog(nginxError, ", client: "), "time:timestamp level pid:int tid:int connection:int message client server request", errorLogStart},
}

const (
	// errorLogStart also matches what is no part of a message, and so is a bad row: lines with
	// another kind of time, an access log's, and what the servers print before their logs are open.
	errorLogStart = `^(?:\s*\[\w{3} \w{3} |\s*\d{4}/\d\d/\d\d |\[?\d{4}-\d\d-\d\d[T ]|\[\d\d-\w{3}-\d{4} |\S+ \S+ [^\[]+ \[\d\d/\w{3}/|(?:\(\d+\)[^:]*: )?AH\d{5}: |nginx: \[)`
	// Since 2.4, Apache names the module and the process, gives the client a port,
	// and puts the system's error, if any, before the client.
	apacheError = `^\[(?P<time>\w{3} \w{3} [^\]]+)\] (?:` +
		`\[(?P<module>[^\]:]*):(?P<level>\w+)\] \[pid (?P<pid>\d+)(?::tid (?P<tid>\d+))?\] ` +
		`(?:\[client (?P<client>[^\]]+):\d+\] (?P<message>.*)|(?P<message>(?:\(-?\d+\)[^\[]*\[client (?P<client>[^\]]+):\d+\] )?.*))|` +
		`\[(?P<level>\w+)\] (?:\[client (?P<client>[^\]]+)\] )?(?P<message>.*))$`
	nginxError = `^(?P<time>\d{4}/\d\d/\d\d \d\d:\d\d:\d\d) \[(?P<level>\w+)\] (?P<pid>\d+)#(?P<tid>\d+): (?:\*(?P<connection>\d+) )?` +
		`(?P<message>(?s:.*?))(?:, client: (?P<client>[^ ,]+), server: (?P<server>[^ ,]*)(?:, request: "(?P<request>.*?)")?(?:, \w+: .*)?)?$`
)

// errorLog matches a pattern against a row's first line, and adds the others to its message. If
// the server writes fields after the message, trailer starts them, and the match runs to their line.
func errorLog(pattern, trailer string) func() lineShape {
	return sync.OnceValue(func() lineShape {
		shape := patternShape(regexp.MustCompile(pattern))
		cutHead := shape.cut
		shape.cut = func(row []byte, parts [][]byte) bool {
			end := max(0, bytes.Index(row, []byte(trailer)))
			end += lineLength(row[end:])
			if !cutHead(row[:end], parts) {
				return false
			}
			for i, name := range shape.names {
				if end < len(row) && name == "message" && parts[i] != nil {
					parts[i] = slices.Concat(parts[i], bytes.TrimRight(row[end:], " \t"))
				}
			}
			return true
		}
		return shape
	})
}

func patternShape(pattern *regexp.Regexp) lineShape {
	return lineShape{names: pattern.SubexpNames(), cut: func(line []byte, parts [][]byte) bool {
		match := pattern.FindSubmatchIndex(line)
		for i := range len(match) / 2 {
			if parts[i] = nil; match[2*i] >= 0 {
				parts[i] = line[match[2*i]:match[2*i+1]]
			}
			// Editors and terminals leave blanks at the ends of lines.
			if match[2*i+1] == len(line) && len(parts[i]) > 0 {
				parts[i] = parts[i][:len(bytes.TrimRight(parts[i], " \t"))]
			}
		}
		return match != nil
	}}
}

// The parts of a line of an access log, in the order of combinedColumns.
const (
	accessClient = iota
	accessIdent
	accessUser
	accessTime
	accessRequest
	accessMethod
	accessPath
	accessProtocol
	accessStatus
	accessBytes
	accessReferrer
	accessAgent
)

// accessLog cuts lines by hand, since these logs are large and a pattern is slow.
func accessLog(combined bool) func() lineShape {
	var names []string
	for column := range strings.FieldsSeq(combinedColumns) {
		name, _, _ := strings.Cut(column, ":")
		names = append(names, name)
	}
	cut := func(line []byte, parts [][]byte) bool {
		clear(parts)
		if !cutAccessLine(line, parts) || combined && parts[accessAgent] == nil {
			return false
		}
		cutRequest(parts)
		for i, part := range parts {
			if string(part) == "-" {
				parts[i] = nil
			}
		}
		return true
	}
	return func() lineShape { return lineShape{names: names, cut: cut} }
}

func cutAccessLine(rest []byte, parts [][]byte) bool {
	upTo := func(part int, end string) (found bool) {
		parts[part], rest, found = bytes.Cut(rest, []byte(end))
		return found && len(parts[part]) > 0
	}
	quoted := func(part int) (found bool) {
		parts[part], rest, found = cutQuoted(rest)
		return found
	}
	number := func(part int) bool {
		text, _, _ := bytes.Cut(rest, []byte(" "))
		parts[part], rest = text, rest[len(text):]
		return string(text) == "-" || len(text) > 0 && countDigits(text) == len(text)
	}
	space := func() (found bool) {
		rest, found = bytes.CutPrefix(rest, []byte(" "))
		return found
	}
	common := upTo(accessClient, " ") && upTo(accessIdent, " ") && upTo(accessUser, " [") && upTo(accessTime, "] ") &&
		quoted(accessRequest) && space() && number(accessStatus) && space() && number(accessBytes)
	// A user's name may hold a space, but so does a line with a further field at its start.
	if !common || string(parts[accessIdent]) != "-" && slices.Contains(parts[accessUser], ' ') {
		return false
	}
	if !space() || !bytes.HasPrefix(rest, []byte(`"`)) {
		return true
	}
	return quoted(accessReferrer) && space() && quoted(accessAgent) && (len(rest) == 0 || space())
}

// cutQuoted takes text in quotes, within which a backslash escapes the next character.
func cutQuoted(text []byte) (inside, rest []byte, found bool) {
	if len(text) == 0 || text[0] != '"' {
		return nil, nil, false
	}
	for at := 1; ; at++ {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			return nil, nil, false
		}
		at += next
		if backslashes := at - len(bytes.TrimRight(text[:at], `\`)); backslashes%2 == 0 {
			return text[1:at], text[at+1:], true
		}
	}
}

// cutRequest leaves the method, path and protocol null if the request is not HTTP, as a scanner's often is not.
func cutRequest(parts [][]byte) {
	method, path, found := bytes.Cut(parts[accessRequest], []byte(" "))
	if !found || len(method) == 0 || slices.ContainsFunc(method, func(c byte) bool { return c-'A' >= 26 && c != '-' && c != '_' }) {
		return
	}
	if at := bytes.LastIndexByte(path, ' '); at >= 0 && bytes.HasPrefix(path[at:], []byte(" HTTP/")) {
		path, parts[accessProtocol] = path[:at], path[at+1:]
	}
	parts[accessMethod], parts[accessPath] = method, path
}
