package source

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// lookForSiblings finds the files that were rotated away unseen, under names such as app-2026-01-02.log
// that could as well be another log's. It goes by the names that the log's known files were given.
func (s *survey) lookForSiblings() (found bool) {
	for _, l := range s.logs {
		adopt := func(file *sighting) { file.home, found = l.path, true }
		if file := s.byPath[l.path]; l.restored && l.vacantSince != 0 && file != nil && file.stamp.modified > l.vacantSince {
			// The log had no file that could show the way.
			s.eachNumbered(l, filepath.Dir(l.path), stemOf(l.path), func(file *sighting, named scheme, _ string) {
				isPlain := strings.TrimRight(named.before, "._-") == filepath.Join(filepath.Dir(l.path), stemOf(l.path)) && named.after == strings.TrimPrefix(filepath.Ext(l.path), ".")
				if isPlain && named.isDated && file.stamp.modified > l.vacantSince {
					adopt(file)
				}
			})
		}
		var tried []scheme
		for _, c := range l.cursors {
			if c.file == nil || c.state == ignored || c.inherited || isRotatedFrom(c.file.path, l.path) {
				continue
			}
			known, knownDigits, isNumbered := schemeOf(c.file.path, l.path)
			if !isNumbered || slices.Contains(tried, known) {
				continue
			}
			tried = append(tried, known)
			s.eachBeside(l, c.file.path, known, func(file *sighting, named scheme, digits string) {
				byTime, byDate := cmp.Compare(file.stamp.modified, cmp.Or(c.written, c.file.stamp.modified)), 0
				if known.isDated {
					byDate = strings.Compare(digits, knownDigits)
				}
				// An older file gets a new time if it is compressed late.
				isOldArchive := byDate < 0 && file.path != withoutCompression(file.path)
				if named == known && cmp.Or(byTime, byDate) > 0 && !isOldArchive {
					adopt(file)
				}
			})
		}
	}
	return found
}

// eachBeside visits the files that may be named by the same scheme as a known one.
func (s *survey) eachBeside(l *log, path string, known scheme, visit func(file *sighting, named scheme, digits string)) {
	folder, start := filepath.Dir(path), stemOf(l.path)
	if known.startsWithDate {
		start = ""
	}
	if s.eachNumbered(l, folder, start, visit); !known.inDatedFolder {
		return
	}
	for _, entry := range s.entriesOf(filepath.Dir(folder)) {
		if entry.IsDir() && entry.Name() > filepath.Base(folder) && leadingDate.MatchString(entry.Name()) {
			s.eachNumbered(l, filepath.Join(filepath.Dir(folder), entry.Name()), start, visit)
		}
	}
}

// eachNumbered visits a folder's files that nothing else accounts for, and whose names may come from a log's.
func (s *survey) eachNumbered(l *log, folder, start string, visit func(file *sighting, named scheme, digits string)) {
	entries := s.entriesOf(folder)
	from, _ := slices.BinarySearchFunc(entries, start, func(entry fs.DirEntry, start string) int { return strings.Compare(entry.Name(), start) })
	for _, entry := range entries[from:] {
		if !strings.HasPrefix(entry.Name(), start) {
			return
		}
		path := filepath.Join(folder, entry.Name())
		named, digits, isNumbered := schemeOf(path, l.path)
		if !isNumbered {
			continue
		}
		s.lookAt(path)
		if file := s.byPath[path]; file != nil && !file.listed && file.cursor == nil {
			visit(file, named, digits)
		}
	}
}

// checkNoneSkipped refuses to guess whether a file that was made while the job was down, and whose
// name is only like that of a log's rotated file, was rotated from it too.
func (s *survey) checkNoneSkipped(l *log) error {
	var last *cursor
	for _, c := range l.cursors {
		if c.at.Offset > 0 || last == nil && c.state != ignored && !c.inherited {
			last = c
		}
	}
	if last == nil || last.file == nil || last.file.path == l.path || isRotatedFrom(last.file.path, l.path) {
		return nil
	}
	folder, since := filepath.Dir(last.file.path), last.file.stamp.modified
	shape, found := shapeOf(last.file.path, l.path)
	if !found {
		return nil
	}
	known, _, isNumbered := schemeOf(last.file.path, l.path)
	for _, entry := range s.entriesOf(folder) {
		path := filepath.Join(folder, entry.Name())
		if other, found := shapeOf(path, l.path); !found || other != shape {
			continue
		}
		// Those that are numbered alike have been judged by their numbers.
		if named, _, _ := schemeOf(path, l.path); isNumbered && named == known {
			continue
		}
		s.lookAt(path)
		file := s.byPath[path]
		if file == nil || file.listed || file.cursor != nil || file.size == 0 || file.stamp.modified <= since {
			continue
		}
		if born := file.born(); born == 0 || born >= since {
			name := s.source.partitionName
			return fmt.Errorf("%s was rotated to %s while the job was down, and %s is newer and named alike; if it is a rotated file too, rename it to %[1]s.1, and if not, move it away until the job has started",
				name(l.path), name(last.file.path), name(path))
		}
	}
	return nil
}
