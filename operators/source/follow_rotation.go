package source

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/operator"
)

// join carries on from the copy of a truncated file to what was written next, once that can be judged.
func (r *followReader) join(c, next *cursor) (joined bool, err error) {
	if c.file == nil || next.file == nil || next.at.Offset > 0 || len(next.lead) > 0 {
		c.copied = false
		return true, nil
	}
	var passes []*pass
	for _, side := range []*cursor{c, next} {
		file, failure := r.source.openSighting(side.file)
		if failure != nil {
			return false, failure
		}
		defer func() { err = cmp.Or(err, file.Close()) }()
		passes = append(passes, r.passOver(side, file))
	}
	lead, known, err := r.source.leadAfter(passes[0], c, passes[1])
	if err != nil || !known && r.log.successor(next) == nil {
		return false, err
	}
	if c.copied = false; len(lead) > 0 {
		next.lead, next.state = lead, behind
		if c.state == midLine {
			c.state, c.at.Offset = finished, passes[0].offset
		}
	}
	return true, r.Close()
}

// warnOfSeam owns up to a guess: files do not always show how they were rotated.
func (r *followReader) warnOfSeam(chunk *operator.Chunk, c *cursor, outcome string) {
	addWarning(chunk, "seam", fmt.Sprintf("%s was rotated while its last line had no newline, and that was %s; if it was rotated the other way, check the rows there",
		r.source.partitionName(cmp.Or(c.lastPath, r.log.path)), outcome))
}

// forget gives up on a file that has gone, and says what went with it.
func (r *followReader) forget(c *cursor) (chunk operator.Chunk, err error) {
	const remedy = "put it back in its folder, and keep rotated files for longer"
	wentUnseen := c.state == caughtUp && c.wentUnseen()
	switch {
	case c.state == behind:
		chunk, err = r.lose(c, fmt.Sprintf("the file was removed or truncated before the rows after its first %d bytes were read, and no copy was found; %s", c.at.Offset, remedy))
	case c.holdsRow():
		chunk, err = r.lose(c, "the file was removed or truncated while its last row waited for further lines, and no copy was found; "+remedy)
	case c.state == midLine:
		chunk, err = r.lose(c, "the file was removed or truncated while its last line had no newline, and no copy was found; "+remedy)
	case wentUnseen && c.dormant && r.log.successor(c) == nil && r.lastSurvey.Sub(r.log.lastExpected) > lossPatience:
		addWarning(&chunk, "lost file", r.source.partitionName(r.log.path)+" was removed while the job was down, after it had been read and had long been still")
	case wentUnseen:
		chunk, err = r.lose(c, "the file was removed or truncated while the job was down, with any rows that it had gained, and no copy was found; "+remedy)
	}
	if r.log.abandon(c); r.held == c {
		err = cmp.Or(err, r.Close())
	}
	return chunk, err
}

// lose applies on_error to rows that can no longer be read.
func (r *followReader) lose(c *cursor, cause string) (operator.Chunk, error) {
	bad := r.source.format.BadRows()
	err := bad.Reject(nil, r.source.partitionName(cmp.Or(c.lastPath, r.log.path)), errors.New(cause))
	return operator.Chunk{Errors: bad.Take()}, err
}
