package typed

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestAlarmsFireInOrderWhileOthersAreSetAndTakenBack(t *testing.T) {
	random, timer := rand.New(rand.NewPCG(1, 0)), &Timer{}
	var q alarms
	var pending []*alarm
	change := func(now int64) {
		if i := random.IntN(2*len(pending) + 20); i < len(pending) {
			q.turnOff(pending[i])
			pending = slices.Delete(pending, i, i+1)
		} else if random.IntN(2) == 0 {
			a := &alarm{timer: timer, entry: &entry{key: strconv.Itoa(random.Int())}, at: now + random.Int64N(2)*random.Int64N(500)}
			q.add(a)
			pending = append(pending, a)
		}
	}
	for now := range int64(500) {
		for range 20 {
			change(now)
		}
		for {
			slices.SortFunc(pending, firesAfter)
			var want *alarm
			if last := len(pending) - 1; last >= 0 && pending[last].at <= now {
				want, pending = pending[last], pending[:last]
			}
			if got := q.first(now); got != want {
				t.Fatalf("at %d, got %+v, want %+v", now, got, want)
			} else if got == nil {
				break
			}
			q.turnOff(want)
			change(now)
			q.upcoming(now+random.Int64N(20), random.IntN(2)*random.IntN(5), func(*entry) bool { return true })
		}
		if q.queue.Len() > 2*len(pending)+20 {
			t.Fatalf("it holds %d alarms for %d that are pending", q.queue.Len(), len(pending))
		}
	}
}
