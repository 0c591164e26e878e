package join

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func TestWindowsTakeTheirZoneFromTheKey(t *testing.T) {
	const berlin, johannesburg, hour = "Europe/Berlin", "Africa/Johannesburg", int64(time.Hour / time.Microsecond)
	settings := tumbling(pairing("full", "l", "left.value", "r", "right.value"), 24*hour)
	settings.Tumbling.TimezoneFrom = "key"
	// Both zones' days end here, but Berlin's lasts 23 hours.
	end := time.Date(2026, 3, 29, 22, 0, 0, 0, time.UTC).UnixMicro()
	f := launch(t, settings)
	f.Send(left, heldtest.Batch(at(end-1, berlin, 1), at(end-1, johannesburg, 2)))
	want := []inspect.Bucket{{Start: end - 24*hour, End: end}, {Start: end - 23*hour, End: end}}
	if got, _ := f.First().Operator.(inspect.Windower).OpenBuckets(); !slices.Equal(got, want) {
		t.Errorf("the open windows are %v, want %v", got, want)
	}
	f.Rescale(3)
	f.Send(right, heldtest.Batch(at(end-24*hour, berlin, 3), at(end-24*hour, johannesburg, 4)))
	f.Rescale(1)
	f.Advance(end)
	f.Send(right, heldtest.Batch(at(end-1, berlin, 5)))
	result := func(values string, start, end int64) string {
		return heldtest.Line(fmt.Sprintf(`{%s,"window_start":%q,"window_end":%q}`, values, eventtime.Format(start), eventtime.Format(end)), end-1)
	}
	f.Expect(mainOutput, result(`"l":1,"r":null`, end-23*hour, end), result(`"l":2,"r":4`, end-24*hour, end), result(`"l":null,"r":3`, end-47*hour, end-23*hour))
	f.Expect(1+right, at(end-1, berlin, 5).Line())
	if err := f.First().Operator.Process(right, heldtest.Batch(at(end, "Berlin", 6))); err == nil || !strings.Contains(err.Error(), `"Berlin" is not a time zone`) {
		t.Errorf("got %v", err)
	}
}
