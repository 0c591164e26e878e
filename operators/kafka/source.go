package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/where"
)

type sourceSettings struct {
	Connection
	Topics      []string      `setting:"topics,required" doc:"The topics to read."`
	Group       string        `setting:"group" doc:"A consumer group that is told the offsets in each checkpoint, for tools that show lag."`
	Start       string        `setting:"start" doc:"Where a job with no checkpoint starts: earliest (the default), latest, committed, or a time."`
	Stop        string        `setting:"stop" doc:"Where the source ends: never (the default), latest, or a time."`
	Rescan      time.Duration `setting:"rescan" doc:"How often to look for new partitions; 5s by default."`
	Tombstones  string        `setting:"tombstones" oneof:"skip keep" doc:"Whether a record with no value is counted and passed over (the default) or gives a row of nulls."`
	OnLoss      string        `setting:"on_loss" oneof:"fail continue" doc:"Whether records that were deleted before they were read fail the job (the default) or only warn."`
	Uncommitted string        `setting:"uncommitted" oneof:"earliest latest fail" doc:"With start: committed, where to start in a partition for which the group has no offset; earliest by default."`
	where.Setting
	format.Settings
}

func newSourceSettings() operator.Settings {
	return &sourceSettings{Start: earliest, Stop: never, Rescan: 5 * time.Second}
}

func (s *sourceSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	source := &source{topics: slices.Compact(slices.Sorted(slices.Values(s.Topics))), group: s.Group, survivesLoss: s.OnLoss == "continue", uncommitted: s.Uncommitted}
	var err error
	if source.cluster, err = s.plan(p); err != nil {
		return nil, err
	}
	if len(s.Topics) == 0 {
		return nil, operator.At("topics").Errorf("no topic is given; list at least one")
	}
	for _, topic := range s.Topics {
		if err := checkTopicName(topic); err != nil {
			return nil, operator.At("topics").Wrap(err)
		}
	}
	if source.start, err = parseBound("start", s.Start, earliest, latest, committed); err != nil {
		return nil, err
	}
	if source.stop, err = parseBound("stop", s.Stop, never, latest); err != nil {
		return nil, err
	}
	switch {
	case source.start.name == committed && s.Group == "":
		return nil, operator.At("start").Errorf("committed offsets belong to a group; name it with group")
	case s.Rescan <= 0:
		return nil, operator.At("rescan").Errorf("rescan must be above zero; use a duration such as 5s")
	}
	if source.layout, err = planLayout(s.Settings, s.Tombstones == "keep"); err != nil {
		return nil, err
	}
	if source.where, err = s.Condition(p, source.layout.schema); err != nil {
		return nil, err
	}
	plan := &operator.SourcePlan{Source: source, Replayable: true, Polled: true}
	bounded := source.stop.name != never
	if !bounded {
		plan.Rescan = s.Rescan
	}
	skipped := operator.ErrorsOutput
	skipped.Bounded = bounded
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: source.layout.schema, Partitioned: true, Bounded: bounded}}, skipped},
		Source:  plan,
		Shape:   map[string]string{"topics": strings.Join(source.topics, ","), "stop": s.Stop},
	}, nil
}

type source struct {
	*cluster
	topics       []string
	group        string
	start, stop  bound
	layout       *layout
	where        *where.Condition
	uncommitted  string
	survivesLoss bool

	// listed is set once all topics have been seen. A broker that has just started may deny that they exist.
	listed atomic.Bool

	lock    sync.Mutex
	session *session
	users   int
}

// acquire returns the session, which stays open until each user has released it.
func (s *source) acquire() (_ *session, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.users == 0 {
		if s.session, err = newSession(s.cluster, s.group); err != nil {
			return nil, err
		}
	}
	s.users++
	return s.session, nil
}

func (s *source) release() error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	return s.session.close()
}

func (s *source) Partitions(ctx context.Context) (names []string, _ error) {
	session, err := s.acquire()
	if err != nil {
		return nil, err
	}
	// Only the last commit can fail, which is no reason to doubt the list.
	defer func() { _ = s.release() }()
	for _, name := range s.topics {
		err := s.try(ctx, func(ctx context.Context) error {
			topic, err := describeTopic(ctx, session.client, name, false)
			if errors.Is(err, kerr.UnknownTopicOrPartition) && !s.listed.Load() {
				return permanent{operator.At("topics").Errorf("Kafka has no topic %q; create it, or correct the name", name)}
			} else if err != nil {
				return err
			}
			for number := range int32(len(topic.Partitions)) {
				names = append(names, partitionID{name, number}.String())
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	s.listed.Store(true)
	return names, nil
}
