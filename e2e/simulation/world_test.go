package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/runtime/graph"
)

// stuckAfter is how long no row may move before a job counts as deadlocked.
const stuckAfter = 20 * time.Second

// world is one job and all that surrounds it. A test may change its settings before start.
type world struct {
	scheduler
	coordinator
	storage
	t    *testing.T
	seed uint64
	text string
	job  *graph.Graph

	batchRows, creditBytes, nodes int
	network                       func(packet)
	// waited is set by blocking work that takes time, to put its result off.
	waited time.Duration
	// stalled names an operator whose blocking work waits in stalledWork.
	stalled     string
	stalledWork []func()
	// idles is set if the job lets a watermark pass a row that is on time for its partition.
	idles   bool
	mayFail bool

	scripts map[string]*script
	ledger  ledger
	// lastMoved is when a row was last sent.
	lastMoved time.Duration
	// broken is the first promise that a task broke.
	broken string
}

// newWorld compiles a job whose sources, of type script, play the scripts with their ids.
func newWorld(t *testing.T, seed uint64, text string, scripts map[string]*script, extra ...operator.Extension) *world {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	w := &world{
		scheduler: scheduler{random: random}, t: t, seed: seed, text: text, scripts: scripts,
		batchRows: pick(random, 1, 3, 8, 4096), creditBytes: pick(random, 1, 4<<10, 24<<10, 1<<20), nodes: pick(random, 1, 1, 2, 3),
		ledger: ledger{prepared: map[string][]string{}, published: map[string][]string{}}, storage: newStorage(random, seed),
	}
	registry := builtin.Registry(append(extra, w.scriptSource(), w.ledgerSink())...)
	var err error
	w.job, err = jobs.Compile(jobs.Definition{Text: []byte(text), File: "job.yaml", Dir: "/"}, registry)
	w.must(err)
	w.idles = slices.ContainsFunc(w.job.Nodes, func(node *graph.Node) bool {
		return node.Plan.Assigner != nil && node.Plan.Assigner.IdleAfter > 0
	})
	w.network = w.deliver
	w.tick()
	return w
}

// failf may be called from inside a task, so it leaves it to runUntil to stop the test.
func (w *world) failf(format string, args ...any) {
	if w.broken == "" {
		w.broken = fmt.Sprintf(format, args...)
	}
}

func (w *world) must(err error) {
	if err != nil {
		w.t.Helper()
		w.fatalf("%v", err)
	}
}

func (w *world) fatalf(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("with -seed %d: %s\n%s", w.seed, fmt.Sprintf(format, args...), w.describe())
}

func (w *world) describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "at %v, attempt %d, batches of %d, credit %d, %d nodes, budget %d\n%s\n", w.elapsed, w.attempts, w.batchRows, w.creditBytes, w.nodes, w.budget, w.text)
	for id, s := range w.scripts {
		for _, p := range s.partitions[:min(len(s.partitions), 8)] {
			fmt.Fprintf(&text, "%s/%s: %v\n", id, p.name, p.rows[:min(len(p.rows), 50)])
		}
	}
	if w.current != nil {
		for _, h := range slices.Concat(w.current.hosts...) {
			status := h.task.Status()
			fmt.Fprintf(&text, "%s#%d: %v, blocked %t, saved %d\n", h.id(), h.self.Index, status.Progress, status.Blocked, status.Saved.Checkpoint)
		}
	}
	return text.String()
}

// runUntil takes steps until the condition holds. It fails the test if the job fails or is stuck.
func (w *world) runUntil(condition func() bool) {
	w.t.Helper()
	for w.lastMoved = w.elapsed; !condition(); {
		w.step()
		switch {
		case w.broken != "":
			w.fatalf("%s", w.broken)
		case w.failure != nil && !w.mayFail:
			w.fatalf("the job failed: %v", w.failure)
		case w.elapsed > w.lastMoved+stuckAfter:
			w.fatalf("deadlock: no row has moved for %v", stuckAfter)
		}
	}
}

// runTo runs until the clock reads this long after dawn.
func (w *world) runTo(elapsed time.Duration) {
	w.t.Helper()
	// Without a timer of its own, the clock could skip far past it.
	w.after(elapsed-w.elapsed, func() {})
	w.runUntil(func() bool { return w.elapsed >= elapsed })
}

// finish runs until the job has ended or is suspended, and its tasks are closed.
func (w *world) finish() {
	w.t.Helper()
	w.runUntil(func() bool { return w.current == nil && w.unclosed == 0 && w.pruning == 0 })
	if w.checkKept(); w.finished {
		w.checkPruned()
		w.checkNoStateIsLeft()
	}
}

// expectFailure runs until the job fails for good, with an error that holds all of these.
func (w *world) expectFailure(parts ...string) {
	w.t.Helper()
	w.mayFail = true
	w.finish()
	for _, part := range parts {
		if w.failure == nil || !strings.Contains(w.failure.Error(), part) {
			w.fatalf("the job ended with %v, want an error with %q", w.failure, part)
		}
	}
}

// cancel abandons the job.
func (w *world) cancel() {
	w.t.Helper()
	w.stop()
	w.unstall()
	w.finish()
}

func (w *world) unstall() {
	for _, work := range w.stalledWork {
		w.soon(work)
	}
	w.stalled, w.stalledWork = "", nil
}

// checkpoint takes one, and waits until the sinks have published all that came before it.
func (w *world) checkpoint() {
	w.t.Helper()
	w.runUntil(func() bool { return !w.checkpointing() })
	w.beginCheckpoint(false)
	w.runUntil(func() bool { return w.current == nil || !w.checkpointing() && w.current.committed() })
}

// rescale sets each operator's parallelism for the attempts to come.
func (w *world) rescale(parallelism func() int) {
	rescaled := *w.job
	rescaled.Nodes = nil
	for _, node := range w.job.Nodes {
		resized := *node
		if !node.Plan.Single {
			resized.Parallelism = parallelism()
		}
		rescaled.Nodes = append(rescaled.Nodes, &resized)
	}
	w.job = &rescaled
}

func (w *world) setParallelism(parallelism int) { w.rescale(func() int { return parallelism }) }

func (w *world) rescaleAtRandom() {
	usual := pick(w.random, 1, 1, 2, 2, 3)
	w.rescale(func() int { return pick(w.random, usual, usual, usual, 1, 1+w.random.IntN(5)) })
}
