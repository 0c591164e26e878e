package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	// settleTime keeps a short job from printing a warning just before its summary does.
	settleTime = time.Second
	// repeatTime is how long something must have been gone to be news again.
	repeatTime = time.Minute
)

// notices tells of a job's warnings and hints while it runs, once each.
type notices map[string]*notice

type notice struct {
	first, last time.Time
	told        bool
}

func (all notices) tell(w io.Writer, job *pb.Job, now time.Time) {
	note := func(topic, line string, wait time.Duration) {
		n := all[topic]
		if n == nil || now.Sub(n.last) > repeatTime {
			n = &notice{first: now}
			all[topic] = n
		}
		if n.last = now; !n.told && now.Sub(n.first) >= wait {
			n.told = true
			fmt.Fprintln(w, line)
		}
	}
	if jobstate.Of(job) == jobstate.Waiting {
		note(job.GetMessage(), "waiting: "+printable(job.GetMessage()), settleTime)
	}
	keys := job.GetWarningKeys()
	for i, warning := range job.GetWarnings() {
		key := warning
		if i < len(keys) {
			key = keys[i]
		}
		note(key, "warning: "+printable(warning), settleTime)
	}
	for _, f := range job.GetHints() {
		note(fmt.Sprint([]string{f.GetCause(), f.GetOperator(), f.GetCulprit(), f.GetPartition()}), "hint: "+findingText(f), 0)
	}
}
