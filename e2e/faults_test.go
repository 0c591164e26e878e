package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var (
	faultSeeds = flag.Int("seeds", 2, "how many seeds TestFaults runs; each injects every kind of fault once. Above 2, more edits of scripts are tried too")
	firstSeed  = flag.Int("seed", 1, "the first of those seeds")
)

const faultWorkers = 3

// ordeal is one job, and the faults that are done to it.
type ordeal struct {
	*cluster
	id     string
	random *rand.Rand
}

type fault struct {
	name string
	// inject returns once the fault has cost the job its attempt.
	inject func(o *ordeal, before jobStatus)
}

var faults = []fault{
	{"kill a worker", func(o *ordeal, before jobStatus) { o.victim(before).kill() }},
	{"stall a worker and wake it late", (*ordeal).stall},
	{"cut connections", (*ordeal).cutConnections},
	{"kill between prepare and commit", (*ordeal).killBeforeCommit},
	{"kill during recovery", (*ordeal).killDuringRecovery},
}

func TestFaults(t *testing.T) {
	t.Parallel()
	endure(t, *faultSeeds, faults, func(w *workspace) *cluster { return startCluster(w, faultWorkers, "--failure-timeout", "2s") })
}

// endure does each fault once to each seed's job, and compares its output with an undisturbed run's.
func endure(t *testing.T, seeds int, faults []fault, start func(*workspace) *cluster) {
	survived := 0
	for seed := uint64(*firstSeed); seed < uint64(*firstSeed+seeds); seed++ {
		passed := t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			c := start(newWorkload(t, seed, slowRows))
			o := &ordeal{c, c.submitSlowly(), rand.New(rand.NewPCG(seed, 1))}
			for _, next := range o.random.Perm(len(faults)) {
				o.pause(600 * time.Millisecond)
				before := o.untilProcessing(o.id, 0)
				faults[next].inject(o, before)
				o.replenish(faultWorkers)
				after := o.untilProcessing(o.id, before.Attempt)
				t.Logf("%s: attempt %d, checkpoint %d: %s", faults[next].name, after.Attempt, after.Checkpoint.Number, after.Restarts[len(after.Restarts)-1].Cause)
			}
			o.finishQuickly(o.id)
		})
		if passed {
			survived += len(faults)
		}
	}
	t.Logf("%d faults survived", survived)
}

func (o *ordeal) pause(most time.Duration) { time.Sleep(time.Duration(o.random.Int64N(int64(most)))) }

func (o *ordeal) victim(status jobStatus) *worker {
	busy := o.busyWorkers(status)
	return busy[o.random.IntN(len(busy))]
}

func (o *ordeal) stall(before jobStatus) {
	zombie := o.victim(before)
	zombie.signal(syscall.SIGSTOP)
	o.untilProcessing(o.id, before.Attempt)
	o.pause(500 * time.Millisecond)
	zombie.signal(syscall.SIGCONT)
}

// cutConnections goes on until one of the cuts has lost a message.
func (o *ordeal) cutConnections(before jobStatus) {
	cuts := 0
	o.until(o.id, "a cut to lose a message", func(s jobStatus) bool {
		o.workers[o.random.IntN(len(o.workers))].proxy.cut()
		o.pause(40 * time.Millisecond)
		cuts++
		return cuts >= 10 && s.Attempt > before.Attempt
	})
}

func (o *ordeal) killBeforeCommit(jobStatus) {
	var workers []*process
	for _, w := range o.workers {
		workers = append(workers, w.process)
	}
	o.freezeBeforeCommit(workers...)
	for _, w := range workers {
		w.kill()
	}
}

// freezeBeforeCommit stops processes with output prepared and not published.
// In half of the cases, that output's checkpoint has its manifest.
func (o *ordeal) freezeBeforeCommit(processes ...*process) {
	needsManifest := o.random.IntN(2) == 0
	caught := func() bool {
		return slices.ContainsFunc(o.glob("out/pairs/.part-*"), func(path string) bool {
			var checkpoint int
			_, err := fmt.Sscanf(path[strings.LastIndex(path, ".part-"):], ".part-%d-", &checkpoint)
			return err == nil && checkpoint > 0 &&
				(!needsManifest || len(o.glob(fmt.Sprintf(".tidemark/jobs/%s/checkpoint-%08d/manifest", o.id, checkpoint))) > 0)
		})
	}
	signalAll := func(signal syscall.Signal) {
		for _, p := range processes {
			p.signal(signal)
		}
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			o.t.Fatal("never caught output between prepare and commit")
		}
		if !caught() {
			continue
		}
		signalAll(syscall.SIGSTOP)
		time.Sleep(20 * time.Millisecond)
		if caught() {
			return
		}
		signalAll(syscall.SIGCONT)
	}
}

func (o *ordeal) killDuringRecovery(before jobStatus) {
	o.victim(before).kill()
	recovering := o.until(o.id, "the next attempt", func(s jobStatus) bool { return s.Attempt > before.Attempt && len(o.busyWorkers(s)) > 0 })
	o.victim(recovering).kill()
	o.replenish(faultWorkers)
	o.untilProcessing(o.id, recovering.Attempt)
}
