package transform

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/window/shape"
)

func planWindowRows(windows shape.Settings, as ...string) (*operator.Plan, error) {
	return (&windowRowsSettings{windows, as}).Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream}})
}

func TestWindowRowsAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		micros := func(n int64) time.Duration { return time.Duration(n) * time.Microsecond }
		step, offset := 1+random.Int64N(6), random.Int64N(5)
		size := step * (1 + random.Int64N(4))
		slide, windows := size, shape.Settings{Cumulating: &shape.Cumulating{Size: micros(size), Step: micros(step), Offset: micros(offset)}}
		if random.IntN(3) > 0 {
			slide, step = 1+random.Int64N(8), size
			windows = shape.Settings{Sliding: &shape.Sliding{Size: micros(size), Slide: micros(slide), Offset: micros(offset)}}
		}
		rows, unassigned := heldtest.Partition(random), 0
		var want []string
		for _, r := range rows {
			before := len(want)
			for start := offset - 100*slide; start <= r.Time; start += slide {
				for end := start + step; end <= start+size; end += step {
					if r.Time < end {
						want = append(want, heldtest.Line(fmt.Sprintf(`{"key":%s,"value":%s,"from":%q,"to":%q}`, r.Key, r.Value, eventtime.Format(start), eventtime.Format(end)), end-1))
					}
				}
			}
			if len(want) == before {
				unassigned++
			}
		}
		plan, err := planWindowRows(windows, "from", "to")
		if err != nil {
			t.Fatal(err)
		}
		f := heldtest.Play(t, random, plan, rows)
		if f.Expect(mainOutput, want...); f.Count(operator.Unassigned) != unassigned {
			t.Errorf("counted %d rows as unassigned, want %d", f.Count(operator.Unassigned), unassigned)
		}
	})
}

func TestCopiesOfALargeRowKeepItsMarkAndComeInSmallBatches(t *testing.T) {
	plan, err := planWindowRows(shape.Settings{Sliding: &shape.Sliding{Size: 20 * time.Second, Slide: time.Second}}, "from", "to")
	if err != nil {
		t.Fatal(err)
	}
	f, large := heldtest.Launch(t, plan, 4096), heldtest.At(5, strings.Repeat("x", mostRepeatedBytes/8), 1)
	large.Mark, large.Position = 9, batch.Position{Partition: "p", Row: 7}
	f.Send(0, heldtest.Batch(large))
	copies := 0
	for _, rows := range f.First().Outputs[mainOutput] {
		if last := rows.Len - 1; rows.Len > 8 || rows.Mark(last) != large.Mark || rows.Position(last) != large.Position {
			t.Errorf("got %d rows, with the marks %v and the positions %v", rows.Len, rows.Marks, rows.Origin.Positions)
		}
		copies += rows.Len
	}
	if copies != 20 {
		t.Errorf("got %d copies, want 20", copies)
	}
}

func TestWindowRowsIsChecked(t *testing.T) {
	minute := shape.Settings{Tumbling: &shape.Tumbling{Size: shape.Size{Duration: time.Minute}}}
	_, err := planWindowRows(minute, "from")
	heldtest.Refused(t, err, "as", "two names")
	_, err = planWindowRows(minute, "from", "key")
	heldtest.Refused(t, err, "as.1", "already has")
	minute.Tumbling.TimezoneFrom = "zone"
	_, err = planWindowRows(minute, "from", "to")
	heldtest.Refused(t, err, "tumbling.timezone_from", "no column")
}

func TestARowThatFailsBlamesItsSetting(t *testing.T) {
	for path, settings := range map[string]operator.Settings{
		"where": &filterSettings{Where: "int(key) > 0"},
		"items": &unnestSettings{Items: "[int(key)]"},
		"set.b": &mapSettings{Set: operator.Named[operator.Expression]{{Name: "a", Value: "1"}, {Name: "b", Value: "int(key)"}}},
	} {
		plan, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream}})
		if err != nil {
			t.Fatal(err)
		}
		heldtest.Refused(t, heldtest.Launch(t, plan, 10).First().Operator.Process(0, heldtest.Batch(heldtest.At(1, "one", 1))), path, "one")
	}
}
