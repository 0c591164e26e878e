package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

const (
	// pollPeriod is how often a partition that has caught up is fetched.
	pollPeriod = 50 * time.Millisecond
	// stallAfter is how long Kafka may take before an idle partition is in doubt.
	stallAfter = time.Second
	// chunkBytes bounds the values that one chunk decodes.
	chunkBytes = 1 << 20
)

// reader reads one partition. Its goroutine keeps one chunk ahead of Read, and
// has all the fields below results to itself.
type reader struct {
	source  *source
	session *session
	request operator.OpenRequest
	id      partitionID
	cancel  context.CancelFunc
	results chan result

	decoder *decoder
	// at is zero until the partition is located, and after any error.
	at       location
	position position
	// fetched holds the records that are yet to be decoded, which lie before fetchedTo.
	fetched   []*kgo.Record
	fetchedTo int64
	lag       lag
	warnings  map[string]string
}

type result struct {
	chunk operator.Chunk
	err   error
}

func (s *source) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	id, err := parsePartition(request.Partition)
	if err != nil {
		return nil, err
	}
	r := &reader{source: s, request: request, id: id, results: make(chan result), warnings: map[string]string{}}
	var learned []byte
	if r.position, learned, err = parsePosition(request.Position); err == nil {
		r.decoder, err = s.layout.newDecoder(id, learned)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	if r.session, err = s.acquire(); err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	go r.run(ctx)
	return r, nil
}

func (r *reader) Read(ctx context.Context) (operator.Chunk, error) {
	select {
	case next := <-r.results:
		return next.chunk, next.err
	case <-time.After(stallAfter):
		return operator.Chunk{Stalled: true}, nil
	case <-ctx.Done():
		return operator.Chunk{}, ctx.Err()
	}
}

func (r *reader) Acknowledge(stored []byte) {
	if p, _, err := parsePosition(stored); err == nil {
		r.session.cover(r.id, p.next)
	}
}

func (r *reader) Close() error {
	r.cancel()
	for range r.results {
	}
	return r.source.release()
}

func (r *reader) run(ctx context.Context) {
	defer close(r.results)
	for ctx.Err() == nil {
		var chunk operator.Chunk
		err := panics.Catch(func() (err error) {
			chunk, err = r.nextChunk(ctx)
			return err
		})
		pause := time.Duration(0)
		if operator.IsTransient(err) {
			r.at, pause = location{}, retryPause
			chunk, err = operator.Chunk{Stalled: true, Warnings: map[string]string{waitingTopic: err.Error()}, Outage: waitingTopic}, nil
		} else if !r.lag.moved && len(r.fetched) == 0 {
			// Readers wake together, and so share a request.
			pause = time.Until(time.Now().Truncate(pollPeriod).Add(pollPeriod))
		}
		r.results <- result{chunk, err}
		if err != nil || chunk.Ended {
			return
		}
		if pause > 0 && outage.Sleep(ctx, pause) != nil {
			return
		}
	}
}

func (r *reader) nextChunk(ctx context.Context) (operator.Chunk, error) {
	if r.position.next == unknown && time.Now().Before(r.source.start.time) {
		return operator.Chunk{}, nil
	}
	if len(r.fetched) == 0 {
		if err := r.source.try(ctx, r.refill); err != nil {
			return operator.Chunk{}, err
		}
	}
	count := 0
	for size := 0; count < min(len(r.fetched), r.request.Instance.BatchRows) && size < chunkBytes; count++ {
		size += len(r.fetched[count].Value)
	}
	chunk, count, err := r.decoder.decode(r.fetched[:count], r.warnings)
	if err == nil {
		err = r.source.where.Apply(&chunk, r.id.String())
	}
	if err != nil {
		return chunk, err
	}
	if r.fetched = r.fetched[count:]; len(r.fetched) > 0 {
		r.position.next = r.fetched[0].Offset
	} else {
		r.position.next, r.fetched = r.fetchedTo, nil
	}
	r.warnings[waitingTopic], r.warnings["group"] = "", *r.session.commitWarning.Load()
	maps.Copy(r.warnings, chunk.Warnings)
	chunk.Warnings, r.warnings = r.warnings, map[string]string{}
	if r.lag.warned {
		chunk.Outage = r.blockingTopic()
	}
	chunk.Position, chunk.Ended = r.decoder.Learned(r.position.encode()), r.ended()
	chunk.Stalled = len(r.fetched) > 0 || !r.lag.caughtUp
	if chunk.Ended {
		return chunk, r.decoder.Finish()
	}
	return chunk, nil
}

