package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// lastCommitTimeout bounds how long the group's offsets can hold up a job that is stopping.
const lastCommitTimeout = 2 * time.Second

// session is the client that a source's readers on one node share.
type session struct {
	client *kgo.Client
	group  string
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	lock sync.Mutex
	// queues holds the fetches that wait for each broker.
	queues map[int32]chan *fetch
	// uncommitted holds the offsets that checkpoints cover and the group lacks.
	uncommitted map[partitionID]int64
	commitDue   chan struct{}
	// commitWarning is empty unless the last commit failed.
	commitWarning atomic.Pointer[string]
}

func newSession(k *cluster, group string) (*session, error) {
	// Readers retry by themselves, so that they can say what they are waiting for.
	client, err := k.connect(kgo.RequestRetries(2))
	if err != nil {
		return nil, err
	}
	s := &session{client: client, group: group, queues: map[int32]chan *fetch{}, uncommitted: map[partitionID]int64{}, commitDue: make(chan struct{}, 1)}
	s.commitWarning.Store(new(""))
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.work.Go(s.keepCommitting)
	return s, nil
}

func (s *session) close() error {
	s.cancel()
	s.work.Wait()
	defer s.client.Close()
	return s.commitCovered(context.Background(), lastCommitTimeout)
}

// fetch joins the next request to a partition's leader.
func (s *session) fetch(ctx context.Context, at location, offset int64, starved bool) (*fetch, error) {
	s.lock.Lock()
	queue := s.queues[at.leader]
	if queue == nil {
		queue = make(chan *fetch, 1024)
		s.queues[at.leader] = queue
		s.work.Go(func() { s.serve(queue) })
	}
	s.lock.Unlock()

	f := &fetch{location: at, offset: offset, starved: starved, done: make(chan struct{})}
	for unsent := queue; ; {
		select {
		case unsent <- f:
			unsent = nil
		case <-f.done:
			return f, f.err
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *session) serve(queue chan *fetch) {
	for {
		var fetches []*fetch
		select {
		case <-s.ctx.Done():
			return
		case f := <-queue:
			fetches = append(fetches, f)
		}
		// A reader that gave up may have asked again, and a request can name a partition only once.
		latest := map[partitionID]int{fetches[0].partitionID: 0}
		for range len(queue) {
			f := <-queue
			if i, repeated := latest[f.partitionID]; repeated {
				fetches[i] = f
			} else {
				latest[f.partitionID], fetches = len(fetches), append(fetches, f)
			}
		}
		ctx, cancel := context.WithTimeout(s.ctx, requestTimeout)
		fetchAll(ctx, s.client, readCommitted, fetches)
		cancel()
		for _, f := range fetches {
			close(f.done)
		}
	}
}

// cover has an offset committed to the group soon.
func (s *session) cover(p partitionID, offset int64) {
	if s.group == "" {
		return
	}
	s.lock.Lock()
	s.uncommitted[p] = offset
	s.lock.Unlock()
	select {
	case s.commitDue <- struct{}{}:
	default:
	}
}

func (s *session) keepCommitting() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.commitDue:
		}
		warning := ""
		if err := s.commitCovered(s.ctx, requestTimeout); err != nil {
			warning = err.Error() + " (results are not affected, but the group's lag is out of date)"
		}
		s.commitWarning.Store(&warning)
	}
}

func (s *session) commitCovered(ctx context.Context, timeout time.Duration) error {
	s.lock.Lock()
	offsets := maps.Clone(s.uncommitted)
	s.lock.Unlock()
	if len(offsets) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := s.commit(ctx, s.group, offsets, ""); err != nil {
		return err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	maps.DeleteFunc(s.uncommitted, func(p partitionID, offset int64) bool {
		committed, sent := offsets[p]
		return sent && committed == offset
	})
	return nil
}

func (s *session) commit(ctx context.Context, group string, offsets map[partitionID]int64, metadata string) error {
	var request kadm.Offsets
	for p, offset := range offsets {
		request.Add(kadm.Offset{Topic: p.topic, Partition: p.number, At: offset, LeaderEpoch: -1, Metadata: metadata})
	}
	responses, err := kadm.NewClient(s.client).CommitOffsets(ctx, group, request)
	if err == nil {
		err = responses.Error()
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.UnknownMemberID):
		return permanentf("the group %s has consumers of its own; give this source another group", group)
	}
	return fmt.Errorf("cannot commit offsets to the group %s: %w", group, err)
}

// committed returns a group's offsets in a topic.
func (s *session) committed(ctx context.Context, group, topic string) (map[int32]kadm.OffsetResponse, error) {
	responses, err := kadm.NewClient(s.client).FetchOffsets(ctx, group)
	if err == nil {
		err = responses.Error()
	}
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("cannot read the offsets of the group %s: %w", group, err)
	}
	return responses[topic], nil
}
