package kafka

import (
	"context"
	"fmt"
	"time"
)

const (
	// barrenFetches is how many must find nothing below the log's end for the gap to be believed.
	barrenFetches = 20
	// blockedPatience is how long an open transaction may hold up an endless source before users hear of it.
	blockedPatience = time.Minute
)

// lag is what the last fetch showed of the records that a reader has yet to get.
type lag struct {
	// caughtUp means that the partition has been read up to its high watermark.
	moved, caughtUp, starved bool
	// emptyTo ends a gap. Compaction can remove the very last batches, and then no fetch gets past them.
	emptyTo int64
	barren  int
	// blockedSince is zero unless a transaction is open at the next offset.
	blockedSince time.Time
	warned       bool
}

// measureLag takes the offset that follows what was fetched.
func (r *reader) measureLag(ctx context.Context, f *fetch, next int64) error {
	l := &r.lag
	if l.moved = next > f.offset; f.answer == nil {
		return nil
	}
	stable, written := f.answer.LastStableOffset, f.answer.HighWatermark
	if l.starved = !l.moved && max(next, l.emptyTo) < stable; !l.starved {
		l.barren = 0
	} else if f.barren {
		l.barren++
	}
	if l.barren >= barrenFetches {
		// Tiered storage that is slow gives nothing too.
		local, err := r.offsetAt(ctx, localStart)
		if err != nil {
			return err
		}
		if l.barren = 0; local <= next {
			l.emptyTo = stable
		}
	}
	next = max(next, l.emptyTo)
	l.caughtUp = next >= written
	r.noteBlocking(!l.moved && next >= stable && stable < written, stable)
	return nil
}

func (r *reader) blockingTopic() string { return "transaction in " + r.id.String() }

func (r *reader) noteBlocking(blocked bool, at int64) {
	l, topic := &r.lag, r.blockingTopic()
	switch {
	case !blocked:
		if l.warned {
			r.warnings[topic] = ""
		}
		l.blockedSince, l.warned = time.Time{}, false
	case l.blockedSince.IsZero():
		l.blockedSince = time.Now()
	case r.position.stop != unknown || time.Since(l.blockedSince) > blockedPatience:
		r.warnings[topic], l.warned = fmt.Sprintf("waiting for a producer to end the transaction that is open in %s at offset %d", r.id, at), true
	}
}
