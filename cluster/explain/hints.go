package explain

import (
	"time"

	"github.com/tidemark/tidemark/proto/pb"
)

// A finding becomes a hint once it has stayed the same for this long. Lag and
// loading get longer, since they pass by themselves.
const hintAfter, slowHintAfter = 3 * time.Second, 10 * time.Second

// Hinter picks, from one explanation after another, the findings that last.
type Hinter struct {
	since map[hintKey]time.Time
}

type hintKey struct {
	cause, operator, culprit, partition string
	waitsFor, watermark                 int64
}

// Hints takes the latest explanation. It gives one for each culprit, and leaves out what warnings and restarts already say.
func (h *Hinter) Hints(explanation *pb.Explanation, now time.Time) (hints []*pb.Finding) {
	since := map[hintKey]time.Time{}
	blamed := map[string]bool{}
	for _, f := range explanation.GetFindings() {
		key, patience := hintKey{f.Cause, f.Operator, f.Culprit, f.Partition, f.WaitsFor.AsTime().UnixMicro(), f.Watermark.AsTime().UnixMicro()}, hintAfter
		switch {
		case f.Cause == WaitingForService || f.Cause == JobRestarting:
			continue
		case f.Cause == LaggingPartition || f.Cause == LoadingTable:
			key.watermark, patience = 0, slowHintAfter
		case !f.Stuck:
			continue
		}
		if since[key] = h.since[key]; since[key].IsZero() {
			since[key] = now
		}
		if now.Sub(since[key]) >= patience && !blamed[f.Culprit] {
			hints = append(hints, f)
		}
		blamed[f.Culprit] = true
	}
	h.since = since
	return hints
}
