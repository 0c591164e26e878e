package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestDrainWaitsForAnsweredRequestsToBeReadAgain(t *testing.T) {
	t.Parallel()
	w, port, _ := relayWorkspace(t)
	c := startCluster(w.with("INTERVAL=1h"), 1)
	id := c.submit("job.yaml")
	want := []string{"{\"n\":0}\n"}
	eventually(t, "the source", func() bool { return postRows(port, "first", want[0]) == http.StatusOK })
	for n := 1; n < 5; n++ {
		if want = append(want, fmt.Sprintf("{\"n\":%d}\n", n)); postRows(port, "", want[n]) != http.StatusOK {
			t.Fatal("a request was refused")
		}
	}
	// Only the spool has them, and the next attempt is told to drain from its start.
	c.busyWorkers(c.status(id))[0].kill()
	c.untilState(id, "waiting")
	c.run(0, "suspend", id)
	c.replenish(1)
	c.run(0, "drain", id)
	sameRows(t, "the files", c.published("out"), want)
}
