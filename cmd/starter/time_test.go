package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cmd/profile"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/state"
)

// timesOf drafts a job and profiles it. It returns the job, and "ROWS EARLIEST LATEST" of the rows that reach its window.
func timesOf(t *testing.T, request Request, content string) (*Job, string) {
	t.Helper()
	request.Dir, request.Registry = t.TempDir(), registry
	if err := os.WriteFile(filepath.Join(request.Dir, request.Path), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	job, err := draftBoth(t, request, content)
	if err != nil {
		t.Fatal(err)
	}
	if len(job.Questions) > 0 {
		return job, "asks"
	}
	g, err := (&input{Request: request}).compile(job.Text)
	if err != nil {
		t.Fatal(err)
	}
	all, _ := profile.ParseShare("100%")
	report, err := profile.Run(t.Context(), g, registry, profile.Options{Keep: all, Memory: memory.NewLedger(1 << 30), Disk: state.MemoryDisk()})
	if err != nil {
		t.Fatalf("%v\n%s", err, job.Text)
	}
	w := report.Watermarks[0]
	if w.Delay < w.Recommended.Lossless {
		t.Errorf("rows are late with a delay below %s\n%s", w.Recommended.Lossless, job.Text)
	}
	if strings.Contains(job.Text, "time: ingestion") {
		return job, "ingestion"
	}
	return job, fmt.Sprint(w.Rows, " ", w.Partitions[0].Earliest, " ", w.Partitions[0].Latest)
}

// wantTimes takes cases of a file's lines, split at ¶, and a part of what timesOf says.
func wantTimes(t *testing.T, request Request, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		t.Run("", func(t *testing.T) {
			job, got := timesOf(t, request, strings.ReplaceAll(c[0], "¶", "\n")+"\n")
			// The year of a log that gives none depends on today's date.
			if fields := strings.Fields(got); strings.Contains(c[1], "YYYY") && len(fields) == 3 {
				got = fmt.Sprint(fields[0], " YYYY", fields[1][4:], " YYYY", fields[2][4:])
			}
			if got != c[1] {
				t.Errorf("%s\ngave %s\nwant %s\n%s", c[0], got, c[1], job.Text)
			}
		})
	}
}

const morning = "2 2026-03-01T09:30:00Z 2026-03-01T10:00:05Z"

