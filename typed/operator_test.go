package typed_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
	. "github.com/tidemark/tidemark/operatortest"
	"github.com/tidemark/tidemark/typed"
)

type event struct {
	Key string
	N   int
}

type note struct{ Text string }

// inline makes an operator of a function, which also gets its main output.
type inline struct {
	build func(b *typed.Builder, say sayer)
}

type sayer func(c *typed.Context, format string, args ...any)

func (i inline) Build(b *typed.Builder) error {
	out := typed.NewOutput[note](b, "")
	i.build(b, func(c *typed.Context, format string, args ...any) { out.Emit(c, note{fmt.Sprintf(format, args...)}) })
	return nil
}

func define(build func(b *typed.Builder, say sayer), inputs ...string) operator.Definition {
	return typed.Operator("inline", "", inline{build}, inputs...)
}

func row(key string, n int, seconds float64) Step { return Row(event{key, n}).At(At(seconds)) }

func said(texts ...string) Step {
	var notes []note
	for _, text := range texts {
		notes = append(notes, note{text})
	}
	return Want(notes...)
}

func TestEachKeyHasItsOwnState(t *testing.T) {
	Run(t, Case{Operator: define(func(b *typed.Builder, say sayer) {
		sum, list, counts := typed.NewValue[int](b, "sum"), typed.NewList[int](b, "list"), typed.NewMap[int, int](b, "counts")
		typed.Handle(b, "input", func(c *typed.Context, e event) error {
			if e.N == 0 {
				sum.Clear(c)
				list.Set(c, []int{9})
				counts.Delete(c, 2)
			} else {
				total, _ := sum.Get(c)
				count, _ := counts.Get(c, e.N)
				sum.Set(c, total+e.N)
				list.Append(c, e.N)
				counts.Set(c, e.N, count+1)
			}
			total, _ := sum.Get(c)
			entries := ""
			for n, count := range counts.All(c) {
				entries += fmt.Sprintf(" %dx%d", count, n)
			}
			say(c, "%s %d %v %d%s", e.Key, total, list.Get(c), counts.Len(c), entries)
			return nil
		}).KeyBy("key")
	}), Steps: []Step{
		row("a", 2, 1), row("b\xff", 5, 1), row("a", 1, 2), row("a", 2, 3), row("a", 0, 4), row("b\xff", 5, 5),
		said("a 2 [2] 1 1x2", "b\xff 5 [5] 1 1x5", "a 3 [2 1] 2 1x1 1x2", "a 5 [2 1 2] 2 1x1 2x2", "a 0 [9] 1 1x1", "b\xff 10 [5 5] 1 2x5"),
	}})
}

func expiring(option typed.StateOption) operator.Definition {
	return define(func(b *typed.Builder, say sayer) {
		last, list, seen := typed.NewValue[int](b, "last", option), typed.NewList[int](b, "list", option), typed.NewMap[int, bool](b, "seen", option)
		typed.Handle(b, "input", func(c *typed.Context, e event) error {
			previous, _ := last.Get(c)
			say(c, "%d %v %d", previous, list.Get(c), seen.Len(c))
			last.Set(c, e.N)
			list.Append(c, e.N)
			seen.Set(c, e.N, true)
			return nil
		}).KeyBy("key")
	})
}

func TestItemsExpireWithOrWithoutAWatermark(t *testing.T) {
	for _, between := range []Step{Watermark(At(10)), Sleep(0)} {
		Run(t, Case{Operator: expiring(typed.ExpireAfter(10 * time.Second)), Steps: []Step{
			row("a", 1, 0), row("a", 2, 9), between, row("a", 3, 10), row("a", 4, 20),
			said("0 [] 0", "1 [1] 1", "2 [2] 1", "0 [] 0"),
		}})
	}
	Run(t, Case{Operator: expiring(typed.ExpireAfterWallTime(time.Minute)), Steps: []Step{
		Row(event{"a", 1}), Sleep(59 * time.Second), Row(event{"a", 2}), Sleep(time.Second), Row(event{"a", 3}), Sleep(time.Hour), Row(event{"a", 4}),
		said("0 [] 0", "1 [1] 1", "2 [2] 1", "0 [] 0"),
	}})
}

// alarms adds a timer N seconds after each row, or removes that of -N.
func alarms(ordered bool) operator.Definition {
	return define(func(b *typed.Builder, say sayer) {
		if ordered {
			b.InEventTimeOrder()
		}
		key := typed.NewKey[string](b)
		timer := typed.NewTimer(b, "alarm", func(c *typed.Context) error {
			say(c, "%s rings at %d, ended %t", key.Get(c), c.Time().Unix(), c.Ended())
			return nil
		})
		typed.Handle(b, "input", func(c *typed.Context, e event) error {
			if ordered {
				say(c, "%s %d", e.Key, e.N)
			}
			if at := c.Time().Add(time.Duration(max(e.N, -e.N)) * time.Second); e.N > 0 {
				timer.Add(c, at)
			} else {
				timer.Remove(c, at)
			}
			return nil
		}).KeyBy("key")
	})
}

