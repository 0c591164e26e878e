package profile

import (
	"strings"
	"testing"
)

func TestLateRowsAreJudgedInTheirOwnZone(t *testing.T) {
	const hour = 3600
	const job = files + `
- {id: zoned, type: map, input: in, set: {zone: 'ts.Second() == 1 ? "Asia/Tokyo" : "America/Denver"'}}
- {id: timed, type: watermark, input: zoned, time: ts}
- {id: days, type: window, input: timed, key: [zone], tumbling: {size: 1d, timezone_from: zone}, aggregate: {n: count()}}
- {id: out, type: discard-sink, input: days}`
	// Tokyo's day ends at 15:00 UTC, and Denver's goes on.
	midnight := -epoch % (24 * hour)
	rows := []string{seconds(midnight+16*hour, midnight+14*hour+1, midnight+14*hour, midnight+13*hour)}
	if report := profileJob(t, job, rows, Options{}); report.Watermarks[0].Candidates[0].LateIn["days"] != 1 || !report.Exact {
		t.Errorf("got %+v and the caveats %q", report.Watermarks[0].Candidates[0], report.Caveats)
	}
	report := profileJob(t, job+`
- {id: hours, type: window, input: days.late, tumbling: 1h, aggregate: {n: count()}}
- {id: more, type: discard-sink, input: hours}`, rows, Options{})
	if report.Watermarks[0].Candidates[0].LateIn["hours"] != 1 || !strings.Contains(strings.Join(report.Caveats, ""), "days has timezone_from") {
		t.Errorf("got %+v and the caveats %q", report.Watermarks[0].Candidates[0], report.Caveats)
	}
}
