package profile

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// How many partitions of a stored source are open at once. Live ones mostly rest.
const openStored, openLive = 8, 64

// delivery is news of one partition.
type delivery struct {
	operator.Chunk
	feed *feed
	// found is set, with no chunk, for a partition that has just appeared.
	found bool
	err   error
}

// readers read the partitions of one source, beside the pipeline.
type readers struct {
	deliveries chan<- delivery
	running    sync.WaitGroup
	started    atomic.Int64
	// slots bounds the open partitions.
	slots chan struct{}
	// limited is set if reading may stop before the end.
	limited bool
}

// reader reads one partition.
type reader struct {
	*readers
	*feed
	position []byte
}

// readAll returns once every partition has ended, or reading should stop.
func (s *source) readAll(ctx context.Context, deliveries chan<- delivery) {
	live, limit, slots := isLive(s.node), s.options.For, math.MaxInt32
	if live && limit == 0 && s.options.Rows == 0 {
		limit = DefaultSample
	}
	if limit > 0 && s.depth == 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, limit)
		defer stop()
	}
	if stored := s.node.Plan.Source.Stored; stored && live {
		slots = openLive
	} else if stored {
		slots = openStored
	}
	all := &readers{deliveries: deliveries, slots: make(chan struct{}, slots), limited: limit > 0 || s.options.Rows > 0}
	all.started.Store(int64(len(s.feeds)))
	known := map[string]bool{}
	for _, f := range s.feeds {
		known[f.Name] = true
		all.start(ctx, f)
	}
	if s.node.Plan.Source.Rescan > 0 {
		all.attempt(ctx, &feed{source: s}, func() error { return all.rescan(ctx, s, known) })
	}
	all.running.Wait()
}

func (all *readers) start(ctx context.Context, f *feed) {
	f.heard = time.Now()
	r := &reader{readers: all, feed: f}
	all.running.Go(func() { all.attempt(ctx, f, func() error { return r.run(ctx) }) })
}

// attempt delivers the error of some work. One that comes after reading has been stopped only says so.
func (all *readers) attempt(ctx context.Context, f *feed, work func() error) {
	if err := guard(work); err != nil && ctx.Err() == nil {
		all.deliveries <- delivery{feed: f, err: err}
	}
}

func (all *readers) rescan(ctx context.Context, s *source, known map[string]bool) error {
	plan := s.node.Plan.Source
	for sleep(ctx, plan.Rescan) == nil {
		names, err := plan.Partitions(ctx)
		if err != nil && !operator.IsTransient(err) {
			return err
		}
		for _, name := range names {
			if !known[name] {
				f := s.newFeed(name, len(known))
				f.later, known[name] = true, true
				all.deliveries <- delivery{feed: f, found: true}
				all.started.Add(1)
				all.start(ctx, f)
			}
		}
	}
	return ctx.Err()
}

// crowded reports whether a reader should give up its slot after each chunk, so that a sample covers every partition.
func (all *readers) crowded() bool { return all.limited && all.started.Load() > int64(cap(all.slots)) }

func (r *reader) run(ctx context.Context) error {
	for {
		select {
		case r.slots <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		last, err := r.turn(ctx)
		if err != nil || last.Ended {
			return err
		}
		if err := r.rest(ctx, last); err != nil {
			return err
		}
	}
}

// turn reads while it holds a slot, and returns the last chunk.
func (r *reader) turn(ctx context.Context) (chunk operator.Chunk, err error) {
	defer func() { <-r.slots }()
	request := operator.OpenRequest{Partition: r.Name, Position: r.position, Later: r.later && r.position == nil, Instance: r.source.Instance()}
	opened, err := r.source.node.Plan.Source.Open(ctx, request)
	if err != nil {
		return chunk, err
	}
	defer func() { err = errors.Join(err, opened.Close()) }()
	for {
		if chunk, err = opened.Read(ctx); err != nil {
			return chunk, err
		}
		if chunk.Position != nil {
			r.position = chunk.Position
		}
		r.deliveries <- delivery{Chunk: chunk, feed: r.feed}
		if chunk.Ended || r.crowded() {
			return chunk, nil
		}
		if err := r.rest(ctx, chunk); err != nil {
			return chunk, err
		}
	}
}

// rest makes the pause that a chunk asks for, unless that only holds a replay to its rate.
func (r *reader) rest(ctx context.Context, chunk operator.Chunk) error {
	if hadRows := chunk.Rows != nil && chunk.Rows.Len > 0; chunk.Pause > 0 && (!hadRows || isLive(r.source.node)) {
		return sleep(ctx, chunk.Pause)
	}
	return ctx.Err()
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
	return ctx.Err()
}
