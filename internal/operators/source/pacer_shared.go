package source

import "github.com/tidemark/tidemark/operator"

// Pacer keeps a reader of another package to a rate.
type Pacer struct{ pacer pacer }

// NewPacer takes a rate in rows per second, or nil for no limit.
func NewPacer(rate *float64, batchRows int) Pacer {
	return Pacer{pacer{rate: rate, batchRows: batchRows}}
}

// Limit returns the most rows for the next chunk.
func (p *Pacer) Limit() int { return p.pacer.limit() }

// Pace sets the pause after a chunk that has just been read.
func (p *Pacer) Pace(chunk *operator.Chunk) { p.pacer.pace(chunk) }
