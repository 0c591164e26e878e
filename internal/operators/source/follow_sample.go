package source

import (
	"cmp"
	"errors"
	"hash/crc64"
	"io"
	"io/fs"
)

// errMoved means that a file is no longer what the last survey saw.
var errMoved = errors.New("the file was renamed or truncated")

func (s *fileSource) openSighting(file *sighting) (*openFile, error) {
	opened, err := s.openLocal(s.partitionName(file.path), file.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errMoved
	} else if err != nil {
		return nil, err
	}
	info, err := opened.local.Stat()
	if err == nil && (idOf(info) != file.id || info.Size() < file.size) {
		err = errMoved
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// sample is what a file's text was found to be.
type sample struct {
	head   []byte
	mark   mark
	packed bool
	// isWhole is false for an archive that breaks off within its head.
	isWhole  bool
	likeness likeness
}

// sample compares a file with a mark. It returns nil for one that has to wait for the next survey.
func (s *survey) sample(file *sighting, known mark) (_ *sample, err error) {
	defer func() {
		if errors.Is(err, errMoved) || errors.Is(err, io.EOF) || !file.listed && errors.Is(err, fs.ErrPermission) {
			err = nil
		}
	}()
	opened, err := s.source.openSighting(file)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, opened.Close()) }()
	found := &sample{head: make([]byte, headBytes), packed: opened.packed != nil}
	n, err := opened.text.ReadAt(found.head, 0)
	found.head, found.isWhole = found.head[:n], n == headBytes || !errors.Is(err, errDamagedArchive)
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errDamagedArchive):
		return nil, err
	case found.packed:
		found.mark = mark{length: int64(n), head: crc64.Checksum(found.head, sumTable)}
	default:
		if found.mark, err = markOf(opened.text, file.size); err != nil {
			return nil, err
		}
	}
	// The comparison comes last, so that it vouches for the new mark too.
	if found.likeness, err = known.compare(opened.text); err != nil {
		return nil, err
	}
	return found, nil
}

func (s *survey) giveIfAlike(m member, file *sighting, least likeness) (given bool, _ error) {
	c := m.cursor
	found, err := s.sample(file, c.mark)
	if found == nil || found.likeness < least {
		return false, err
	}
	// A short file, such as a header alone, must not hide a new one that starts as it does.
	if c.state == ignored && (file.listed || c.mark.length < headBytes && c.id != file.id && found.mark != c.mark) {
		return false, nil
	}
	// A file that was seen under another name was rotated by renaming. An archive may get a used inode.
	isOther := c.id != file.id || found.packed && c.size != file.size
	if isOther && file.path != m.log.path && (c.lastPath == "" || c.lastPath == m.log.path) {
		c.copied = true
	}
	c.mark, c.packed = found.mark, found.packed
	s.give(c, file)
	return true, nil
}

// partWays reports whether a file differs from a marked text with which it shares a head, such as a long header.
func (s *survey) partWays(other mark, file *sighting) bool {
	found, _ := s.sample(file, other) // A failure comes up again when the file is read.
	return found != nil && found.likeness == differs && found.mark.head == other.head
}