func TestDayAndTimeOfDayAreJoined(t *testing.T) {
	const toTheMinute = "2 2026-03-01T09:30:00Z 2026-03-01T10:05:00Z"
	wantTimes(t, Request{Path: "in.csv"}, [][2]string{
		{"Date,Time¶2026-03-01,10:30:00+01:00¶2026-03-01,11:00:05+01:00", morning},
		{"Date,Time¶2026-03-01,09:30:00Z¶2026-03-01,10:00:05 UTC", morning},
		{"Date,Time,Offset¶2026-03-01,04:30:00,-05:00¶2026-03-01,11:00:05,+01:00", morning},
		{"ts,tz¶2026-03-01 04:30:00,-05:00¶2026-03-01 11:00:05,+01:00", morning},
		{"day,time¶20260301,093000¶20260301,100005", morning},
		{"day,time¶20260301,93000¶20260301,100005", morning},
		{"day,time¶20260301,93000.0¶20260301,100005.0", morning},
		{"day,time¶20260301,103000+0100¶20260301,100005Z", morning},
		{"day,time¶20260301,5¶20260301,100005", "2 2026-03-01T00:00:05Z 2026-03-01T10:00:05Z"},
		{"day,time¶20260301,93000000¶20260301,100005250", "2 2026-03-01T09:30:00Z 2026-03-01T10:00:05.25Z"},
		{"time,v,date¶930,1,2026-03-01¶1005,2,2026-03-01", toTheMinute},
		{"Datum;Wert;Uhrzeit¶01.03.2026;1;9.30¶01.03.2026;2;10.05", toTheMinute},
		{"Date;Time¶2026/03/01;09.30.00¶2026/03/01;10.00.05", morning},
		{"date,time¶2026-03-01,9h30¶2026-03-01,10h05", toTheMinute},
		{"date,time¶2026-03-01,9:30:0¶2026-03-01,10:0:5", morning},
		{"date,time¶2026-03-01,09:30:00:000¶2026-03-01,10:00:05:000", morning},
		{"date,time¶2026-03-01 00:00:00,1899-12-30 09:30:00¶2026-03-01 00:00:00,1899-12-30 10:00:05", morning},
		{"date,time¶2026-03-01T00:00:00+01:00,10:30:00+01:00¶2026-03-01T00:00:00+01:00,11:00:05+01:00", morning},
		{"date,time¶2026-03-01T00:00:00+13:00,22:30:00¶2026-03-01T00:00:00+13:00,23:00:05", morning},
		{"date,time¶46082,09:30:00¶46083,10:00:05", "asks"},
		{"time¶23:59:00¶00:01:00", "asks"},
		{"created,updated¶1 mars 2026 10:00,2026-03-02 10:00", "asks"},
		{"date,time¶260301,93000¶260301,100005", morning},
		{"d,t¶260301,093000¶260301,100005", morning},
		{"T,v,D¶93000,1,260301¶100005,2,260301", morning},
		{"d,t¶260301,09:30:00¶260301,10:00:05", morning},
		{"d,t¶260301,100000¶260301,100005", "2 2026-03-01T10:00:00Z 2026-03-01T10:00:05Z"},
		{"run,t¶260301,093000¶260301,100005", "asks"},
		{"run,time¶260301,09:30:00¶260301,10:00:05", "asks"},
		{"d,t¶46082,100000¶46082,100005", "asks"},
		{"t,v¶260301,1¶260302,2", "asks"},
		{"Date,Time¶81109,203615¶81110,15", "2 2008-11-09T20:36:15Z 2008-11-10T00:00:15Z"},
		{"date,time¶13032026,093000¶1042026,100005", "2 2026-03-13T09:30:00Z 2026-04-01T10:00:05Z"},
		{"20260301,093000,a¶20260301,100005,b", morning},
		{"date,hour¶2026-03-01,9¶2026-03-01,10", "2 2026-03-01T09:00:00Z 2026-03-01T10:00:00Z"},
		{"date,seconds_since_midnight¶2026-03-01,34200¶2026-03-01,36005", morning},
		{"year,month,day,hour,minute¶2026,3,1,9,30¶2026,3,1,10,5", toTheMinute},
		{"Year,Month,Day,Time¶2026,Mar,1,09:30¶2026,Mar,1,10:05", toTheMinute},
		{"Month,Date,Time¶Mar,1,09:30¶Mar,1,10:05", "2 YYYY-03-01T09:30:00Z YYYY-03-01T10:05:00Z"},
		{"Date,Time¶03-01,09:30:00¶03-02,10:05:00", "2 YYYY-03-01T09:30:00Z YYYY-03-02T10:05:00Z"},
		{"Date,Time¶12-31,09:30:00¶01-01,10:05:00", "asks"},
		{"day,time¶2026-03-01,2026-03-01-09.30.00¶2026-03-01,2026-03-01-10.00.05", morning},
		{"end_time,end_date,start_date,n,start_time¶23:00,2026-03-02,2026-03-01,1,09:30¶23:00,2026-03-02,2026-03-01,2,10:05", toTheMinute},
		{"updated_at,date,time¶2026-04-01 10:00,2026-03-01,09:30¶2026-04-01 11:00,2026-03-01,10:05", toTheMinute},
		{"date,time¶2026-03-01,09:30¶2026-03-01,¶2026-03-01,10:05", toTheMinute},
		{"date,response_time¶2026-03-01,1234¶2026-03-02,930", "2 2026-03-01T00:00:00Z 2026-03-02T00:00:00Z"},
		{"date,time¶2026-03-01,5¶2026-03-01,130", "asks"},
		{"date,time¶2026-03-01,36070¶2026-03-01,36099", "asks"},
		{"date,time¶2026-03-01,10:00 CET¶2026-03-01,11:00 CET", "asks"},
		{"date,time¶01032026,10:00¶02032026,11:00", "asks"},
		{"Date,Time,TimeZone¶2026-03-01,10:00,PST", "asks"},
	})
}

func TestTimezoneAppliesToEveryKindOfTime(t *testing.T) {
	wantTimes(t, Request{Path: "in.csv", Timezone: "Europe/Berlin"}, [][2]string{
		{"date,time¶2026-03-01,10:30:00¶2026-03-01,11:00:05", morning},
		{"date,time¶20260301,09:30:00Z¶20260301,10:00:05Z", morning},
		{"ts¶2026-03-01 10:30:00 CET¶2026-03-01 11:00:05 CET", morning},
		{"date,time¶2026-03-29,01:00¶2026-03-29,03:00", "2 2026-03-29T00:00:00Z 2026-03-29T01:00:00Z"},
	})
}

