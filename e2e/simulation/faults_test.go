package simulation

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/task"
)

func TestAStalledSinkBoundsWhatIsRead(t *testing.T) {
	forSeeds(t, func(count maker) {
		// The rows come once all instances are up, so each closes a window and makes work for the sink.
		source := files(ending(later(time.Second, every(1, 0, 399))))
		w := count(source, perRecord, "tumbling: 1s")
		w.batchRows, w.creditBytes, w.stalled = 2, 2<<10, "results"
		w.start()
		if w.runTo(5 * time.Second); source.partitions[0].read > 100 {
			w.fatalf("%d rows were read", source.partitions[0].read)
		}
		w.unstall()
		if w.finish(); len(w.published("results")) != 400 || len(w.setbacks) > 0 {
			w.fatalf("%d windows fired, after the setbacks %v", len(w.published("results")), w.setbacks)
		}
	})
}

func TestManyFilesShareAFewReaders(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(4) {
		var partitions []*partition
		for range 400 {
			partitions = append(partitions, ending(at(1, 2, 13)))
		}
		source := files(partitions...)
		w := counting(t, seed, tenSeconds, []clocked{{source, perRecord}})
		w.batchRows = 1
		w.run().expectWindows("[0, 10) 800", "[10, 20) 400")
		if source.mostOpen > 140 || source.open != 0 {
			w.fatalf("%d readers were open at once, and %d still are", source.mostOpen, source.open)
		}
	}
}

// tamperWith loses the nth item that crosses the network, or has the next on its channel overtake it.
func (w *world) tamperWith(nth int, overtaken bool) (tampered *bool) {
	var held packet
	tampered = new(bool)
	w.network = func(p packet) {
		item, isItem := p.message.(*task.Envelope)
		if isItem {
			if nth--; nth == 0 {
				held, *tampered = p, true
				return
			}
		}
		w.deliver(p)
		if isItem && overtaken && p.to == held.to && item.Channel == held.message.(*task.Envelope).Channel {
			w.deliver(held)
			overtaken = false
		}
	}
	return tampered
}

func TestEveryLostOrReorderedItemIsNoticed(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(2) {
		for _, overtaken := range []bool{false, true} {
			for nth := 1; ; nth++ {
				w := counting(t, seed, tenSeconds, []clocked{{files(ending(at(1, 12, 3)), ending(at(2, 25))), perRecord}})
				w.nodes, w.batchRows = 100, 1
				w.setParallelism(2)
				tampered := w.tamperWith(nth, overtaken)
				w.run().expectWindows("[0, 10) 2", "[10, 20) 1", "[20, 30) 1")
				w.expectLate(3)
				if !*tampered && nth > 1 {
					break
				}
				w.expectSetback("lost or reordered")
			}
		}
	}
}

func TestACutLinkRestartsTheJob(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(1, 12))), byTS, tenSeconds)
		w.nodes = 100
		w.network = func(p packet) {
			if w.attempts > 1 {
				w.deliver(p)
			}
		}
		w.run().expectWindows("[0, 10) 1", "[10, 20) 1")
		w.expectSetback("has stopped answering")
	})
}

func TestLostCreditsOnlySlowTheJob(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(every(1, 0, 19))), byTS, tenSeconds)
		w.nodes, w.batchRows, w.creditBytes = 3, 2, 1
		w.network = func(p packet) {
			if _, isCredit := p.message.(task.Credit); !isCredit || !w.oneIn(4) {
				w.deliver(p)
			}
		}
		if w.run().expectWindows("[0, 10) 10", "[10, 20) 10"); len(w.setbacks) > 0 {
			w.fatalf("the job was restarted: %v", w.setbacks)
		}
	})
}

func (w *world) expectSetback(cause string) {
	w.t.Helper()
	if len(w.setbacks) != 1 || !strings.Contains(w.setbacks[0].Error(), cause) {
		w.fatalf("the job was restarted for %v, want %q", w.setbacks, cause)
	}
}

// bomb is a sink that panics in the method that it names.
type bomb struct {
	in  string
	ctx operator.Context
}

func (b bomb) explodeIn(method string) error {
	if b.in == method {
		panic("boom")
	}
	return nil
}

func (b bomb) Process(int, *batch.Batch) error {
	if err := b.ctx.Await(func(context.Context) error { return b.explodeIn("Await") }); err != nil {
		return err
	}
	return b.explodeIn("Process")
}

func (b bomb) Advance(watermark int64) (int64, error) { return watermark, b.explodeIn("Advance") }
func (b bomb) Snapshot() ([]operator.Table, error)    { return nil, b.explodeIn("Snapshot") }
func (b bomb) Prepare(uint64) error                   { return b.explodeIn("Prepare") }
func (b bomb) Commit(uint64) error                    { return b.explodeIn("Commit") }

func TestAPanicFailsTheJobWithItsOperatorAndStack(t *testing.T) {
	t.Parallel()
	const job = "operators: [{id: in, type: script}, {id: faulty, type: bomb, input: in}]"
	for _, method := range []string{"New", "Process", "Await", "Advance", "Snapshot", "Prepare", "Commit"} {
		definition := define("bomb", []string{"input"}, func(*operator.Planner) *operator.Plan {
			return &operator.Plan{New: func(ctx operator.Context) (operator.Operator, error) {
				return bomb{method, ctx}, bomb{in: method}.explodeIn("New")
			}}
		})
		for _, seed := range seeds(10) {
			source := files(ending(at(1, 2)), ending(at(3)))
			w := newWorld(t, seed, job, map[string]*script{"in": source}, definition)
			w.rescaleAtRandom()
			w.start()
			if w.expectFailure(`operator "faulty"`, "panic: boom", "bomb.explodeIn"); source.open != 0 {
				w.fatalf("%d readers are still open", source.open)
			}
		}
	}
}
