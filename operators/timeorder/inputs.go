package timeorder

import (
	"iter"

	"github.com/tidemark/tidemark/eventtime"
)

// Run is the rows of a chunk from First up to End. A chunk's runs come in order, so it is new if First is 0.
type Run struct {
	*Chunk
	// Input is the position of its buffer.
	Input      int
	First, End int
}

// Due gives out all rows of some buffers that are before a watermark, by time, and at one time each
// buffer's in turn. The buffers may spill meanwhile. Leave the loop early only with an error.
// The runs of one buffer alone are whole chunks.
func Due(watermark int64, buffers ...*Buffer) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		runs := make([]Run, len(buffers))
		next := func(input int) int64 {
			if run := &runs[input]; run.Chunk != nil && run.End < run.Len {
				return run.Times[run.End]
			}
			return buffers[input].Earliest()
		}
		for {
			// The input that is first goes on until another's turn.
			first, at, until := 0, eventtime.End, watermark
			for input := range buffers {
				if own := next(input); own < at {
					first, at, until = input, own, min(until, at)
				} else {
					until = min(until, eventtime.Add(own, 1))
				}
			}
			if at >= watermark {
				for _, b := range buffers {
					b.settle(watermark)
				}
				return
			}
			run := &runs[first]
			if run.Chunk == nil || run.End == run.Len {
				chunk, err := buffers[first].Next(watermark)
				if err != nil {
					yield(Run{}, err)
					return
				}
				*run = Run{Chunk: chunk, Input: first}
			}
			for run.First = run.End; run.End < run.Len && run.Times[run.End] < until; {
				run.End++
			}
			if !yield(*run, nil) {
				return
			}
		}
	}
}
