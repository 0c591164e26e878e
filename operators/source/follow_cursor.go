package source

import (
	"time"

	"github.com/tidemark/tidemark/operators/format"
)

// cursor is how far one file's text has been read. It moves to a copy if the file goes.
type cursor struct {
	id fileID
	// born is the file's birth time, and written its modification time when it was last
	// seen at the log's path. Both are in Unix nanoseconds, or 0 if unknown.
	born, written int64
	size          int64
	// mark and lines describe the text that has been seen, and proof that which has been read.
	mark  mark
	lines lineSample
	proof proof
	state cursorState
	at    format.Position
	// lead is read before the file: what its writer had written before it was truncated.
	lead []byte
	// hole counts the zero bytes at the file's start, which a writer leaves if it does not know of a truncation.
	hole int64
	// arrivedWith is the file's first size, if it took the place of another between two surveys.
	arrivedWith int64
	cursorFlags

	// The rest is not stored. file is nil while it cannot be found.
	file   *sighting
	packed bool
	// lastSeen is the last time that it was found, and lastGrew that it had changed.
	lastSeen, lastGrew time.Time
	// lastPath is empty until it is found in this attempt.
	lastPath string
	// inherited files were beside the path, and not asked for, when it was first seen.
	inherited bool
	// stalled is set for an archive that breaks off, and may be still being written.
	stalled bool
	// timedOut is set once the row_timeout has been applied to the text that it has.
	timedOut bool
	// short is set if it has moved to a copy that lacks text which had been seen and not read.
	short bool
	// fault says why its text has given no row, if that would be an error at its end.
	fault   error
	audit   audit
	overlap overlap
	seen    lineSet
}

type cursorFlags struct {
	// copied is set if the file may be the copy of a truncated one, until the next has its lead.
	copied bool
	// rotated is set if the file was last seen under a name that rotation gives.
	rotated bool
	// missed is set if the job has seen the file go.
	missed bool
	// dormant is set if the file had long been still when it was last seen.
	dormant bool
	// sumsArchive is set if the proof is of a compressed file's bytes, and not of its text.
	sumsArchive bool
	// departed is set for a log's departed cursor.
	departed bool
	// midRow is set if what follows in the state midLine is whole lines, which others may continue.
	midRow bool
	// excerpt is set if the file has lines from within the one that it displaced, which a restore could not see again.
	excerpt bool
}

// cursorState is stored in positions.
type cursorState uint8

const (
	// behind means that the file has text that has not been looked at.
	behind cursorState = iota
	// caughtUp means that all whole rows have been read, and midLine that a part of one follows.
	caughtUp
	midLine
	// finished means that the file has been read as if it had ended. It may still grow.
	finished
	// ignored files had been rotated away before the job began.
	ignored
)

// readTo is the offset in the file's text that has been reached.
func (c *cursor) readTo() int64 { return max(0, c.at.Offset-int64(len(c.lead))) + c.hole }

// wentUnseen reports whether the file has been missing since a restore, and was not before.
func (c *cursor) wentUnseen() bool { return c.lastPath == "" && !c.missed }

// holdsRow reports whether the file's last row is waiting for further lines.
func (c *cursor) holdsRow() bool { return c.state == midLine && c.midRow }

func (c *cursor) lacksNewline() bool { return c.state == midLine && !c.midRow }

// ending is that of a pass over new text. An archive does not grow.
func (c *cursor) ending() ending {
	if c.packed && !c.copied {
		return endsForGood
	}
	return endsForNow
}

// resize notes that the file has changed.
func (c *cursor) resize(size int64, now time.Time) {
	c.size, c.lastGrew, c.fault, c.stalled = size, now, nil, false
	if c.state != ignored {
		c.state = behind
	}
}

// isFile reports whether a file is the cursor's own, and not a later one with the same inode.
func (c *cursor) isFile(file *sighting) bool {
	if file == nil || file.id != c.id {
		return false
	}
	born := file.born()
	return born == c.born || born == 0 || c.born == 0
}
