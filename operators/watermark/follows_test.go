package watermark

import (
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
)

// evenPlusTwo is null for rows at odd times.
const evenPlusTwo = `n % 2 == 0 ? $env["event time"] + duration("2s") : nil`

func TestTheWatermarkFollowsAnotherTime(t *testing.T) {
	r := start(t, settings{Follows: evenPlusTwo, Delay: time.Second, Emit: perRecord, AdvanceWhenIdle: true}, "a")
	r.send("a", 1, 4, 4, 9, 2)
	r.wantSent(5, eventtime.Active)
	r.restart()
	r.send("a", 3, 6)
	r.wantSent(7, eventtime.Active)
	r.wantRows("1 4 4<5 9 2<5 3<5 6")
	r.notice(operator.Silent, "a", 3*time.Second)
	r.wantSent(10, eventtime.Idle)
}

func TestRowsThatAreSetAsideMoveNoFollowedWatermark(t *testing.T) {
	r := start(t, settings{
		Time: `n == 8 ? nil : $env["event time"]`, Follows: evenPlusTwo, Strategy: operator.Choice{Name: punctuated, Decode: func(any) error { return nil }}, When: "n != 6",
		OnError: operator.OnError{OnError: "skip"},
	}, "a")
	r.send("a", 8, 2, 6, 3)
	r.wantRows("2 6 3<4")
	r.wantSent(4, eventtime.Active)
}

func TestAColumnHasTheWatermarkBeforeEachRow(t *testing.T) {
	for _, s := range []settings{{}, {MaxJump: new(time.Hour)}} {
		s.As, s.Delay = "watermark", time.Second
		r := start(t, s, "a", "b")
		r.send("a", 3, 5, 2)
		r.restart()
		r.send("b", 9, 9)
		r.send("a", 6)
		var got []int64
		for _, rows := range r.Outputs[mainOutput] {
			for row, at := range rows.Columns[2].Ints {
				if rows.Columns[2].IsNull(row) {
					at = -second
				}
				got = append(got, at/second)
			}
		}
		if want := []int64{-1, 2, 4, -1, 8, 4}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFollowsAndAsAreChecked(t *testing.T) {
	for _, c := range []struct {
		settings
		path, text string
	}{
		{settings{Follows: "n"}, "follows", "follows must be a timestamp"},
		{settings{Follows: "event time", Time: ingestion}, "follows", "wall clock"},
		{settings{Follows: "event time", MaxJump: new(time.Hour)}, "follows", "max_jump"},
		{settings{As: "n"}, "as", "already has"},
	} {
		_, err := plan(c.settings)
		heldtest.Refused(t, err, c.path, c.text)
	}
}
