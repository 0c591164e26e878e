package source

import (
	"context"
	"io"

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
