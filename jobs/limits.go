package jobs

import (
	"cmp"
	"path/filepath"

	"github.com/tidemark/tidemark/runtime/objects"
)

// Limits that keep one job file from exhausting a node that others share.
const (
	mostOperators = 1000
	mostInstances = 16_384
	// A shuffle has a channel from each sender to each reader.
	mostShuffleChannels = 1 << 22
)

func (c *compiler) instancesOf(s *step) int {
	if s.single() {
		return 1
	}
	return cmp.Or(s.parallelism, c.job.Parallelism)
}

func (c *compiler) checkInstances(steps []*step) {
	instances, channels := 0, 0
	for _, s := range steps {
		instances += c.instancesOf(s)
		for _, l := range s.links {
			senders, readers := c.instancesOf(l.from), c.instancesOf(s)
			keyed := l.input < len(s.plan.Routes) && len(s.plan.Routes[l.input].Key) > 0
			if keyed || l.isTable() || l.stream().Partitioned && senders != readers {
				channels += senders * readers
			}
		}
	}
	switch place := c.document.Root.Nearest("parallelism"); {
	case len(c.problems) > 0:
	case instances > mostInstances:
		c.fail(place, "the job's operators have %d instances in all, and the limit is %d; lower the parallelism", instances, mostInstances)
	case channels > mostShuffleChannels:
		c.fail(place, "the job's shuffles need %d channels, one from each sender to each reader, and the limit is %d; lower the parallelism", channels, mostShuffleChannels)
	}
}

// checkCheckpointPath is made here, so that each node holds the path to its own rules.
func (c *compiler) checkCheckpointPath() {
	if path := c.job.Checkpoint.Path; filepath.IsAbs(path) || objects.IsURL(path) {
		if err := c.registry.Allowed(path); err != nil {
			c.fail(c.document.Root.Nearest("checkpoint", "path"), "%w", err)
		}
	}
}
