package e2e

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// startWithState returns once the slow workload has published something.
func startWithState(w *workspace, flags ...string) *process {
	p := w.with(slow).start(append([]string{"run", "job.yaml", "--state", "state"}, flags...)...)
	eventually(w.t, "output", func() bool { return p.hasExited() || len(w.published("out/tumbling")) > 0 })
	return p
}

func interrupt(p *process) {
	p.signal(os.Interrupt)
	contains(p.t, p.wait(130).stderr.String(), "run the same command")
}

func TestARunResumesHoweverOftenItIsKilled(t *testing.T) {
	w, random := newWorkload(t, 4, 1000), rand.New(rand.NewPCG(4, 4))
	kills := 0
	// Each life is longer than the last, so the job ends on a machine of any speed.
	for life := 100 * time.Millisecond; ; life += life / 8 {
		p := w.with("RATE=500", "INTERVAL=50ms").start("run", "job.yaml", "--state", "state", "-n", []string{"1", "3"}[random.IntN(2)], "-p", []string{"1", "2", "4"}[random.IntN(3)])
		select {
		case <-p.exited:
		case <-time.After(life):
		}
		if p.kill(); p.exitStatus() != -1 {
			p.wait(0)
			break
		}
		kills++
	}
	if kills < 3 {
		t.Errorf("it was killed only %d times", kills)
	}
	w.sameOutput("out", "want")
	contains(t, w.run(0, "run", "job.yaml", "--state", "state").stderr.String(), "already finished")
	w.sameOutput("out", "want")
}

func TestStateThatCannotBeTrustedIsRefused(t *testing.T) {
	w := newWorkload(t, 5, slowRows)
	p := startWithState(w)
	resume := func(status int) string {
		t.Helper()
		return w.with("INTERVAL=1s").run(status, "run", "job.yaml", "--state", "state").stderr.String()
	}
	contains(t, resume(2), "another process", w.path("state"))
	interrupt(p)

	latest := slices.Max(w.glob("state/checkpoint-*"))
	files := w.filesOf(latest)
	run := files[slices.IndexFunc(files, func(path string) bool { return filepath.Ext(path) == ".sst" })]
	for _, file := range []string{w.path("state/job"), filepath.Join(latest, "manifest"), run, files[0], files[len(files)-1]} {
		whole, err := os.ReadFile(file)
		must(t, err)
		flipped := bytes.Clone(whole)
		flipped[len(flipped)/2] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:len(whole)/2]} {
			must(t, os.WriteFile(file, damaged, 0o666))
			contains(t, resume(1), file, "damaged")
		}
		must(t, os.Remove(file))
		contains(t, resume(1), file, "missing")
		must(t, os.WriteFile(file, whole, 0o666))
	}

	input := w.read("in/left-1.csv")
	for _, changed := range []string{input[:40], strings.ReplaceAll(input, "k1,", "k2,")} {
		w.write("in/left-1.csv", changed)
		contains(t, resume(1), "left-1.csv")
	}
	w.write("in/left-1.csv", input)

	contains(t, resume(0), "resumes from "+latest, "48,004 read")
	w.sameOutput("out", "want")
}