func TestTimeIsChosenByEvidence(t *testing.T) {
	rows := func(row string, values ...any) string {
		return fmt.Sprintf(row+"¶"+row+"¶"+row, values...)
	}
	const first, second, third, all = 1772357400, 1772357407, 1772359205, "3 2026-03-01T09:30:00Z 2026-03-01T10:00:05Z"
	wantTimes(t, Request{Path: "in.json"}, [][2]string{
		{rows(`{"t":%d,"T":%d000}`, 1500000000, first, 1500000001, second, 1500000002, third), all},
		{rows(`{"T":%d,"t":%d000}`, 1500000000, first, 1500000001, second, 1500000002, third), all},
		{rows(`{"t":%d,"T":%d000}`, 1500000000, first, 1500000009, second, 1500000020, third), all},
		{rows(`{"t":%d,"E":%d000}`, 1500000000, first, 1500000001, second, 1500000002, third), all},
		{rows(`{"t":%d,"T":%d}`, 1500000000, first, 1500000001, second, 1500000002, third), all},
		{rows(`{"time_id":%d,"ts":%d}`, 1500000000, first, 1500000044, second, 1500000050, third), all},
		{rows(`{"boot_time":%d,"time":%d}`, 1700000000, first, 1700000000, second, 1700000000, third), all},
		{rows(`{"ts":%d,"expires_at":%d000}`, first, 1800000000, first+1, 1800000001, first+2, 1800000002), "3 2026-03-01T09:30:00Z 2026-03-01T09:30:02Z"},
		{rows(`{"t":%d,"day":"2026-03-01","time":%q}`, 1500000000, "09:30", 1500000001, "09:31", 1500000002, "10:00:05"), all},
		{rows(`{"n":%d}`, 1500000000, 1500000001, 1500000002), "ingestion"},
		{rows(`{"offset":%d}`, 1500000000, 1500000100, 1500000250), "ingestion"},
		{rows(`{"response_time":%d}`, 1500000000, 900000000, 1500000250), "ingestion"},
		{rows(`{"order":%d}`, 1500000000, 1500000100, 1500000250), "asks"},
		{rows(`{"t":%d,"T":%d}`, 1500000000, first, 1500000100, second, 1500000250, third), "asks"},
		{`{"ts":"2026-03-01 10:00 PST"}`, "asks"},
		{`{"time":"1 mars 2026 10:00"}`, "asks"},
	})
}

func TestLogsAreTimedWhereverTheyHaveTheirTime(t *testing.T) {
	var cases [][2]string
	for _, line := range []string{
		"node-7 INFO 2026-03-01 @ started", "2026-03-01 @, Info started", "2026-03-01 @,000 - INFO  [main:Peer@1] - a, b", "[2026-03-01T@Z] up, running",
		"260301 # 148 INFO dfs.Node: sent, 5", "web 260301 # started", "20260301-@:0|Step|3000|on, 1", "20260301# x y", "20260301T#Z x", "26/03/01 @ INFO spark.Executor: up",
		`time="2026-03-01T@Z" level=info msg="a, b"`, "<34>1 2026-03-01T@Z host su - up", "1:M 01 Mar 2026 @.000 * Ready", "Mar 01, 2026 @ AM org.Main start",
		"api.log.2020-01-01_13:53:08 2026-03-01 @.000 25 INFO up", "web [Sun Mar  1 @ 2026] up", "[2026-03-01][@] up", "@ up on 2026-03-01", "date=2026-03-01 time=@ up",
		"\x1b[32m2026-03-01 @\x1b[0m up", "INFO:main:2026-03-01 @ up", "[GIN] 2026/03/01 - @ | 200 | GET", "R02 2026-03-01-%.000000 RAS up", "2026-03-01 @ INFO paid on 2020-01-01 00:00:00",
		"$ up, running", "$.000 180 TCP_MISS/200", "type=CALL msg=audit($.000:2): up", "id=1500000000 ts=$000 up", "134 node-2 state $ 1 up",
		`10.0.0.1 - - [01/Mar/2026:@ +0000] "GET / HTTP/1.1" 200 5 "-" "cut off`,
	} {
		first := strings.NewReplacer("@ ", "09:30:00 ", "@1", "@1", "@", "09:30:00", "#", "093000", "%", "09.30.00", "$", "1772357400").Replace(line)
		last := strings.NewReplacer("@1", "@1", "@", "10:00:05", "#", "100005", "%", "10.00.05", "$", "1772359205").Replace(line)
		cases = append(cases, [2]string{first + "¶" + last, morning}, [2]string{first + "¶Error: no, really¶\tat main¶" + last, morning})
	}
	const yearless = "2 YYYY-03-01T09:30:00Z YYYY-03-01T10:00:05Z"
	wantTimes(t, Request{Path: "in.log"}, append(cases, [][2]string{
		{"Mar  1 09:30:00 web cron[1]: a, b¶Mar  1 10:00:05 web last message repeated", yearless},
		{"03-01 09:30:00.000  1702  2395 D Tag: a¶03-01 10:00:05.000  1702  2395 I Tag: b", yearless},
		{"I0301 09:30:00.000000 1 main.go:5] a¶E0301 10:00:05.000000 1 main.go:6] b", yearless},
		{"[03.01 09:30:00] a.exe - open¶[03.01 10:00:05] a.exe - close", yearless},
		{"Mar  1 09:30:00 web a: from Fri Jun 17 07:07:00 2005¶Mar  1 10:00:05 web a: from Fri Jun 17 07:08:00 2005", yearless},
		{"#Date: 2026-03-01 09:00:00¶2026-03-01 09:30:00 GET /¶2026-03-01 10:00:05 GET /", morning},
		{"1500000003 2026-03-01 09:30:00 up¶1500000009 2026-03-01 10:00:05 up", morning},
		{"Opened, version two¶2026-03-01 09:30:00, Info started¶2026-03-01 10:00:05, Info stopped", morning},
		{"a INFO 2026-03-01 09:30:00 x¶Caused by: bad date 2019-01-01 00:00:00¶b INFO 2026-03-01 10:00:05 y", morning},
		{"a INFO 2026-03-01 09:30:00 x¶main thread INFO 2026-03-01 10:00:05 y", morning},
		{"2026-03-01 09:30:00,a,1¶2026-03-01 10:00:05,b,2", morning},
		{"2026-03-01 09:30:00 CET [1] LOG: up¶2026-03-01 10:00:05 CET [1] LOG: down", "asks"},
		{"03/01/2026 09:30:00 up¶03/01/2026 10:00:05 down", "asks"},
	}...))
}

