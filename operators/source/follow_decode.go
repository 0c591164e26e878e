package source

import (
	"errors"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func (r *followReader) begin(c *cursor, end ending) (err error) {
	// An archive is read only as far as its size when it was opened.
	if r.held != c || r.heldID != c.id || r.file.packed != nil && c.file != nil {
		if err := r.Close(); err != nil {
			return err
		}
		if r.file, err = r.source.openSighting(c.file); err != nil {
			return err
		}
		r.held, r.heldID = c, c.id
	}
	r.pass = r.passOver(c, r.file)
	r.pass.ending = end
	from := c.at
	if from.IsStart() {
		from = r.log.latest.Sequel()
	}
	r.pass.decoder, err = r.source.format.OpenFollower(r.pass.name, r.pass, from)
	return err
}

func (r *followReader) passOver(c *cursor, file *openFile) *pass {
	p := &pass{file: file, name: r.source.partitionName(c.lastPath), lead: c.lead, hole: c.hole, mark: c.mark, size: c.size}
	p.sums = &summer{file: readerAtFunc(p.readFile)}
	return p
}

// read takes the next rows of a pass over a file.
func (r *followReader) read(c *cursor, end ending) (chunk operator.Chunk, err error) {
	if r.pass == nil || r.held != c || r.heldID != c.id {
		err = r.begin(c, end)
	}
	if err == nil {
		chunk, err = r.decode()
	}
	if err == nil {
		err = r.moveOn(c)
	}
	switch {
	case errors.Is(err, errDamagedArchive) && c.file != nil && time.Since(c.file.modified) < writingPatience:
		// The next pass waits for the archive to grow, or for the patience to run out.
		c.stalled = c.size == r.pass.size
		return operator.Chunk{}, r.Close()
	case errors.Is(err, errCaughtUp):
		return operator.Chunk{}, r.catchUp(c)
	case err != nil:
		return operator.Chunk{}, err
	case chunk.Ended:
		r.endPass(c, finished)
	case r.pass.ending != endsForGood && r.file.packed == nil && c.readTo() == r.pass.size:
		// The position must say so at once, or a restore would take the file's removal for a loss.
		r.endPass(c, caughtUp)
	}
	chunk.Ended = false
	r.pacer.Pace(&chunk)
	return chunk, nil
}

// moveOn takes a cursor past the rows just decoded.
func (r *followReader) moveOn(c *cursor) error {
	moved := cursor{at: r.pass.decoder.Position(), lead: c.lead, hole: c.hole}
	if r.file.packed == nil && !c.sumsArchive {
		extended, err := r.pass.sums.extend(c.proof.digest, min(moved.readTo(), r.pass.size))
		if err != nil {
			return err
		}
		c.proof.digest = extended
	}
	if c.at, r.log.latest = moved.at, moved.at; c.at.Offset > 0 && c.lastPath == r.log.path {
		r.log.departed = nil
	}
	return nil
}

// decode lets surveys and other readers go on meanwhile. Only this reader moves its cursors.
func (r *followReader) decode() (operator.Chunk, error) {
	r.lock.Unlock()
	defer r.lock.Lock()
	return r.pass.decoder.Read(r.pacer.Limit())
}

func (r *followReader) endPass(c *cursor, state cursorState) {
	if c.id == r.heldID && c.size == r.pass.size {
		c.state, c.fault, c.midRow, c.timedOut = state, nil, false, r.pass.ending == endsStill
	}
	r.pass = nil
}

// catchUp ends a pass that has found no more rows, and notes what users may be waiting for.
func (r *followReader) catchUp(c *cursor) error {
	p := r.pass
	if p.endsMidLine(c.at) {
		r.endPass(c, midLine)
		return nil
	}
	if r.source.format.RowTimeout() > 0 && c.at.Offset < p.offset {
		r.endPass(c, midLine)
		c.midRow = true
		return nil
	}
	if r.endPass(c, caughtUp); c.at.Offset > 0 {
		return nil
	}
	// Lines above a header are passed over, so a wrong header would be waited out in silence.
	text, err := p.from(0)
	if fault := r.source.faultIn(p.name, text); err == nil && fault != nil {
		c.fault = fault
	}
	return err
}
