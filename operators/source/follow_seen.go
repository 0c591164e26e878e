package source

import (
	"bufio"
	"cmp"
	"io"
	"maps"
)

const (
	// seenLines is how many lines a source remembers. Each log has its share, within the other two bounds.
	seenLines, fewestSeenLines, mostSeenLines = 1 << 20, 1 << 8, 1 << 18
	// recalledBytes is how much of a file is read again to remember its lines, after a restore or a backlog.
	recalledBytes = 64 << 20
)

// lineSet remembers the lines of a file that may be rewritten in place, and so leave nothing to compare with.
// Once they are too many it keeps an even sample, chosen by key, so that any file's lines can be looked up.
type lineSet struct {
	// length is how far into the file it has got.
	length int64
	// recurs has the keys whose bits under mask are zero, and is true for those that came more than once.
	recurs map[lineKey]bool
	mask   lineKey
}

func (s *lineSet) add(key lineKey, most int) {
	if key&s.mask != 0 {
		return
	}
	if s.recurs == nil {
		s.recurs = map[lineKey]bool{}
	}
	_, known := s.recurs[key]
	for s.recurs[key] = known; len(s.recurs) > most; {
		s.mask = s.mask<<1 | 1
		maps.DeleteFunc(s.recurs, func(key lineKey, _ bool) bool { return key&s.mask != 0 })
	}
}

// rememberLines catches up with what has been read of the file at the log's path.
func (r *followReader) rememberLines() error {
	var atPath *cursor
	for _, c := range r.log.cursors {
		if c.rotated {
			c.seen = lineSet{}
		} else if c.file != nil && c.file.path == r.log.path && !c.packed {
			atPath = c
		}
	}
	// A backlog can wait, since a file that is rewritten with rows unread is reported as a loss.
	if atPath == nil || atPath.state == behind || atPath.seen.length >= atPath.readTo() {
		return nil
	}
	return r.remember(atPath)
}

// remember lets surveys and other readers go on meanwhile. Only this reader uses the set.
func (r *followReader) remember(c *cursor) (err error) {
	file, err := r.source.openSighting(c.file)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	to, most := c.readTo(), min(max(seenLines/len(r.logs), fewestSeenLines), mostSeenLines)
	from := max(c.seen.length, c.hole, to-recalledBytes)
	text := io.NewSectionReader(readerAtFunc(r.passOver(c, file).readFile), from, to-from)
	r.lock.Unlock()
	defer r.lock.Lock()
	c.seen.length = to
	return eachLine(bufio.NewReaderSize(text, int(min(to-from+1, lineBuffer))), false, func(key lineKey) { c.seen.add(key, most) })
}
