package source

import (
	"io/fs"
	"syscall"
	"time"
)

// fileID stays with a file that is renamed. A later file may get it too, so it proves nothing.
type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS.
}

// stamp is what the file system says of a file. While it stays the same, so do the file's bytes.
type stamp struct {
	id   fileID
	size int64
	// These are in Unix nanoseconds. Programs can set the first, but not the second.
	modified, changed int64
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{idOf(info), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// trustedAt returns a stamp that matches no file if this one, when taken, was so
// young that the file may have changed again within the same tick of its clock.
func (s stamp) trustedAt(taken time.Time) stamp {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if taken.Sub(time.Unix(0, s.changed)).Abs() < tick {
		return s.doubted()
	}
	return s
}

func (s stamp) doubted() stamp {
	s.changed = 0
	return s
}

func (s stamp) isDoubted() bool { return s.changed == 0 }

// isSameFile allows for renaming and linking.
func (s stamp) isSameFile(other stamp) bool { return s.doubted() == other.doubted() }
