package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/operators/format"
	"github.com/tidemark/tidemark/operator"
)

const (
	// pollEvery is how often files are looked at, while that takes under a tenth of the time.
	pollEvery = 100 * time.Millisecond
	// quietPatience is how long a rotated file must be still for its last line to count as whole.
	quietPatience = time.Second
	// copyPatience is how long a file that starts as another does may be a rotation under way.
	copyPatience = 3 * time.Second
	// lossPatience is how long a file that has gone is looked for.
	lossPatience = 5 * time.Second
	// writingPatience is how long an unfinished archive or Parquet file may be still.
	writingPatience = time.Minute
)

// follower knows which file holds what has been read, whatever it is now called.
// Surveys of the folders keep that up to date, and readers move the cursors.
type follower struct {
	source *fileSource

	// lock guards all below, and every log and cursor.
	lock sync.Mutex
	// logs goes by path.
	logs map[string]*log
	// strangers are the files that the last survey gave to no cursor.
	strangers              map[fileID]*sighting
	lastSurvey, nextSurvey time.Time
	// notice tells users what is being waited for.
	notice string
}

// log is one partition: a path, and the files that have been rotated away from it.
// Rows keep their order and their watermark across a rotation.
type log struct {
	path string
	// life counts from 1. A partition that has ended stays so, and the path gets another.
	life  int
	ended bool
	// cursors has the oldest file first.
	cursors []*cursor
	// lastExpected is when there was last a reason to expect more rows.
	lastExpected time.Time
	// isNew lasts until its first survey is done.
	isNew bool
	// isOriginal is set if it was there when the job began.
	isOriginal bool
}

// cursor is how far one file's text has been read. It moves to a copy if the file goes.
type cursor struct {
	id    fileID
	size  int64
	mark  mark
	state cursorState
	at    format.Position
	// lead is read before the file: what its writer had written before it was truncated.
	lead []byte
	// copied is set if the file may be the copy of a truncated one, until the next has its lead.
	copied bool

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
	// fault says why its text has given no row, if that would be an error at its end.
	fault error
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

func newFollower(source *fileSource) *follower {
	return &follower{source: source, logs: map[string]*log{}}
}

var lifeSuffix = regexp.MustCompile(`(?s)^(.+) #([1-9]\d{0,8})$`)

func (f *follower) nameOf(l *log) string {
	name := f.source.partitionName(l.path)
	if l.life > 1 || lifeSuffix.MatchString(name) {
		return fmt.Sprintf("%s #%d", name, l.life)
	}
	return name
}

func (f *follower) parseName(name string) (path string, life int) {
	life = 1
	if match := lifeSuffix.FindStringSubmatch(name); match != nil {
		name = match[1]
		life, _ = strconv.Atoi(match[2]) // The pattern admits only numbers that fit.
	}
	return f.source.absolute(name), life
}

// liveLog returns a path's log, which it starts or brings back if need be.
func (f *follower) liveLog(path string) *log {
	l := f.logs[path]
	if l == nil {
		l = &log{path: path, life: 1, isNew: true}
		f.logs[path] = l
	}
	if l.ended {
		l.life, l.ended = l.life+1, false
	}
	return l
}

func (f *follower) partitions(ctx context.Context) (names []string, _ error) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if err := f.refresh(ctx); err != nil {
		return nil, err
	}
	for _, l := range f.logs {
		if !l.ended {
			names = append(names, f.nameOf(l))
		}
	}
	return names, nil
}

// open needs no position, since restore or the last reader has left the cursors there.
func (f *follower) open(request operator.OpenRequest) *log {
	f.lock.Lock()
	defer f.lock.Unlock()
	path, life := f.parseName(request.Partition)
	l := f.liveLog(path)
	l.life = max(l.life, life)
	if l.isNew {
		f.nextSurvey = time.Time{}
	}
	if len(request.Position) == 0 {
		l.isOriginal = !request.Later
	}
	return l
}

// restore is called for each saved partition before any is listed or opened.
func (f *follower) restore(name string, position []byte, ended bool) error {
	cursors, err := parseCursors(position)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	path, life := f.parseName(name)
	// To carry on would forget the files, and read them again once the folder was back.
	if _, err := os.Stat(filepath.Dir(path)); err != nil && !ended && len(cursors) > 0 {
		return fmt.Errorf("%s: %w; mount its folder on every node, or make an empty one if it is gone for good", name, err)
	}
	now := time.Now()
	for _, c := range cursors {
		c.lastSeen, c.lastGrew = now, now
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	// Each life of a path carries on the cursors of the one before.
	if known := f.logs[path]; known == nil || known.life < life {
		f.logs[path] = &log{path: path, life: life, ended: ended, cursors: cursors, lastExpected: now}
	}
	return nil
}

// refresh surveys the folders, unless that was done just now.
func (f *follower) refresh(ctx context.Context) error {
	start := time.Now()
	if start.Before(f.nextSurvey) {
		return nil
	}
	s := survey{follower: f, now: start, files: map[fileID]*sighting{}, byPath: map[string]*sighting{}}
	if err := s.run(ctx); err != nil {
		return err
	}
	f.lastSurvey, f.nextSurvey = start, start.Add(max(pollEvery, 10*time.Since(start)))
	return nil
}

// successor returns the cursor whose rows come after this one's, if there is one.
func (l *log) successor(c *cursor) *cursor {
	for _, later := range l.cursors[slices.Index(l.cursors, c)+1:] {
		if later.state != ignored {
			return later
		}
	}
	return nil
}

// insert puts new cursors in order among those at the end that have given no row. The file at the path stays last.
func (l *log) insert(added []*cursor) {
	from := len(l.cursors)
	for ; from > 0; from-- {
		if c := l.cursors[from-1]; c.file == nil || c.file.path != l.path && c.at.Offset > 0 {
			break
		}
	}
	l.cursors = append(l.cursors, added...)
	slices.SortStableFunc(l.cursors[from:], l.olderFirst)
}

func (l *log) drop(c *cursor) {
	l.cursors = slices.DeleteFunc(l.cursors, func(other *cursor) bool { return other == c })
}

// resize notes that the file has changed.
func (c *cursor) resize(size int64, now time.Time) {
	c.size, c.lastGrew, c.fault, c.stalled = size, now, nil, false
	if c.state != ignored {
		c.state = behind
	}
}