func TestLogWithCommasIsNotATable(t *testing.T) {
	for _, name := range []string{"in.log", "in.txt", "in.csv"} {
		wantJob(t, name, "2026-03-01 10:00:00, Info started\n2026-03-01 10:00:01, Warning disk low\n2026-03-01 10:00:02, Info stopped\n", "format: lines", "key: [level]")
	}
}

func TestLinesWithNoTimeAreKept(t *testing.T) {
	for _, line := range []string{
		"2026-03-01 10:00:00 ERROR failed", `::1 - - [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5`,
	} {
		wantJob(t, "in.log", strings.Repeat(line+"\n", sampleLines+1)+"-- restarted --\nVersion two\n",
			"!on_error", "2 lines with no time", "\n  - {id: untimed, type: file-sink, input: without_time, path: out/in-untimed}")
	}
}

func TestLoneRowFarAheadSetsNeitherDelayNorWindow(t *testing.T) {
	wantJob(t, "in.csv", "ts\n2026-03-01 10:00:01\n2026-03-01 10:00:05\n2036-03-01 10:00:00\n2026-03-01 10:00:04\n2026-03-01 10:01:00\n",
		"delay: 1s", "tumbling: 30s", "# max_jump: 1d1s")
	// Two such rows bear each other out.
	wantJob(t, "in.csv", "ts\n2026-03-01 10:00\n2026-03-06 10:00\n2026-03-06 10:01\n2026-03-01 10:02\n", "delay: 7d", "!max_jump")
}

func TestLogsThatMixTextAndJSON(t *testing.T) {
	const first, last = "2026-03-01 09:30:00 INFO up", "2026-03-01 10:00:05 WARN down"
	const timed, timeless, epoch = `{"level":"info","ts":"2026-03-01T09:45:00Z"}`, `{"a":1}`, `{"ts":1772357400}¶{"ts":1772357401}¶{"ts":1772359205}`
	const span = " 2026-03-01T09:30:00Z 2026-03-01T10:00:05Z"
	wantTimes(t, Request{Path: "in.log"}, [][2]string{
		{timeless + "¶" + first + "¶" + last, "2" + span},
		{first + "¶" + strings.Repeat(timeless+"¶", 3) + last, "2" + span},
		{timed + "¶" + first + "¶" + last, "3" + span},
		{first + "¶" + strings.Repeat(timed+"¶", 5) + last, "7" + span},
		{timeless + "¶[2026-03-01 09:30:00] up¶[2026-03-01 10:00:05] down", "2" + span},
		{strings.Repeat(timeless+"¶", sampleLines) + strings.Repeat(first+"¶", 99) + last, "100" + span},
		{epoch + "¶" + first, "3" + span},
	})
	wantJob(t, "in.log", first+"\n"+first+"\n"+last+"\n"+timed+"\n", "Some lines are JSON")
	wantJob(t, "in.log", strings.ReplaceAll(epoch, "¶", "\n")+"\n"+first+"\n", "mixes JSON lines with text lines")
}