func (r *reader) ended() bool {
	return r.position.stop != unknown && r.position.next >= r.position.stop
}

// refill fetches once.
func (r *reader) refill(ctx context.Context) error {
	if err := r.orient(ctx); err != nil {
		return err
	}
	if r.fetchedTo, r.lag.caughtUp = r.position.next, false; r.ended() {
		return nil
	}
	f, err := r.session.fetch(ctx, r.at, r.position.next, r.lag.starved)
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return r.outOfRange(ctx)
	} else if err != nil {
		return fmt.Errorf("%s: %w", r.id, err)
	}
	records, next, err := f.records(kgo.ProcessFetchPartitionOpts{IsolationLevel: kgo.ReadCommitted()})
	if err != nil {
		return err
	}
	if err := r.measureLag(ctx, f, next); err != nil {
		return err
	}
	if stop := r.position.stop; stop != unknown && next < stop && r.lag.emptyTo >= stop {
		r.warnings["compacted"] = fmt.Sprintf("%s has no records from offset %d to its stop at %d, which compaction can cause", r.id, next, stop)
		next = stop
	}
	r.fetched, r.fetchedTo = r.beforeStop(records, next)
	return nil
}

// orient finds the partition's leader, start and stop, if they are not known.
func (r *reader) orient(ctx context.Context) (err error) {
	if r.at.topic == "" {
		if r.at, err = locate(ctx, r.session.client, r.id); err != nil {
			return err
		}
	}
	if saved := r.position.topicID; saved != r.at.topicID && saved != [16]byte{} {
		loss := fmt.Sprintf("the topic %s was deleted and made anew after %s was read to offset %d", r.id.topic, r.id, r.position.next)
		if r.source.survivesLoss && int(r.id.number) >= r.at.siblings {
			r.warnings["loss in "+r.id.String()], r.position.stop = loss+", and has no such partition now", r.position.next
			return nil
		}
		if err := r.startAgain(ctx, loss, logStart); err != nil {
			return err
		}
		r.position.stop = unknown
	}
	r.position.topicID = r.at.topicID
	if r.position.next == unknown {
		start, err := r.findStart(ctx)
		if err != nil {
			return err
		}
		r.position.next = start
	}
	return r.findStop(ctx)
}

func (r *reader) outOfRange(ctx context.Context) error {
	first, err := r.offsetAt(ctx, logStart)
	if err != nil {
		return err
	}
	loss, end := fmt.Sprintf("offsets %d to %d of %s were deleted, probably by retention, before they were read", r.position.next, first-1, r.id), logStart
	if first <= r.position.next {
		loss, end = fmt.Sprintf("%s now ends before offset %d, which was to be read next, so the broker has lost records", r.id, r.position.next), logEnd
	}
	err = r.startAgain(ctx, loss, end)
	r.fetchedTo = r.position.next
	return err
}

// startAgain moves to an end of the log after a loss, if the job allows that.
func (r *reader) startAgain(ctx context.Context, loss string, end int64) error {
	if !r.source.survivesLoss {
		return permanentf("%s; to go on with what is there, set %s", loss, r.source.layout.either("on_loss: continue", "'properties.auto.offset.reset' = 'earliest'"))
	}
	offset, err := r.offsetAt(ctx, end)
	if err != nil {
		return err
	}
	r.position.next, r.lag.emptyTo = offset, 0
	r.warnings["loss in "+r.id.String()] = loss
	return nil
}
