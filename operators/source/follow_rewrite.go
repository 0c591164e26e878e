package source

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"
)

// newcomer returns the file at the log's path if the log has read none of it, and the one that it displaced, unless by rotation.
func (l *log) newcomer() (c, displaced *cursor) {
	at := slices.IndexFunc(l.cursors, func(c *cursor) bool { return c.file != nil && c.file.path == l.path })
	switch last := len(l.cursors) - 1; {
	case at < 0 && last >= 0 && l.cursors[last].file == nil && l.occupant != nil && l.occupant.file != nil:
		c, displaced = l.occupant, l.cursors[last]
	case at < 0 || l.cursors[at].at.Offset > 0:
	case at > 0 && (l.departed == nil || !l.cursors[at-1].rotated):
		c, displaced = l.cursors[at], l.cursors[at-1]
	default:
		c, displaced = l.cursors[at], l.departed
	}
	if displaced == nil || displaced.rotated || displaced.state == ignored || displaced.lines.isEmpty() {
		return nil, nil
	}
	return c, displaced
}

// judgeNewcomer sees whether the file at the path is an edited version of the one before it.
// Nothing may be read while that is in doubt, since a rotated copy may yet turn up.
func (r *followReader) judgeNewcomer(now time.Time) (inDoubt bool, err error) {
	c, old := r.log.newcomer()
	if c == nil {
		return false, nil
	}
	file, err := r.source.openSighting(c.file)
	if err != nil {
		return false, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if c.overlap.with != old || c.overlap.of != c.file.stamp {
		if c.overlap, err = old.lines.overlapWith(file.text, r.source.hasHeader(), old.seen); err != nil {
			return false, err
		}
		if c.excerpt = c.excerpt || c.overlap.hasMiddle; !c.excerpt {
			if c.excerpt, err = r.isExcerpt(c, old); err != nil {
				return false, err
			}
		}
		c.overlap.with, c.overlap.of = old, c.file.stamp
	}
	// An editor removes the old version, or keeps it as a backup. It may have changed every line.
	isEdit := old.file == nil || isBackupOf(old.file.path, r.log.path)
	isOwn := slices.Contains(r.log.cursors, c)
	isWholeVersion := isOwn && (2*c.arrivedWith > old.size-old.hole || c.arrivedWith > 0 && old.sumsArchive)
	isSuspect := c.overlap.hasEnd || isEdit && (c.overlap.hasStart || c.overlap.hasLate || c.overlap.isMostlyOld || c.excerpt || isWholeVersion)
	switch {
	case !isSuspect:
		return false, nil
	case old.file == nil && !old.departed && r.lastSurvey.Sub(old.lastSeen) <= lossPatience:
		return true, nil
	}
	if carriesOn, err := old.carriesOnIn(c, file); err != nil {
		return false, err
	} else if isOwn && isEdit && carriesOn {
		r.log.replace(c, old, now)
		return false, r.Close()
	}
	name := r.source.partitionName(r.log.path)
	return false, fmt.Errorf("%s: the file was edited or replaced after its first %d bytes were read, so to read it could repeat rows; put the original back, or if all its rows are new, rename it to %[1]s.1",
		name, old.at.Offset)
}

// excerptBytes is how much of the end of a replaced file is searched for its replacement's lines.
const excerptBytes = 16 << 20

// isExcerpt looks for a newcomer's lines in the file that it replaced, if that is still open.
func (r *followReader) isExcerpt(c, old *cursor) (bool, error) {
	if r.held != old || r.heldID == c.id || r.file.packed != nil {
		return false, nil
	}
	found, err := c.lines.overlapWith(io.NewSectionReader(r.file.text, max(0, old.size-excerptBytes), excerptBytes), false, lineSet{})
	return found.hasStart || found.hasEnd, err
}

// carriesOnIn reports whether a new version differs only where the old had not been read, as when a bad line is mended.
func (c *cursor) carriesOnIn(version *cursor, file *openFile) (bool, error) {
	switch {
	case c.departed:
		// After so long, only the very file is not another that happens to be the same.
		if !c.isFile(version.file) || c.written != version.written {
			return false, nil
		}
	case c.sumsArchive || version.packed || !version.overlap.hasEnd || c.file != nil && c.file.listed:
		return false, nil
	}
	if !c.sumsArchive && c.proof.length < c.readTo() {
		return false, nil
	}
	return c.proof.holdsFor(file.raw)
}

// replace has an old cursor carry on in a newcomer's file.
func (l *log) replace(c, old *cursor, now time.Time) {
	c.at, c.lead, c.hole, c.proof, c.sumsArchive = old.at, old.lead, old.hole, old.proof, old.sumsArchive
	c.seen, c.excerpt = old.seen, false
	c.resize(c.size, now)
	l.drop(old)
	l.departed = nil
}
