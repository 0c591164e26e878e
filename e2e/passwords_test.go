package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const jobWithPassword = `
checkpoint: 20ms
operators:
  - {id: rows, type: generator-source, rate: 200}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1000d, aggregate: {n: 'count_if(key != "${WORD}")'}}
  - {id: results, type: discard-sink, input: counts}
`

func TestAPasswordIsInNoCheckpointAndStillHasToFit(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	const password = "hunter2hunter2"
	// checkpointed returns all that a run has stored, once it has been stopped with rows in its windows.
	checkpointed := func(variable string) (stored string) {
		w.write("job.yaml", strings.Replace(jobWithPassword, "WORD", variable, 1))
		before := w.glob("state/checkpoint-*")
		p := w.with(variable+"="+password).start("run", "job.yaml", "--state", "state")
		eventually(t, "the last run's checkpoints to be replaced", func() bool {
			isOld := func(folder string) bool { return slices.Contains(before, folder) }
			return p.hasExited() || len(w.glob("state/shared/*-counts.*")) > 1 && !slices.ContainsFunc(w.glob("state/checkpoint-*"), isOld)
		})
		p.signal(os.Interrupt)
		p.wait(130)
		for _, path := range w.glob("state/*/*") {
			stored += w.read(strings.TrimPrefix(path, w.dir))
		}
		return stored
	}
	refusesAnother := func() {
		w.write("job.yaml", strings.Replace(jobWithPassword, "WORD", "MY_SECRET", 1))
		refusal := w.with("MY_SECRET=another-one").run(2, "run", "job.yaml", "--state", "state").stderr.String()
		if contains(t, refusal, "aggregate, or the password in it, has changed"); strings.Contains(refusal, password) {
			t.Errorf("the password shows in: %s", refusal)
		}
	}
	// Under a plain name, it is stored as format 1 stored all.
	contains(t, checkpointed("WORD"), password)
	refusesAnother()
	if strings.Contains(checkpointed("MY_SECRET"), password) {
		t.Error("the password is in a checkpoint")
	}
	refusesAnother()
	contains(t, checkpointed("WORD"), password)
}

func TestAPasswordIsInNoFailureOrWarning(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).with("MY_TOKEN=hunter2hunter2")
	for onError, status := range map[string]int{"fail": 1, "skip": 0} {
		w.write("job.yaml", `
operators:
  - {id: rows, type: generator-source, rows: 3}
  - {id: parsed, type: map, input: rows, on_error: `+onError+`, set: {n: 'int(key + "${MY_TOKEN}")'}}
  - {id: results, type: discard-sink, input: parsed}
`)
		said := w.run(status, "run", "job.yaml").stderr.String()
		if contains(t, said, "***"); strings.Contains(said, "hunter2") {
			t.Errorf("the password shows in: %s", said)
		}
	}
}
