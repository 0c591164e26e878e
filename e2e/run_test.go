package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endlessJob prints a count for every second of generated rows.
const endlessJob = `
name: endless
parallelism: 3
operators:
  - {id: rows, type: generator-source, rate: 1000, step: 10ms}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1s, aggregate: {n: count()}}
  - {id: results, type: stdout-sink, input: counts}
`

func TestEveryExampleRuns(t *testing.T) {
	examples, err := filepath.Glob("../examples/*/job.yaml")
	must(t, err)
	if len(examples) == 0 {
		t.Fatal("found no examples")
	}
	for _, job := range examples {
		// The plain binary lacks the operators of an example that has a program of its own.
		if _, err := os.Stat(filepath.Join(filepath.Dir(job), "main.go")); err == nil {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(job)), func(t *testing.T) {
			w := copyOf(t, filepath.Dir(job))
			alone := strings.Fields(w.run(0, "run", "job.yaml").stdout.String())
			if len(alone) == 0 {
				t.Error("it printed nothing")
			}
			sameRows(t, "stdout on three nodes", strings.Fields(w.run(0, "run", "job.yaml", "-n", "3", "-p", "3").stdout.String()), alone)
		})
	}
}

func TestTheTraceTellsTheExampleInOrder(t *testing.T) {
	p := copyOf(t, "../examples/watermarks").run(0, "run", "job.yaml", "--trace")
	contains(t, p.stdout.String(), `"window_end":"1970-01-01T00:00:05Z","n":5,"seconds":[1,2,3,4,4]}`)
	contains(t, strings.Join(strings.Fields(p.stderr.String()), " "),
		"row 8s joins [5s, 10s) windows watermark 5s windows fire [0s, 5s) n=5 seconds=[1,2,3,4,4] windows late 4s missed [0s, 5s)",
		"10 read, 1 late, 0 skipped, 2 written")
}

func TestAWindowFiresWhileStdinIsOpen(t *testing.T) {
	for _, nodes := range []string{"1", "3"} {
		t.Run(nodes, func(t *testing.T) {
			t.Parallel()
			p := copyOf(t, "../examples/watermarks").start("run", "stdin.yaml", "--nodes", nodes, "--parallelism", nodes, "--trace")
			p.typeLines("1", "4", "5", "2", "3", "6", "4", "7")
			p.await(&p.stderr, `watermark +4s`)
			if early := p.stdout.String(); early != "" {
				t.Fatalf("before the 8, it printed %s", early)
			}
			p.typeLines("8")
			p.await(&p.stdout, `"window_end":"1970-01-01T00:00:05Z","n":5}`)
			p.typeLines("4")
			must(t, p.stdin.Close())
			contains(t, p.wait(0).stderr.String(), "10 read, 1 late, 0 skipped, 2 written")
		})
	}
}

func startEndless(t *testing.T, flags ...string) *process {
	w := newWorkspace(t)
	w.write("job.yaml", endlessJob)
	p := w.start(append([]string{"run", "job.yaml", "--nodes", "3"}, flags...)...)
	p.await(&p.stdout, "window_start")
	if children := p.children(); len(children) != 3 {
		t.Fatalf("it runs on the processes %v", children)
	}
	return p
}

// The nodes share the run's output, so waiting for that to close waits for them too.
func TestNoNodeOutlivesItsRun(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130, syscall.SIGTERM: 130} {
		p := startEndless(t)
		p.signal(signal)
		p.wait(status)
	}
}

func TestWithoutStateALostNodeFailsTheJobByName(t *testing.T) {
	t.Parallel()
	p := startEndless(t)
	must(t, syscall.Kill(p.children()[1], syscall.SIGKILL))
	p.wait(1).await(&p.stderr, `the job failed: .*node-[123].*--state`)
}

func TestARunEndsWhenAllItsNodesHaveDied(t *testing.T) {
	t.Parallel()
	p := startEndless(t, "--state", "state")
	for _, child := range p.children() {
		must(t, syscall.Kill(child, syscall.SIGKILL))
	}
	contains(t, p.wait(1).stderr.String(), "every node process", "run the same command")
}

