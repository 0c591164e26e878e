package source

import (
	"path/filepath"
	"time"
)

// emptyFile identifies a file that has no text to be known by.
type emptyFile struct {
	id   fileID
	born int64
}

// lookForEmpty finds the files that were empty when last seen, and have been written and rotated since.
func (s *survey) lookForEmpty() {
	searched := map[string]bool{}
	for _, l := range s.logs {
		if file := s.files[l.empty.id]; l.empty == (emptyFile{}) || file != nil && file.path == l.path {
			continue
		}
		if folder := filepath.Dir(l.path); !searched[folder] {
			searched[folder] = true
			s.lookAround(folder)
		}
		file := s.files[l.empty.id]
		if file == nil || file.listed || file.cursor != nil || file.born() != l.empty.born {
			continue
		}
		// Without a birth time, the inode may be another file's by now.
		if l.empty.born != 0 || sharesStem(file.path, l.path) {
			file.home = l.path
		}
	}
}

func (s *survey) noteOccupant(l *log) {
	file := s.byPath[l.path]
	switch l.occupant = nil; {
	case file == nil || file.size > 0:
		l.empty = emptyFile{}
	case file.id != l.empty.id || l.restored || file.stamp.changed >= s.lastSurvey.Add(-time.Second).UnixNano():
		// A new file may have been given the same inode.
		l.empty = emptyFile{file.id, file.born()}
	}
	switch {
	case file != nil && file.size > 0:
		if l.occupant = file.cursor; file.cursor != nil {
			l.vacantSince = 0
		}
	case l.vacantSince != 0:
	case file == nil:
		l.vacantSince = s.now.UnixNano()
	default:
		l.vacantSince = max(s.now.UnixNano(), file.stamp.modified)
	}
}
