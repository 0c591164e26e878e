package typed

import (
	"context"

	"github.com/tidemark/tidemark/eventtime"
)

// call is a row of HandleAsync whose result has not been handled yet.
type call struct {
	event
	work
	// err may be read once done is closed.
	done chan struct{}
	err  error
	// watermark, if set, came after this row and before the next.
	watermark int64
}

func (in *instance) startCall(e event, w work) error {
	if err := in.finishCalls(in.inputs[e.input].concurrency - 1); err != nil {
		return err
	}
	c := &call{event: e, work: w, done: make(chan struct{}), watermark: eventtime.None}
	in.calls = append(in.calls, c)
	in.ctx.Go(func(ctx context.Context) error {
		// After a panic done stays open, so that the missing result is never used.
		c.err = w.call(ctx)
		close(c.done)
		return nil
	})
	return nil
}

// finishCalls handles results in order: those that are in, and more until at most left remain.
func (in *instance) finishCalls(left int) error {
	for len(in.calls) > 0 {
		c := in.calls[0]
		select {
		case <-c.done:
		default:
			if len(in.calls) <= left {
				return nil
			}
			in.send()
			if err := in.ctx.Await(c.wait); err != nil {
				return err
			}
		}
		in.calls[0], in.calls = nil, in.calls[1:]
		if c.err != nil {
			c.handle = func(*Context) error { return c.err }
		}
		if err := in.handle(c.event, c.handle); err != nil {
			return err
		}
		if c.watermark != eventtime.None {
			if err := in.advance(c.watermark); err != nil {
				return err
			}
			in.ctx.Pass(c.watermark)
		}
	}
	return nil
}

func (c *call) wait(ctx context.Context) error {
	select {
	case <-c.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (in *instance) Flush() error {
	err := in.finishCalls(0)
	in.send()
	return err
}
