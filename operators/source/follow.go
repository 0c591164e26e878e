package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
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
	// dormantAfter is how long a file must be still for its removal to be taken for tidying up.
	dormantAfter = time.Hour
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
	// awaitsFile is set if that is a file that does not exist.
	awaitsFile bool
	// auditBudget is what is left of auditBytes.
	auditBudget int64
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
	// occupant has the file at the path. It is another log's if that file was renamed onto it.
	occupant *cursor
	// departed is the last file to have gone from the path without a trace, until another is read there.
	departed *cursor
	// latest is where the last rows were read, in whichever file. The next file is its sequel.
	latest format.Position
	// vacantSince is when the path was first seen to hold no text, in Unix nanoseconds, or 0 while it holds some.
	vacantSince int64
	// empty is the file that is at the path while it holds no text, and so has no cursor.
	empty emptyFile
	// lastExpected is when there was last a reason to expect more rows.
	lastExpected time.Time
	// isNew and restored last until its first survey is done.
	isNew, restored bool
	// isRenamed is set if the last rotation was seen to be by renaming.
	isRenamed bool
	// isOriginal is set if it was there when the job began.
	isOriginal bool
}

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
	l, err := parseLog(position)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	path, life := f.parseName(name)
	// To carry on would forget the files, and read them again once the folder was back.
	if _, err := os.Stat(filepath.Dir(path)); err != nil && !ended && len(l.cursors) > 0 {
		return fmt.Errorf("%s: %w; mount its folder on every node, or make an empty one if it is gone for good", name, err)
	}
	now := time.Now()
	for _, c := range l.cursors {
		c.lastSeen, c.lastGrew = now, now
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	// Each life of a path carries on the cursors of the one before.
	if known := f.logs[path]; known == nil || known.life < life {
		l.path, l.life, l.ended, l.lastExpected, l.restored = path, life, ended, now, true
		f.logs[path] = l
	}
	return nil
}

// refresh surveys the folders, unless that was done just now.
func (f *follower) refresh(ctx context.Context) error {
	start := time.Now()
	if start.Before(f.nextSurvey) {
		return nil
	}
	s := survey{
		follower: f, now: start, earlierStrangers: f.strangers,
		files: map[fileID]*sighting{}, byPath: map[string]*sighting{}, entries: map[string][]fs.DirEntry{},
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	f.lastSurvey, f.nextSurvey, f.auditBudget = start, start.Add(max(pollEvery, 10*time.Since(start))), auditBytes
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

// abandon drops a cursor whose file has gone.
func (l *log) abandon(c *cursor) {
	if l.drop(c); !c.rotated && c.state != ignored && c.at.Offset > 0 {
		c.departed, l.departed = true, c
	}
}
