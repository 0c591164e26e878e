package source

import (
	"cmp"
	"errors"
	"hash/crc64"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// fileID stays with a file that is renamed. A later file may get it too, so it proves nothing.
type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS.
}

const (
	headBytes = 4096
	tailBytes = 1024
)

var sumTable = crc64.MakeTable(crc64.ECMA)

// mark knows a text by the sums of both ends of its first length bytes.
type mark struct {
	length     int64
	head, tail uint64
}

func sumOf(text io.ReaderAt, from, to int64) (uint64, error) {
	block := make([]byte, to-from)
	if n, err := text.ReadAt(block, from); n < len(block) {
		return 0, err
	}
	return crc64.Checksum(block, sumTable), nil
}

func markOf(text io.ReaderAt, length int64) (m mark, err error) {
	if m.head, err = sumOf(text, 0, min(length, headBytes)); err != nil {
		return mark{}, err
	}
	if length > headBytes {
		m.tail, err = sumOf(text, length-tailBytes, length)
	}
	m.length = length
	return m, err
}

type likeness uint8

const (
	differs likeness = iota
	// cutShort text has the head, and ends before the tail does.
	cutShort
	continues
)

func (m mark) compare(text io.ReaderAt) (likeness, error) {
	found, err := markOf(text, m.length)
	switch {
	case err == nil && found == m:
		return continues, nil
	case !errors.Is(err, io.EOF) && !errors.Is(err, errDamagedArchive):
		return differs, err
	case found.length > 0 && found.head == m.head:
		return cutShort, nil
	}
	return differs, nil
}

// heads finds the cursors whose text starts as another does, however many there are.
type heads struct {
	lengths []int
	bySum   map[uint64][]member
}

type member struct {
	*cursor
	log *log
}

func (h *heads) add(m member) {
	length := int(min(m.mark.length, headBytes))
	if at, known := slices.BinarySearch(h.lengths, length); !known && length > 0 {
		h.lengths = slices.Insert(h.lengths, at, length)
	}
	h.bySum[m.mark.head] = append(h.bySum[m.mark.head], m)
}

// matching returns the longest matches first.
func (h *heads) matching(head []byte) (found []member) {
	var sum uint64
	from := 0
	for _, length := range h.lengths {
		if length > len(head) {
			break
		}
		sum, from = crc64.Update(sum, sumTable, head[from:length]), length
		found = append(found, h.bySum[sum]...)
	}
	slices.Reverse(found)
	return found
}

// rotationSuffix is what rotation adds to a name: a number or a date, and then perhaps compression.
var rotationSuffix = regexp.MustCompile(`^(?:\.(\d{1,5})|[._-]\d{4}[\d._:T-]{2,}Z?)?(?:\.gz|\.zstd?)?$`)

// rotatedFrom returns the shortest known path that this one could be a rotated file of, or "".
func rotatedFrom(path string, known func(string) bool) string {
	for at := strings.LastIndexByte(path, '/') + 2; at < len(path); at++ {
		if strings.IndexByte("._-", path[at]) >= 0 && known(path[:at]) && rotationSuffix.MatchString(path[at:]) {
			return path[:at]
		}
	}
	return ""
}

func isRotatedFrom(path, original string) bool {
	suffix, found := strings.CutPrefix(path, original)
	return found && suffix != "" && rotationSuffix.MatchString(suffix)
}

// olderFirst orders one log's files. Compression may have reset a file's time.
func (l *log) olderFirst(a, b *cursor) int {
	number := func(c *cursor) (n int) {
		if match := rotationSuffix.FindStringSubmatch(strings.TrimPrefix(c.file.path, l.path)); match != nil {
			n, _ = strconv.Atoi(match[1]) // A date has no number.
		}
		return n
	}
	byTime := 0
	switch {
	case a.file.path == l.path:
		return 1
	case b.file.path == l.path:
		return -1
	case !a.packed && !b.packed:
		byTime = a.file.modified.Compare(b.file.modified)
	}
	return cmp.Or(byTime, number(b)-number(a), strings.Compare(a.file.path, b.file.path))
}
