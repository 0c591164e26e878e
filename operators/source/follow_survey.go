package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// sighting is a file as one survey saw it.
type sighting struct {
	path     string
	id       fileID
	size     int64
	modified time.Time
	stamp    stamp
	info     fs.FileInfo
	// listed files are those that paths asks for. Others may have been rotated away from them.
	listed bool
	// cursor is nil until one has taken it.
	cursor *cursor
	// home is the path of the log that it was rotated from, if its name alone does not tell.
	home string
	// copyOf is set once all its text has been found in a cursor's file.
	copyOf *cursor
	// at is the time of the survey, and firstSeen that of the first to find it a stranger.
	at, firstSeen time.Time
}

func (file *sighting) born() int64 { return birthTime(file.path, file.info) }

// survey is one look at the folders. It does not see them at one instant, so it
// takes nothing to be lost that a later one may find.
type survey struct {
	*follower
	now     time.Time
	files   map[fileID]*sighting
	byPath  map[string]*sighting
	entries map[string][]fs.DirEntry
	// earlierStrangers are those of the survey before.
	earlierStrangers map[fileID]*sighting
}

func (s *survey) entriesOf(folder string) []fs.DirEntry {
	entries, listed := s.entries[folder]
	if !listed {
		entries = s.source.entriesOf(folder)
		s.entries[folder] = entries
	}
	return entries
}

func (s *survey) run(ctx context.Context) error {
	found, err := s.source.findFiles(ctx)
	if err != nil {
		return err
	}
	for _, file := range found.files {
		s.note(file.path, file.FileInfo, true)
	}
	for _, path := range found.awaited {
		s.liveLog(path).lastExpected = s.now
	}
	s.lookForRotated()
	if err := s.findCursors(); err != nil {
		return err
	}
	s.lookForLost()
	s.lookForEmpty()
	if err := s.findCursors(); err != nil {
		return err
	}
	if err := s.placeStrangers(); err != nil {
		return err
	}
	if s.lookForSiblings() {
		if err := s.placeStrangers(); err != nil {
			return err
		}
	}
	for _, l := range s.logs {
		if !l.restored {
			continue
		}
		if err := s.checkNoneSkipped(l); err != nil {
			return err
		}
	}
	s.sumUp(found.awaited)
	return nil
}

func (s *survey) note(path string, info fs.FileInfo, listed bool) {
	file := &sighting{path: path, id: idOf(info), size: info.Size(), modified: info.ModTime(), stamp: stampOf(info), info: info, listed: listed, at: s.now}
	// Of a file's hard links, the first in order stands for it.
	if other := s.files[file.id]; other == nil || listed && path < other.path {
		s.files[file.id] = file
	}
	s.byPath[path] = file
}

// lookAt notes a file that paths does not ask for, if it can and may.
func (s *survey) lookAt(path string) {
	if s.byPath[path] != nil || s.source.planner.Allowed(path) != nil {
		return
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		s.note(path, info, false)
	}
}

func (s *survey) isFollowed(path string) bool {
	file := s.byPath[path]
	return s.logs[path] != nil || file != nil && file.listed
}

// lookForRotated finds the files that were known last time, and those named as rotation names them.
func (s *survey) lookForRotated() {
	folders := map[string]bool{}
	for path := range s.byPath {
		folders[filepath.Dir(path)] = true
	}
	for _, l := range s.logs {
		if !l.ended {
			folders[filepath.Dir(l.path)] = true
		}
		for _, c := range l.cursors {
			if c.lastPath != "" {
				s.lookAt(c.lastPath)
			}
		}
	}
	for folder := range folders {
		for _, entry := range s.entriesOf(folder) {
			if path := filepath.Join(folder, entry.Name()); s.byPath[path] == nil && rotatedFrom(path, s.isFollowed) != "" {
				s.lookAt(path)
			}
		}
	}
}

// lookForLost searches the folders of logs that lack a file, and the folders just below those.
func (s *survey) lookForLost() {
	folders := map[string]bool{}
	for _, l := range s.logs {
		if slices.ContainsFunc(l.cursors, func(c *cursor) bool { return c.file == nil }) {
			folders[filepath.Dir(l.path)] = true
			if target, err := filepath.EvalSymlinks(l.path); err == nil {
				folders[filepath.Dir(target)] = true
			}
		}
	}
	for folder := range folders {
		s.lookAround(folder)
	}
}

// lookAround notes the files of a folder, and of those just below.
func (s *survey) lookAround(folder string) {
	for _, entry := range s.source.entriesOf(folder) {
		path := filepath.Join(folder, entry.Name())
		if s.lookAt(path); entry.IsDir() {
			for _, below := range s.source.entriesOf(path) {
				s.lookAt(filepath.Join(path, below.Name()))
			}
		}
	}
}

// findCursors gives each cursor the file that has its id, if that still holds its text.
func (s *survey) findCursors() error {
	for _, l := range s.logs {
		for _, c := range l.cursors {
			before, file := c.file, s.files[c.id]
			if before == file {
				continue
			}
			if c.file = nil; file == nil || file.cursor != nil {
				continue
			}
			// A file's time is coarse, so it may have changed again within the same tick.
			if before != nil && before.stamp == file.stamp && before.at.Sub(file.modified) > 2*time.Second {
				s.give(member{c, l}, file)
			} else if c.isFile(file) {
				found, err := s.ifAlike(c, file, continues)
				if err != nil {
					return err
				} else if found != nil {
					s.move(member{c, l}, file, found)
				}
			}
		}
	}
	return nil
}

func (s *survey) give(m member, file *sighting) {
	c, isAtPath := m.cursor, file.path == m.log.path
	if c.id != file.id || c.size != file.size {
		c.resize(file.size, s.now)
	}
	if c.lastPath != file.path {
		c.rotated = !isAtPath && hasRotatedName(file.path, m.log.path)
	}
	if isAtPath {
		c.written = file.stamp.modified
	}
	c.id, c.file, c.lastSeen, c.lastPath, file.cursor = file.id, file, s.now, file.path, c
	c.missed, c.dormant = false, s.now.Sub(file.modified) > dormantAfter
}

// sumUp decides which logs may yet get rows, and what to tell users.
func (s *survey) sumUp(awaited []string) {
	var notices []string
	for _, path := range awaited {
		notices = append(notices, fmt.Sprintf("waiting for %s, which does not exist; %s", s.source.partitionName(path), s.source.missingRemedy(path)))
	}
	for _, l := range s.logs {
		s.noteOccupant(l)
		l.isNew, l.restored = false, false
		for _, c := range slices.Clone(l.cursors) {
			switch {
			case c.file == nil && l.ended && s.now.Sub(c.lastSeen) > lossPatience:
				l.abandon(c)
			case c.file == nil:
				c.missed = c.missed || c.lastPath != ""
			case c.state == behind:
				s.liveLog(l.path)
			case s.now.Sub(c.lastGrew) < copyPatience:
			case c.lacksNewline():
				notices = append(notices, s.source.partitionName(c.lastPath)+" ends in a line with no newline, which is taken to be half written; end the line to have it read")
			case c.fault != nil:
				notices = append(notices, c.fault.Error())
			}
			if c.file != nil && c.file.listed && !c.packed {
				s.liveLog(l.path).lastExpected = s.now
			}
		}
	}
	if s.notice = ""; len(notices) > 0 {
		s.notice = slices.Min(notices)
	}
	s.awaitsFile = slices.Contains(notices[:len(awaited)], s.notice)
	if len(notices) > 1 {
		s.notice += fmt.Sprintf(" (and %d more like it)", len(notices)-1)
	}
}
