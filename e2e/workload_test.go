package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// newWorkload returns a workspace with testdata/everything.yaml as job.yaml, this many
// rows in each input file, and an undisturbed run's output in the folder "want".
func newWorkload(t testing.TB, seed uint64, rows int) *workspace {
	w, random := newWorkspace(t), rand.New(rand.NewPCG(seed, 0))
	job, err := os.ReadFile("testdata/everything.yaml")
	must(t, err)
	w.write("job.yaml", string(job))
	w.write("in/names.csv", "key,name\nk0,zero\nk1,one\nk2,two\nk3,three\n")
	for file, name := range []string{"left-0", "left-1", "left-2", "right-0"} {
		var text strings.Builder
		text.WriteString("key,ts,value,seq\n")
		for row := range rows {
			lag, value := random.IntN(1500), fmt.Sprint(random.IntN(100))
			if random.IntN(20) == 0 {
				lag = random.IntN(12000)
			}
			if row%97 == 50 {
				value = "unreadable"
			}
			fmt.Fprintf(&text, "k%d,%d,%s,%d\n", random.IntN(12), 1_700_000_000_000+row*200-lag, value, file*rows+row)
		}
		w.write("in/"+name+".csv", text.String())
	}
	w.with("OUT=want", "INTERVAL=1h").run(0, "run", "job.yaml", "--parallelism", "1")
	return w
}

// slowRows lasts for minutes at the slow rate, so that the job is still running whenever a test acts on it.
const slowRows, slow = 12_000, "RATE=100"

// submitSlowly starts the workload, and waits until it reads.
func (c *cluster) submitSlowly(flags ...string) (id string) {
	c.t.Helper()
	id = strings.TrimSpace(c.with(slow).run(0, append([]string{"submit", "job.yaml"}, flags...)...).stdout.String())
	c.untilProcessing(id, 0)
	return id
}

// finishQuickly runs the rest of a slow job at full speed, and checks all of its output.
func (c *cluster) finishQuickly(id string) {
	c.t.Helper()
	c.run(0, "suspend", id)
	summary := c.with("INTERVAL=1s").run(0, "submit", "job.yaml", "--wait", "--from", c.status(id).Checkpoint.Location).stderr.String()
	contains(c.t, summary, "48,004 read")
	c.sameOutput("out", "want")
}

// untilCheckpoints waits for this many more to complete.
func (c *cluster) untilCheckpoints(id string, more int) jobStatus {
	c.t.Helper()
	wanted := c.status(id).Checkpoint.Number + more
	return c.until(id, "a checkpoint", func(s jobStatus) bool { return s.Checkpoint.Number >= wanted })
}
