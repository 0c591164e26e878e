package source

import (
	"cmp"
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
			s.eachNumbered(l, filepath.Dir(l.path), func(file *sighting, named scheme, _ string) {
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
			s.eachNumbered(l, filepath.Dir(c.file.path), func(file *sighting, named scheme, digits string) {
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

// eachNumbered visits a folder's files that nothing else accounts for, and whose names may come from a log's.
func (s *survey) eachNumbered(l *log, folder string, visit func(file *sighting, named scheme, digits string)) {
	entries, stem := s.entriesOf(folder), stemOf(l.path)
	from, _ := slices.BinarySearchFunc(entries, stem, func(entry fs.DirEntry, stem string) int { return strings.Compare(entry.Name(), stem) })
	for _, entry := range entries[from:] {
		if !strings.HasPrefix(entry.Name(), stem) {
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
