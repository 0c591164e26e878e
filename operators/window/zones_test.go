package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/inspect"
)

const hour = 3600 * second

// On this day Berlin's clocks go forward to meet Johannesburg's, so their days end together.
var springForward = time.Date(2026, 3, 29, 12, 0, 0, 0, time.UTC).UnixMicro()

func localDays(column string, key ...string) settings {
	s := settings{Key: key, Settings: tumbling(24 * time.Hour)}
	s.Tumbling.TimezoneFrom = column
	return s
}

func localDay(t *testing.T, name string, at int64) windowID {
	zone, err := zones.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	year, month, day := time.UnixMicro(at).In(zone).Date()
	return windowID{name, time.Date(year, month, day, 0, 0, 0, 0, zone).UnixMicro(), time.Date(year, month, day+1, 0, 0, 0, 0, zone).UnixMicro()}
}

func TestZonesFromTheKeyAgreeWithLocalDates(t *testing.T) {
	names := []string{"Europe/Berlin", "Africa/Johannesburg", "Europe/Paris", "UTC", "Asia/Kathmandu", "Pacific/Kiritimati", "Pacific/Honolulu"}
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		s := localDays("key", "key")
		s.AllowedLateness = time.Duration(random.IntN(2)*random.IntN(30)) * time.Hour
		if random.IntN(3) == 0 {
			s.Early = new(time.Second)
		}
		job := &instances{t: t, plan: plan(t, s, false), batchRows: 1 + random.IntN(8), watermark: eventtime.None}
		job.rescale(1 + random.IntN(3))
		var condenser operator.Condenser
		if create := job.plan.Routes[0].Condenser; create != nil && random.IntN(2) == 0 {
			condenser = create(operator.Instance{BatchRows: 8})
		}
		release := func(watermark int64) {
			if condenser == nil {
				return
			}
			for _, partial := range condenser.Release(watermark) {
				for i, h := range job.running {
					if own := ownedRows(partial, []int{0}, i, len(job.running)); own.Len > 0 {
						must(h.Operator.(operator.Merger).Merge(0, own))
					}
				}
			}
		}
		want, wantLate := map[windowID]int64{}, 0
		for now := springForward - 48*hour; now < springForward+48*hour; now += random.Int64N(6) * hour {
			events := make([]event, 1+random.IntN(6))
			for i := range events {
				e := event{key: names[random.IntN(len(names))], at: now - random.Int64N(80)*hour/4 - random.Int64N(2), mark: now}
				if id := localDay(t, e.key, e.at); id.end+s.AllowedLateness.Microseconds() > now {
					want[id]++
				} else {
					wantLate++
				}
				events[i] = e
			}
			rows := batchOf(events)
			if condenser != nil {
				var err error
				rows, err = condenser.Absorb(rows, job.watermark)
				must(err)
			}
			if rows != nil {
				must(job.process(rows))
			}
			switch random.IntN(6) {
			case 0:
				release(eventtime.End)
				job.rescale(1 + random.IntN(4))
			case 1:
				must(job.sleep(time.Second))
			case 2, 3:
				release(now)
				must(job.advance(now))
			}
		}
		release(eventtime.End)
		must(job.advance(eventtime.End))

		got, gotLate := map[windowID]int64{}, 0
		for _, h := range slices.Concat(job.stopped, job.running) {
			for _, rows := range h.Outputs[mainOutput] {
				for row := range rows.Len {
					id := windowID{string(rows.Columns[0].Text(row)), rows.Columns[1].Ints[row], rows.Columns[2].Ints[row]}
					if got[id] > 0 && s.AllowedLateness == 0 && s.Early == nil {
						t.Fatalf("%+v has two results", id)
					}
					got[id] = rows.Columns[3].Ints[row]
				}
			}
			gotLate += h.Counts[operator.Late]
		}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(windowID{})); diff != "" || gotLate != wantLate {
			t.Fatalf("%d rows are late, want %d; results (-want +got):\n%s", gotLate, wantLate, diff)
		}
	})
}

func TestWindowsThatShareAnEndAreShownApart(t *testing.T) {
	h := harness.Start(t, plan(t, localDays("key", "value", "key"), true), operator.Instance{})
	rows := batchOf([]event{
		{"Europe/Berlin", springForward, 1, eventtime.None}, {"Europe/Paris", springForward, 1, eventtime.None},
		{"Africa/Johannesburg", springForward, 1, eventtime.None}, {"Asia/Tokyo", springForward, 1, springForward + 3*hour},
	})
	if err := h.Operator.Process(0, rows); err != nil {
		t.Fatal(err)
	}
	end := springForward + 10*hour
	want := []inspect.Bucket{{Start: end - 24*hour, End: end, Keys: 1}, {Start: end - 23*hour, End: end, Keys: 2}}
	if got, total := h.Operator.(inspect.Windower).OpenBuckets(); !slices.Equal(got, want) || total != 2 {
		t.Errorf("got %v of %d, want %v", got, total, want)
	}
	trace := strings.Join(harness.Lines(operator.TraceOutput.Schema, h.Outputs[traceOutput]...), "\n")
	for _, want := range []string{
		`Berlin\"  joins [2026-03-28T23:00:00Z, 2026-03-29T22:00:00Z)`,
		`Johannesburg\"  joins [2026-03-28T22:00:00Z, 2026-03-29T22:00:00Z)`,
		`Tokyo\"  missed [2026-03-28T15:00:00Z, 2026-03-29T15:00:00Z)`,
	} {
		if !strings.Contains(trace, want) {
			t.Errorf("no %s in\n%s", want, trace)
		}
	}
	if got, want := h.Plan.Shape["window"], "tumbling 1d in the zone of key, offset 0s"; got != want {
		t.Errorf("the stored shape is %q, want %q", got, want)
	}
}

func TestABadZoneIsNamed(t *testing.T) {
	planned := plan(t, localDays("key", "key"), false)
	for _, value := range []string{`null`, `""`, `"Mars/Olympus"`, `"Europe"`, `"Local"`, `"../UTC"`} {
		rows := harness.Rows(inputSchema, `["UTC",1]`, fmt.Sprintf(`[%s,1]`, value))
		rows.Times, rows.Origin = []int64{0, 0}, batch.Origin{Partition: batch.Partition{Name: "in.csv"}, FirstLine: 2}
		if rest, err := planned.Routes[0].Condenser(operator.Instance{}).Absorb(rows, eventtime.None); rest != rows || err != nil {
			t.Errorf("%s: the rows should be left to the window, but got %v, %v", value, rest, err)
		}
		err := harness.Start(t, planned, operator.Instance{}).Operator.Process(0, rows)
		for _, want := range []string{"in.csv:3: ", `"key"`, value, "IANA name"} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s in it", err, want)
			}
		}
	}
}

func TestTheZoneMustBeAStringOfTheKey(t *testing.T) {
	both := localDays("key", "key")
	both.Tumbling.Timezone = "UTC"
	for want, s := range map[string]settings{
		"add the column that holds the zone to key": localDays("key", "value"),
		`"key" is not a column of the key`:          localDays("key"),
		`"value" is of type int`:                    localDays("value", "value"),
		"both set":                                  both,
	} {
		_, err := tryPlan(s, inputSchema, false)
		heldtest.Refused(t, err, "tumbling.timezone_from", want)
	}
}
