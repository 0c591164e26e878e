package source

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// followReader reads a log's files, the oldest first.
type followReader struct {
	*follower
	log   *log
	pacer Pacer
	// isFirst is set until the partition has a position. The first has no rows before it.
	isFirst bool

	// held is the cursor whose file is open. Keeping it open saves the end of a file that is deleted.
	held   *cursor
	heldID fileID
	file   *openFile
	// pass is nil once it has given all its rows.
	pass *pass
}

func (r *followReader) Read(ctx context.Context) (operator.Chunk, error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if err := errors.Join(ctx.Err(), r.refresh(ctx)); err != nil {
		return operator.Chunk{}, err
	}
	var chunk operator.Chunk
	var err error
	if r.log.settleInherited(); !r.isFirst {
		chunk, err = r.advance(time.Now())
	}
	if r.isFirst = false; errors.Is(err, errMoved) {
		chunk, err = operator.Chunk{Pause: pollEvery}, r.Close()
	}
	if err != nil {
		return operator.Chunk{}, err
	}
	// The rows stand, whatever has just become of their file.
	if err := r.rememberLines(); err != nil && !errors.Is(err, errMoved) {
		return operator.Chunk{}, err
	}
	if addWarning(&chunk, "follow", r.notice); r.awaitsFile {
		chunk.Outage = "follow"
	}
	// The name that a file has when a row is read depends on timing, and the log's path does not.
	if chunk.Rows != nil {
		refine, err := r.source.refiner(r.source.partitionName(r.log.path), nil)
		if err == nil {
			err = refine(&chunk)
		}
		if err != nil {
			return operator.Chunk{}, err
		}
	}
	chunk.Position = r.log.stored()
	return chunk, nil
}

func (l *log) settleInherited() {
	for _, c := range l.cursors {
		if c.inherited && l.isOriginal {
			c.state = ignored
		}
		c.inherited = false
	}
}

// advance does the first thing that any of the files needs.
func (r *followReader) advance(now time.Time) (operator.Chunk, error) {
	l, wait := r.log, operator.Chunk{Pause: max(pollEvery, r.nextSurvey.Sub(now))}
	isDone := now.Sub(l.lastExpected) > lossPatience
	if err := r.auditAll(); err != nil {
		return wait, err
	}
	if inDoubt, err := r.judgeNewcomer(now); inDoubt || err != nil {
		return wait, err
	}
	for _, c := range slices.Clone(l.cursors) {
		isGone := c.file == nil && r.lastSurvey.Sub(c.lastSeen) > lossPatience
		canRead := c.file != nil || r.stillHolds(c, now)
		next := l.successor(c)
		isOver := next != nil || isGone || isDone || c.packed && !c.copied
		switch {
		case isGone && (!canRead || c.state >= finished):
			return r.forget(c)
		case c.state == ignored:
		case c.short:
			c.short = false
			return r.lose(c, "the file was truncated before its last rows were read, and its copy lacks them; rotate it by renaming")
		case !canRead && (c.state == behind || c.state < finished && c.wentUnseen()):
			// What took its place may be an edited version, so the loss is told first.
			return wait, nil
		case !canRead:
			isDone = false
		case c.stalled && c.file != nil && now.Sub(c.file.modified) < writingPatience:
			return wait, nil
		case c.state == behind:
			return r.read(c, c.ending())
		case c.copied && next != nil:
			wasMidLine := c.lacksNewline()
			if joined, err := r.join(c, next); !joined && err == nil && r.isTimeout(c) {
				return r.read(c, endsStill)
			} else if !joined {
				wait.Stalled = c.holdsRow()
				return wait, err
			}
			var chunk operator.Chunk
			if wasMidLine && c.state == finished {
				r.warnOfSeam(&chunk, c, "joined to the first line of the next file, as after a copy and truncation")
			}
			return chunk, nil
		case c.state == finished:
			isDone = isDone && c.file != nil
		case isOver && (c.state == caughtUp || now.Sub(c.lastGrew) >= quietPatience):
			isSeam := c.lacksNewline() && next != nil
			chunk, err := r.read(c, endsForGood)
			if isSeam {
				r.warnOfSeam(&chunk, c, "read as a whole line, as after a renaming")
			}
			return chunk, err
		case r.isTimeout(c):
			return r.read(c, endsStill)
		case c.holdsRow():
			// Silence could let the watermark pass the row.
			wait.Stalled, isDone = true, false
			if isOver {
				return wait, nil
			}
		case isOver:
			return wait, nil
		}
	}
	if l.ended = isDone; isDone {
		return operator.Chunk{Ended: true}, nil
	}
	return wait, nil
}

// isTimeout reports whether a file has just waited long enough for the further lines of its last row.
func (r *followReader) isTimeout(c *cursor) bool {
	timeout := r.source.format.RowTimeout()
	if c.state != midLine || c.timedOut || timeout == 0 && !c.midRow {
		return false
	}
	// A file's own time may be from another machine's clock, so it needs a margin.
	isOld := c.file != nil && r.lastSurvey.Sub(c.file.modified)-writingPatience >= timeout
	return isOld || r.lastSurvey.Sub(c.lastGrew) >= timeout
}

// stillHolds reports whether a file that cannot be found is open here, and sees if it has grown.
func (r *followReader) stillHolds(c *cursor, now time.Time) bool {
	if r.held != c || r.heldID != c.id {
		return false
	}
	if r.file.packed != nil {
		return true
	}
	info, err := r.file.local.Stat()
	// A file that cannot be read is as good as gone.
	if likeness, _ := c.mark.compare(r.file.text); err != nil || likeness != continues {
		return false
	}
	if info.Size() > c.size {
		c.resize(info.Size(), now)
	}
	return true
}

func (r *followReader) Close() error {
	file := r.file
	if r.held, r.file, r.pass = nil, nil, nil; file == nil {
		return nil
	}
	return file.Close()
}
