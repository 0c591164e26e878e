package profile

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// How many partitions of a stored source are open at once. Live ones mostly rest.
const openStored, openLive = 8, 64

// delivery is the result of one read.
type delivery struct {
	operator.Chunk
	feed *feed
	err  error
}

// reader reads one partition, beside the pipeline.
type reader struct {
	*feed
	deliveries chan<- delivery
	position   []byte
	// slots bounds the open partitions.
	slots chan struct{}
	// yields is set if it gives up its slot after each chunk, so that a sample covers every partition.
	yields bool
}

// readAll returns once every partition has ended, or reading should stop.
func (s *source) readAll(ctx context.Context, deliveries chan<- delivery) {
	live, limit, slots := isLive(s.node), s.options.For, len(s.feeds)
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
	shared := reader{deliveries: deliveries, slots: make(chan struct{}, slots)}
	shared.yields = len(s.feeds) > slots && (limit > 0 || s.options.Rows > 0)
	var readers sync.WaitGroup
	for _, f := range s.feeds {
		r := shared
		r.feed, f.heard = f, time.Now()
		readers.Go(func() {
			// An error once reading has been stopped only says so.
			if err := guard(func() error { return r.run(ctx) }); err != nil && ctx.Err() == nil {
				deliveries <- delivery{feed: f, err: err}
			}
		})
	}
	readers.Wait()
}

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
	opened, err := r.source.node.Plan.Source.Open(ctx, operator.OpenRequest{Partition: r.Name, Position: r.position, Instance: r.source.Instance()})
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
		if chunk.Ended || r.yields {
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
		select {
		case <-time.After(chunk.Pause):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