func TestTimersFireInOrderOnce(t *testing.T) {
	Run(t, Case{Operator: alarms(false), Steps: []Step{
		row("b", 5, 0), row("a", 5, 0), row("a", 4, 1), row("a", 2, 1), row("a", 3, 1), row("a", -2, 2), row("c", 1, 7), row("c", 9, 8),
		Watermark(At(2)), said(),
		Watermark(At(5)), said("a rings at 3, ended false", "a rings at 5, ended false", "b rings at 5, ended false"), WantWatermark(At(5)),
		row("d", 1, 1), said("d rings at 2, ended false"),
		End(), said("c rings at 8, ended false", "c rings at 17, ended true"),
	}})
}

func TestEventTimeOrder(t *testing.T) {
	Run(t, Case{Operator: alarms(true), Steps: []Step{
		row("a", 0, 5), row("b", 0, 3), row("a", 2, 1), row("a", 0, 3),
		Watermark(At(3)), said("a 2", "a rings at 3, ended false"),
		row("z", 0, 2), Want(event{"z", 0}).On("late"),
		End(), said("b 0", "a 0", "a 0"),
	}})
}

func TestWallTimers(t *testing.T) {
	Run(t, Case{Operator: define(func(b *typed.Builder, say sayer) {
		var tick *typed.Timer
		tick = typed.NewWallTimer(b, "tick", func(c *typed.Context) error {
			say(c, "ended %t", c.Ended())
			tick.Set(c, c.Now().Add(time.Minute))
			return nil
		})
		typed.Handle(b, "input", func(c *typed.Context, _ event) error {
			tick.Set(c, c.Now().Add(time.Minute))
			return nil
		})
	}), Steps: []Step{
		Row(event{}), Sleep(50 * time.Second), Row(event{}), Sleep(50 * time.Second), said(),
		Sleep(70 * time.Second), said("ended false", "ended false"), End(), said("ended true"),
	}})
}

func TestTimersThatWouldNeverStop(t *testing.T) {
	for step, cause := range map[time.Duration]string{0: "would fire for ever", time.Second: "should stop at Context.Ended"} {
		Run(t, Case{Operator: define(func(b *typed.Builder, _ sayer) {
			var again *typed.Timer
			again = typed.NewTimer(b, "again", func(c *typed.Context) error { again.Set(c, c.Time().Add(step)); return nil })
			typed.Handle(b, "input", func(c *typed.Context, _ event) error { again.Set(c, c.Time()); return nil })
		}), Steps: []Step{row("a", 0, 1), End(), WantError(cause)}})
	}
}

func TestTwoInputsAndASideOutput(t *testing.T) {
	type payment struct {
		OrderID string
		Cents   *int
	}
	Run(t, Case{Operator: define(func(b *typed.Builder, say sayer) {
		owed, strays := typed.NewValue[int](b, "owed"), typed.NewOutput[payment](b, "strays")
		typed.Handle(b, "orders", func(c *typed.Context, e event) error { owed.Set(c, e.N); return nil }).KeyBy("key")
		typed.Handle(b, "payments", func(c *typed.Context, p payment) error {
			if n, ordered := owed.Get(c); ordered {
				say(c, "%s owes %d", p.OrderID, n-*p.Cents)
			} else {
				strays.Emit(c, p)
			}
			return nil
		}).KeyBy("order_id")
		b.OnWatermark(func(c *typed.Context) error { say(c, "watermark %d", c.Watermark().Unix()); return nil })
	}, "orders", "payments"), Steps: []Step{
		row("a", 7, 1), Row(payment{"a", new(3)}).On("payments").At(At(2)), Row(payment{OrderID: "b"}).On("payments").At(At(2)),
		said("a owes 4"), Want(payment{OrderID: "b"}).On("strays"),
		Watermark(At(2)), said("watermark 2"),
	}})
}

func TestANullNeedsAPointer(t *testing.T) {
	type sparse struct {
		Key string
		N   *int
	}
	type skipped struct{ Raw string }
	echo := define(func(b *typed.Builder, say sayer) {
		typed.Handle(b, "input", func(c *typed.Context, e event) error { say(c, "%d", e.N); return nil })
	})
	Run(t, Case{Operator: echo, Steps: []Step{Row(sparse{Key: "a"}), WantError(`rows:1: "n" is null, which typed_test.event.N cannot hold`)}})
	Run(t, Case{Operator: echo, Settings: "on_error: skip", Steps: []Step{
		Row(sparse{Key: "a"}), Row(sparse{"a", new(1)}), said("1"), Want(skipped{`{"key":"a","n":null}`}).On("errors"),
	}})
}

