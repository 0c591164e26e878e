package source

import (
	"time"

	"github.com/tidemark/tidemark/operator"
)

const (
	// minRate keeps the pause after a row within a time.Duration.
	minRate = 1e-6
	// chunksPerSecond is how finely a limited rate is spread.
	chunksPerSecond = 100
	// maxCatchUp is how much lost time is made up for, so that a stall causes no burst.
	maxCatchUp = 100 * time.Millisecond
)

// Pacer sizes a reader's chunks and the pauses between them.
type Pacer struct {
	rate      *float64
	batchRows int
	// due is when the next chunk should be read.
	due time.Time
}

// NewPacer takes a rate in rows per second, or nil for no limit.
func NewPacer(rate *float64, batchRows int) Pacer { return Pacer{rate: rate, batchRows: batchRows} }

// Limit returns the most rows for the next chunk.
func (p *Pacer) Limit() int {
	if p.rate == nil {
		return max(1, p.batchRows)
	}
	return int(max(1, min(float64(p.batchRows), *p.rate/chunksPerSecond)))
}

// Pace sets the pause after a chunk that has just been read.
func (p *Pacer) Pace(chunk *operator.Chunk) {
	if p.rate == nil || chunk.Ended {
		return
	}
	rows := chunk.Filtered - chunk.Nulled
	if chunk.Rows != nil {
		rows += chunk.Rows.Len
	}
	if chunk.Errors != nil {
		rows += chunk.Errors.Len
	}
	now := time.Now()
	if now.Sub(p.due) > maxCatchUp {
		p.due = now
	}
	p.due = p.due.Add(time.Duration(float64(rows) / *p.rate * float64(time.Second)))
	chunk.Pause = max(0, p.due.Sub(now))
}
