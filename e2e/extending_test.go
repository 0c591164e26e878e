package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// goTool runs the go command in the workspace.
func (w *workspace) goTool(args ...string) {
	w.t.Helper()
	command := exec.Command("go", args...)
	command.Dir = w.dir
	if output, err := command.CombinedOutput(); err != nil {
		w.t.Fatalf("go %v: %v\n%s", args, err, output)
	}
}

// buildProgram puts the binary of a folder in testdata into the workspace, under the folder's name.
func (w *workspace) buildProgram(name string) {
	w.t.Helper()
	source, err := filepath.Abs(filepath.Join("testdata", name))
	must(w.t, err)
	w.goTool("-C", source, "build", quickLink, "-o", w.path(name))
}

// buildAsModule makes the workspace a module of its own, whose binary the test then runs instead of tidemark.
// It starts from tidemark's requirements, so that it needs no network.
func (w *workspace) buildAsModule() {
	root, err := filepath.Abs("..")
	must(w.t, err)
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		must(w.t, err)
		w.write(name, string(text))
	}
	own := strings.TrimSuffix(module, "/")
	w.goTool("mod", "edit", "-module", "example.com/custom", "-require", own+"@v0.0.0", "-replace", own+"="+root)
	w.goTool("build", quickLink, fmt.Sprintf("-race=%t", raceDetector), "-o", "custom", ".")
	plain := binary
	binary = w.path("custom")
	w.t.Cleanup(func() { binary = plain })
}

func TestTheGuideToExtending(t *testing.T) {
	guide, err := os.ReadFile("../docs/extending.md")
	must(t, err)
	w := newWorkspace(t)
	for _, block := range regexp.MustCompile("(?s)```(go|yaml|csv|sql)\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		name := "transfers.csv"
		if block[1] != "csv" {
			name = strings.Fields(block[2])[1]
		}
		w.write(name, block[2])
	}
	const withMore = "tidemark.Main(append(more, overdraft)...)"
	contains(t, string(guide), withMore)
	w.write("main.go", strings.Replace(w.read("main.go"), "tidemark.Main(overdraft)", withMore, 1))
	w.buildAsModule()
	w.goTool("test", ".")
	contains(t, w.run(0, "run", "branches.sql").stdout.String(), `{"branch":"a","moved":1000}`, `{"branch":"b","moved":200}`)
	contains(t, w.run(0, "operators", "overdraft").stdout.String(), "grace", "1h", "How long a balance")
	contains(t, w.run(0, "schema").stdout.String(), "How long a balance")
	contains(t, string(guide), "# "+w.run(0, "run", "job.yaml", "--nodes", "3").stdout.String()+"./overdraft")

	w.write("wrong.yaml", strings.Replace(w.read("job.yaml"), "grace:", "grase:", 1))
	contains(t, w.run(2, "validate", "wrong.yaml").stderr.String(), "wrong.yaml:9:52", `did you mean "grace"?`)
}

func TestTheCustomOperatorExample(t *testing.T) {
	w := copyOf(t, "../examples/custom-operator")
	w.buildAsModule()
	printed := w.run(0, "run", "job.yaml", "--nodes", "3").stdout.String()
	sameRows(t, "the alerts", regexp.MustCompile(`.*"since".*`).FindAllString(printed, -1), []string{
		`{"sensor":"boiler","since":"2026-03-01T12:00:04Z","from":60,"to":64.5}`,
		`{"sensor":"kiln","since":"2026-03-01T12:00:34Z","from":200,"to":237.5}`,
		`{"sensor":"kiln","since":"2026-03-01T12:00:46Z","from":237.5,"to":275}`,
	})
	contains(t, printed, `{"sensor":"fridge","window_start":"2026-03-01T12:00:00Z","window_end":"2026-03-01T12:00:30Z","readings":8,"swing":1}`)

	t.Run("through a killed node and a rescale", func(t *testing.T) {
		w := newWorkspace(t)
		w.write("job.yaml", risingJob)
		for part := range 3 {
			w.write(fmt.Sprintf("in/%d.csv", part), wanderingReadings(uint64(part)))
		}
		w.with("OUT=want").run(0, "run", "job.yaml", "--parallelism", "1")

		c := startCluster(w, 3)
		id := c.submitSlowly()
		before := c.untilCheckpoints(id, 4)
		c.busyWorkers(before)[0].kill()
		c.untilProcessing(id, before.Attempt)
		for _, parallelism := range []string{"5", "2"} {
			c.untilCheckpoints(id, 3)
			c.run(0, "rescale", id, parallelism)
		}
		c.untilCheckpoints(id, 3)
		c.run(0, "suspend", id)
		if len(c.published("out/alerts")) == 0 {
			t.Error("no alert came before the last restore, so the faults tested little")
		}
		c.run(0, "submit", "job.yaml", "--wait", "--from", c.status(id).Checkpoint.Location)
		c.sameOutput("out", "want")
	})
}

const risingJob = `
parallelism: 3
checkpoint: 200ms
operators:
  - {id: readings, type: file-source, paths: in/*.csv, rate: "${RATE:-1e9}", schema: {sensor: string, time: timestamp(unix_s), celsius: float}}
  - {id: timed, type: watermark, input: readings, time: time, strategy: {name: learning, at_most: 5s}}
  - {id: rising, type: rising, input: timed}
  - {id: swings, type: window, input: timed, key: sensor, sliding: {size: 1m, slide: 20s}, aggregate: {swing: spread(celsius)}}
  - {id: a, type: file-sink, input: rising, path: "${OUT:-out}/alerts"}
  - {id: b, type: file-sink, input: rising.late, path: "${OUT:-out}/late"}
  - {id: c, type: file-sink, input: swings, path: "${OUT:-out}/swings"}
`

// wanderingReadings are of sensors that every file shares, and mostly rise.
func wanderingReadings(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 2))
	lines := []string{"sensor,time,celsius"}
	for second := range slowRows {
		lines = append(lines, fmt.Sprintf("s%d,%d,%d", random.IntN(20), 1000+second-random.IntN(8), second+random.IntN(10)))
	}
	return strings.Join(slices.Concat(lines, []string{""}), "\n")
}