func TestAStalledSinkHoldsTheSourceBack(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 2)
	c.write("job.yaml", `
parallelism: 2
operators:
  - {id: rows, type: generator-source, rows: 1000000000}
  - {id: results, type: stdout-sink, input: rows}
`)
	unread, stdout, err := os.Pipe()
	must(t, err)
	defer func() { must(t, unread.Close()); must(t, stdout.Close()) }()
	p := c.prepare("submit", "job.yaml", "--wait")
	p.command.Stdout = stdout
	id := p.launch().await(&p.stderr, `submitted (\S+)\n`)

	var read float64
	eventually(t, "the source to wait", func() bool {
		before := read
		time.Sleep(time.Second)
		status := c.status(id)
		read = status.Read
		return read > 0 && read == before && status.Operators[0].Instances[0].State == "blocked"
	})
	// Most of these are in the sockets between the coordinator and the client.
	if read > 1_000_000 {
		t.Errorf("the source read %.0f rows that had nowhere to go", read)
	}
	c.run(0, "cancel", id)
}

func TestARunNeverAddsToEarlierOutput(t *testing.T) {
	w := copyOf(t, "testdata/conformance/core-tumbling")
	w.run(0, "run", "job.yaml")
	first := w.published("out/results")
	contains(t, w.run(2, "run", "job.yaml").stderr.String(), "job.yaml:", "--overwrite")
	sameRows(t, "the output after a refusal", w.published("out/results"), first)
	w.run(0, "run", "job.yaml", "--overwrite", "-p", "2")
	sameRows(t, "the output after --overwrite", w.published("out/results"), first)
}

func TestMistakesAreExplained(t *testing.T) {
	w := copyOf(t, "../examples/watermarks")
	job := w.read("job.yaml")
	w.write("misspelt.yaml", strings.Replace(job, "tumbling:", "tumblng:", 1))
	w.write("nothing.yaml", strings.Replace(job, "events.csv", "'*.tsv'", 1))
	w.write("bad-row.yaml", strings.Replace(job, "events.csv", "bad.csv", 1))
	w.write("bad.csv", "second\n1\nsoon\n")
	for _, c := range []struct {
		command string
		status  int
		says    []string
	}{
		{"validate misspelt.yaml", 2, []string{"misspelt.yaml:21:5", "tumbling"}},
		{"run misspelt.yaml --nodes 3", 2, []string{"misspelt.yaml:21:5", "tumbling"}},
		{"validate nothing.yaml", 2, []string{"nothing.yaml:9:", "*.tsv"}},
		{"run nothing.yaml", 2, []string{"nothing.yaml:9:", "*.tsv"}},
		{"run bad-row.yaml", 1, []string{"bad.csv:3", `"second"`, `"soon"`}},
		{"run bad-row.yaml --nodes 3", 1, []string{"bad.csv:3", `"second"`, `"soon"`}},
		{"run absent.yaml", 2, []string{"absent.yaml", "no such job file"}},
		{"run", 2, []string{"needs a job file"}},
		{"run job.yaml --nodes 0", 2, []string{"--nodes is 0"}},
		{"run job.yaml -p 0", 2, []string{"parallelism is 0"}},
		{"run job.yaml --node 3", 2, []string{"--node", "--help"}},
		{"run job.yaml --from absent", 2, []string{"absent is not a savepoint"}},
		{"rnu job.yaml", 2, []string{"rnu", "\trun"}},
		{"cluster down", 2, []string{"down"}},
		{"node", 2, []string{"--coordinator", "--join"}},
		{"jobs --address a/b", 2, []string{"HOST:PORT"}},
	} {
		contains(t, w.run(c.status, strings.Fields(c.command)...).stderr.String(), c.says...)
	}
	contains(t, w.run(0, "validate", "job.yaml").stdout.String(), "is valid")
}
