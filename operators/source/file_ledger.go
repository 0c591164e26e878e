package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects"
)

// ledger knows the local files that are read whole by more than their names, so
// that one which is renamed, linked or compressed is not read again.
type ledger struct {
	source           *fileSource
	recalled, listed sync.Once
	// atStart holds the files that paths stood for before this node opened any.
	atStart map[fileID]entry

	lock sync.Mutex
	// byID holds the files that are being read, or have been, or will be since a checkpoint names them.
	byID map[fileID]entry
	// These hold the files that have been read to their end. byPlainName has an archive's
	// name without its suffix, and any other file's without its folder.
	byName        map[string]entry
	byFingerprint map[uint32][]entry
	byPlainName   map[string][]entry
}

type entry struct {
	name  string
	stamp stamp
	// end is nil until the file has been read to it.
	end []byte
}

func newLedger(source *fileSource) *ledger {
	return &ledger{source: source, byID: map[fileID]entry{}, byName: map[string]entry{}, byFingerprint: map[uint32][]entry{}, byPlainName: map[string][]entry{}}
}

func (s *fileSource) Recall(saved []operator.SavedPartition) {
	s.ledger.recalled.Do(func() {
		for _, p := range saved {
			if objects.IsURL(p.Name) || s.isFollowed(p.Name) || p.Ended && len(p.Position) == 0 {
				continue
			}
			var at filePosition
			if len(p.Position) > 0 {
				// Verify reports a position that is damaged.
				at, _ = parsePosition(p.Position, s.isParquet())
			}
			e := entry{name: p.Name, stamp: at.proof.stamp}
			if p.Ended {
				e.end = p.Position
			}
			if !at.hasProof() {
				e.stamp, _ = s.stampAt(p.Name)
			}
			s.ledger.note(e, at.fingerprint)
		}
	})
}

func (s *fileSource) stampAt(name string) (_ stamp, exists bool) {
	info, err := os.Stat(s.absolute(name))
	if err != nil {
		return stamp{}, false
	}
	return stampOf(info), true
}

// stillNames reports whether an entry's name leads to this file.
func (l *ledger) stillNames(e entry, file *openFile) bool {
	found, exists := l.source.stampAt(e.name)
	return exists && found.isSameFile(file.stamp)
}

func (l *ledger) note(e entry, fingerprint uint32) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if e.end != nil {
		plain := withoutCompression(e.name)
		if plain == e.name {
			plain = path.Base(plain)
		}
		l.byName[e.name], l.byPlainName[plain], l.byFingerprint[fingerprint] = e, append(l.byPlainName[plain], e), append(l.byFingerprint[fingerprint], e)
	}
	if other, known := l.byID[e.stamp.id]; !known || other.name == e.name || !other.stamp.isSameFile(e.stamp) {
		l.byID[e.stamp.id] = e
	}
}

// noteStart must come before the node's first read. Under follow, files are meant to come and go.
func (l *ledger) noteStart(ctx context.Context) {
	l.listed.Do(func() {
		l.atStart = map[fileID]entry{}
		if l.source.isEndless() {
			return
		}
		// A file that has gone since the job's own listing is reported when it is opened.
		if found, err := l.source.findFiles(ctx); err == nil {
			for _, file := range found.files {
				l.atStart[idOf(file)] = entry{name: l.source.partitionName(file.path), stamp: stampOf(file)}
			}
		}
	})
}

// earlierName looks for a file that is yet to be read among those that other partitions read.
func (l *ledger) earlierName(name string, file *openFile, later bool) (_ entry, found bool, _ error) {
	l.lock.Lock()
	e, known := l.byID[file.stamp.id]
	l.lock.Unlock()
	if known = known && e.name != name; known && later && (e.stamp.isSameFile(file.stamp) || l.stillNames(e, file)) {
		return e, true, nil
	}
	if !known {
		e = l.atStart[file.stamp.id]
	}
	if e.name != name && e.stamp.isSameFile(file.stamp) && !l.stillNames(e, file) {
		return e, false, fmt.Errorf("%s is the file that the job knows as %s, so rows would be repeated or missed; give the files their names back, or start the job afresh", name, e.name)
	}
	return entry{}, false, nil
}

// likelyRepeat returns an error if a new file may be one that was read and has gone, moved or compressed.
func (l *ledger) likelyRepeat(name string, file *openFile) error {
	whole := filePosition{isParquet: l.source.isParquet()}
	whole.text.Offset = file.size
	// A file that cannot be read fails by itself.
	fingerprint, _ := whole.fingerprintOf(file)
	l.lock.Lock()
	candidates := slices.Concat([]entry{l.byID[file.stamp.id]}, l.byFingerprint[fingerprint], l.byPlainName[withoutCompression(name)])
	if base := withoutCompression(path.Base(name)); file.packed != nil {
		original := rotatedFrom(base, func(base string) bool { return l.byPlainName[base] != nil })
		candidates = slices.Concat(candidates, l.byPlainName[base], l.byPlainName[original])
	}
	l.lock.Unlock()
	for _, e := range candidates {
		if _, exists := l.source.stampAt(e.name); e.end != nil && !exists && l.mayHoldRowsOf(e, name, file) {
			return fmt.Errorf("%s seems to hold the rows of %s, which was read and has gone; if so, move it out of paths, and if they are new rows, put %[2]s back too", name, e.name)
		}
	}
	return nil
}

func (l *ledger) mayHoldRowsOf(e entry, name string, file *openFile) bool {
	at, err := parsePosition(e.end, l.source.isParquet())
	switch {
	case err != nil:
		return false
	case withoutCompression(e.name) == withoutCompression(name):
		return true
	case at.checkFingerprint(file) == nil:
		return at.checkDigest(file.raw) == nil
	}
	return file.packed != nil && at.proof.length > 0 && at.checkDigest(file.text) == nil
}

// checkFinished fails for a file that has been read and now holds other rows, which its partition can never give.
func (l *ledger) checkFinished(ctx context.Context, name string, info fs.FileInfo) error {
	l.lock.Lock()
	e, finished := l.byName[name]
	l.lock.Unlock()
	if !finished || e.stamp == stampOf(info) {
		return nil
	}
	if err := l.source.verifyWhole(ctx, name, e.end, true); err != nil {
		return err
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	e.stamp = stampOf(info)
	l.byName[name] = e
	return nil
}

// repeatReader stands for a file that is read under another name.
type repeatReader struct{ entry }

func (r repeatReader) Read(context.Context) (operator.Chunk, error) {
	return operator.Chunk{Position: r.end, Ended: true}, nil
}

func (repeatReader) Close() error { return nil }
