package format

import (
	"regexp"
	"strings"
	"testing"
)

const (
	commonLine   = `192.0.2.7 - ann lee [17/Jan/2019:10:43:15 +0100] "GET /a b?q=\"x\" HTTP/1.1" 200 512`
	combinedLine = commonLine + ` "-" "curl/8 \\"`
	commonRow    = `{"client":"192.0.2.7","ident":null,"user":"ann lee","time":"2019-01-17T09:43:15Z","request":"GET /a b?q=\\\"x\\\" HTTP/1.1",` +
		`"method":"GET","path":"/a b?q=\\\"x\\\"","protocol":"HTTP/1.1","status":200,"bytes":512`
)

func withPreset(name string, columns ...string) Settings {
	s := settings("", columns...)
	s.Preset = name
	return s
}

func TestAccessLogs(t *testing.T) {
	const combinedRow = commonRow + `,"referrer":null,"agent":"curl/8 \\\\"}`
	for _, name := range []string{"apache", "nginx"} {
		wantRows(t, decode(t, withPreset(name), combinedLine+"\r\n"+commonLine+"\n"+combinedLine+` "198.51.100.1" 0.003`),
			combinedRow, commonRow+`,"referrer":null,"agent":null}`, combinedRow)
	}
	wantRows(t, decode(t, withPreset("apache-common"), combinedLine+"\n"+commonLine), commonRow+"}", commonRow+"}")
	wantText(t, decode(t, withPreset("apache-combined"), combinedLine+"\n"+commonLine).Failure, "in:2", "preset apache-combined")

	few := withPreset("nginx", "verb string from method", "status string", "bytes int")
	wantRows(t, decode(t, few, `::1 - - [17/Jan/2019:09:43:15 +0000] "\x16\x03 \x01" 400 - "-" "-"`), `{"verb":null,"status":"400","bytes":null}`)
	for _, line := range []string{combinedLine[:len(combinedLine)-1], "example.org:80 " + combinedLine, commonLine + "x"} {
		wantText(t, decode(t, few, line).Failure, "does not fit the preset")
	}
}

func TestErrorLogs(t *testing.T) {
	wantRows(t, decode(t, withPreset("apache-error"), `[Thu Jan 17 09:43:15.250000 2019] [core:error] [pid 35:tid 140] [client 2001:db8::1:5312] AH00128: no file
[Thu Jan 17 09:43:15.250000 2019] [proxy:warn] [pid 35] (111)Connection refused: [client 192.0.2.7:80] AH00957: failed
[Mon Jan  7 09:43:15 2019] [error] [client ::1] denied
[Mon Jan 07 09:43:15 2019] [notice] resuming`),
		`{"time":"2019-01-17T09:43:15.25Z","module":"core","level":"error","pid":35,"tid":140,"client":"2001:db8::1","message":"AH00128: no file"}`,
		`{"time":"2019-01-17T09:43:15.25Z","module":"proxy","level":"warn","pid":35,"tid":null,"client":"192.0.2.7","message":"(111)Connection refused: [client 192.0.2.7:80] AH00957: failed"}`,
		`{"time":"2019-01-07T09:43:15Z","module":null,"level":"error","pid":null,"tid":null,"client":"::1","message":"denied"}`,
		`{"time":"2019-01-07T09:43:15Z","module":null,"level":"notice","pid":null,"tid":null,"client":null,"message":"resuming"}`)

	berlin := withPreset("nginx-error")
	berlin.Timezone = "Europe/Berlin"
	wantRows(t, decode(t, berlin, `2019/01/17 10:43:15 [error] 12#13: *4 open() "/a, b" failed, client: 192.0.2.7, server: _, request: "GET /a HTTP/1.1", host: "example.org"
2019/01/17 10:43:15 [notice] 12#12: exiting`),
		`{"time":"2019-01-17T09:43:15Z","level":"error","pid":12,"tid":13,"connection":4,"message":"open() \"/a, b\" failed","client":"192.0.2.7","server":"_","request":"GET /a HTTP/1.1"}`,
		`{"time":"2019-01-17T09:43:15Z","level":"notice","pid":12,"tid":12,"connection":null,"message":"exiting","client":null,"server":null,"request":null}`)
}

// A line is cut as this pattern cuts it.
func FuzzAccessLog(f *testing.F) {
	const quoted = `"((?:[^"\\]|\\.)*)"`
	pattern := regexp.MustCompile(`(?s)^([^ ]+) ([^ ]+) ([^\[]+) \[([^\]]+)\] ` + quoted + ` (\d+|-) (\d+|-)(?: ` + quoted + ` ` + quoted + `(?: .*)?| [^"].*| )?$`)
	for _, seed := range []string{commonLine, combinedLine, combinedLine + " 5", combinedLine + "x", commonLine + ` "a"`, `a b c [d] "\\" - -`, `a b c d [e] "" 1 2`, ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		decode(t, withPreset("apache").skipping(), line)
		parts := make([][]byte, accessAgent+1)
		fits, want := cutAccessLine([]byte(line), parts), pattern.FindStringSubmatch(line)
		if strings.Count(line, "[") > 1 || strings.Count(line, "]") > 1 {
			return
		}
		if fits != (want != nil && (want[2] == "-" || !strings.Contains(want[3], " "))) {
			t.Fatalf("fits is %v, but the pattern gives %q", fits, want)
		}
		for i, part := range []int{accessClient, accessIdent, accessUser, accessTime, accessRequest, accessStatus, accessBytes, accessReferrer, accessAgent} {
			if fits && string(parts[part]) != want[i+1] {
				t.Fatalf("got %q, want %q", parts, want[1:])
			}
		}
	})
}