func TestAsyncKeepsOrderAndItsBound(t *testing.T) {
	var running, most atomic.Int32
	var lock sync.Mutex
	Run(t, Case{Operator: define(func(b *typed.Builder, say sayer) {
		timer := typed.NewTimer(b, "after", func(c *typed.Context) error { say(c, "timer"); return nil })
		typed.HandleAsync(b, "input", 3, func(_ context.Context, e event) (int, error) {
			lock.Lock()
			most.Store(max(most.Load(), running.Add(1)))
			lock.Unlock()
			defer running.Add(-1)
			time.Sleep(time.Duration(e.N) * time.Millisecond)
			if e.N == 0 {
				return 0, errors.New("the service refused")
			}
			return 2 * e.N, nil
		}, func(c *typed.Context, _ event, doubled int) error {
			say(c, "%d", doubled)
			timer.Set(c, At(5))
			return nil
		})
	}), Steps: []Step{
		row("a", 30, 1), row("a", 20, 2), row("a", 10, 3), row("a", 9, 4), Watermark(At(5)), row("a", 1, 6),
		said("60", "40", "20", "18", "timer", "2"), WantWatermark(At(5)),
		row("a", 0, 7), WantError("the service refused"),
	}})
	if most.Load() > 3 {
		t.Errorf("%d calls ran at once", most.Load())
	}
}

func TestMistakesAreFoundAtValidation(t *testing.T) {
	ignore := func(*typed.Context, event) error { return nil }
	type private struct{ count int } //nolint:unused // Its name is the mistake.
	type misspelt struct{ Kye string }
	type mistyped struct{ Key float64 }
	type shadowing struct {
		event
		N int
	}
	type timeAndMore struct {
		time.Time
		N int
	}
	for cause, build := range map[string]func(b *typed.Builder, _ sayer){
		"two fields stored as N":        func(b *typed.Builder, _ sayer) { typed.NewValue[shadowing](b, "v") },
		"embeds time.Time":              func(b *typed.Builder, _ sayer) { typed.NewValue[timeAndMore](b, "v") },
		"private.count is not exported": func(b *typed.Builder, _ sayer) { typed.NewValue[private](b, "v") },
		"which a checkpoint cannot":     func(b *typed.Builder, _ sayer) { typed.NewList[error](b, "v") },
		`"v" is declared twice`:         func(b *typed.Builder, _ sayer) { typed.NewValue[int](b, "v"); typed.NewList[int](b, "v") },
		`nothing handles the input`:     func(*typed.Builder, sayer) {},
		`there is no input "left"`:      func(b *typed.Builder, _ sayer) { typed.Handle(b, "left", ignore).KeyBy("key") },
		`no column "kee"`:               func(b *typed.Builder, _ sayer) { typed.Handle(b, "input", ignore).KeyBy("kee") },
		"does not suit this operator":   func(b *typed.Builder, _ sayer) { typed.NewKey[int](b); typed.Handle(b, "input", ignore).KeyBy("key") },
		`name "errors" is taken`:        func(b *typed.Builder, _ sayer) { typed.NewOutput[note](b, "errors"); typed.Handle(b, "input", ignore) },
		`needs a column "kye"`: func(b *typed.Builder, _ sayer) {
			typed.Handle(b, "input", func(*typed.Context, misspelt) error { return nil })
		},
		`"key" has the type string`: func(b *typed.Builder, _ sayer) {
			typed.Handle(b, "input", func(*typed.Context, mistyped) error { return nil })
		},
	} {
		Run(t, Case{Operator: define(build), Steps: []Step{row("a", 1, 1), WantError(cause)}})
	}
}

func TestABadRowFollowsOnError(t *testing.T) {
	type skipped struct{ Cause string }
	folder := regexp.MustCompile(`^/.*/TestABadRow.*/out$`)
	Run(t, Case{Settings: "on_error: skip", Operator: define(func(b *typed.Builder, say sayer) {
		typed.HandleAsync(b, "input", 2, func(ctx context.Context, e event) (string, error) {
			if e.N == 0 {
				return "", typed.BadRow(errors.New("no such account"))
			}
			return typed.Path(ctx, "out")
		}, func(c *typed.Context, _ event, path string) error { say(c, "%t", folder.MatchString(path)); return nil })
	}), Steps: []Step{row("a", 0, 1), row("a", 1, 1), said("true"), Want(skipped{"no such account"}).On("errors")}})
}
