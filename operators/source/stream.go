package source

import (
	"context"
	"io"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// streamReader decodes a stream whose reads may wait and cannot be interrupted.
// It decodes beside the caller, who can therefore give up at any time; a later
// Read picks up the chunk that was under way.
type streamReader struct {
	decoder   *format.Decoder
	batchRows int
	pending   chan decoded
}

type decoded struct {
	chunk operator.Chunk
	err   error
}

func newStreamReader(f *format.Format, stream io.Reader, request operator.OpenRequest) *streamReader {
	if timeout := f.RowTimeout(); timeout > 0 {
		stream = &timedReader{stream: stream, timeout: timeout}
	}
	return &streamReader{decoder: f.NewDecoder(request.Partition, stream), batchRows: request.Instance.BatchRows}
}

func (r *streamReader) Read(ctx context.Context) (operator.Chunk, error) {
	if r.pending == nil {
		r.pending = make(chan decoded, 1)
		go func(done chan<- decoded) {
			chunk, err := r.decoder.Read(r.batchRows)
			done <- decoded{chunk, err}
		}(r.pending)
	}
	select {
	case result := <-r.pending:
		r.pending = nil
		return result.chunk, result.err
	case <-ctx.Done():
		return operator.Chunk{}, ctx.Err()
	}
}

// Close leaves the stream to its owner.
func (r *streamReader) Close() error { return nil }

// timedReader says once when its stream has had nothing for a time.
type timedReader struct {
	stream  io.Reader
	timeout time.Duration
	buffer  [64 << 10]byte
	// pending is set while a read into the buffer is under way, and left is what the last has yet to give.
	pending chan received
	left    received
}

type received struct {
	text []byte
	err  error
}

func (r *timedReader) Read(into []byte) (int, error) {
	switch {
	case len(r.left.text) > 0 || r.left.err != nil:
	case r.pending != nil:
		r.left, r.pending = <-r.pending, nil
	default:
		r.pending = make(chan received, 1)
		go func(done chan<- received) {
			n, err := r.stream.Read(r.buffer[:])
			done <- received{r.buffer[:n], err}
		}(r.pending)
		select {
		case r.left = <-r.pending:
			r.pending = nil
		case <-time.After(r.timeout):
			return 0, format.ErrStill
		}
	}
	n := copy(into, r.left.text)
	if r.left.text = r.left.text[n:]; n > 0 {
		return n, nil
	}
	return 0, r.left.err
}
