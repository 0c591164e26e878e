package source

import (
	"bytes"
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
	if opened.stamp.id != file.id || opened.size < file.size {
		return nil, errors.Join(errMoved, opened.Close())
	}
	return opened, nil
}

// sample is what a file's text was found to be.
type sample struct {
	head   []byte
	mark   mark
	lines  lineSample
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
	var tail []byte
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errDamagedArchive):
		return nil, err
	case found.packed:
		found.mark = mark{length: int64(n), head: crc64.Checksum(found.head, sumTable)}
	default:
		if found.mark, err = markOf(opened.text, file.size); err == nil && file.size > headBytes {
			tail = make([]byte, headBytes)
			_, err = opened.text.ReadAt(tail, file.size-headBytes)
		}
		if err != nil {
			return nil, err
		}
	}
	found.lines = sampleLines(found.head, tail, s.source.hasHeader())
	// The comparison comes last, so that it vouches for the new mark too.
	if found.likeness, err = known.compare(opened.text); err != nil {
		return nil, err
	}
	return found, nil
}

// holeIn counts the zero bytes that start a file's text. A single one may be half of a character.
func (s *survey) holeIn(file *sighting, found *sample) (hole int64, err error) {
	if !bytes.HasPrefix(found.head, []byte{0, 0}) {
		return 0, nil
	}
	opened, err := s.source.openSighting(file)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, opened.Close()) }()
	for block := make([]byte, 64<<10); ; {
		n, err := opened.text.ReadAt(block, hole)
		rest := bytes.TrimLeft(block[:n], "\x00")
		if hole += int64(n - len(rest)); len(rest) > 0 || errors.Is(err, io.EOF) {
			return hole, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// ifAlike returns a sample of a file if that may hold a cursor's text, and otherwise nil.
func (s *survey) ifAlike(c *cursor, file *sighting, least likeness) (*sample, error) {
	found, err := s.sample(file, c.mark)
	if found == nil {
		return nil, err
	}
	// A copy that ends within the head can be known only by its lines.
	if start := found.lines.first; found.likeness == differs && found.mark.length < min(c.mark.length, headBytes) && c.lines.startsWith(start) {
		found.likeness = cutShort
	}
	// A short file, such as a header alone, must not hide a new one that starts as it does.
	if found.likeness < least || c.state == ignored && (file.listed || c.mark.length < headBytes && c.id != file.id && found.mark != c.mark) {
		return nil, nil
	}
	return found, nil
}

// move gives a cursor a file that holds its text.
func (s *survey) move(m member, file *sighting, found *sample) {
	c, l := m.cursor, m.log
	// An archive may get a used inode.
	isOther := !c.isFile(file) || found.packed && c.size != file.size
	if wasAtPath := cmp.Or(c.lastPath, l.path) == l.path && !c.rotated; wasAtPath && file.path != l.path && c.state != ignored {
		// Only a truncation leaves the old file at the path.
		l.isRenamed = !isOther || !c.isFile(s.byPath[l.path])
		c.copied = c.copied || !l.isRenamed
	}
	if found.likeness == cutShort && !found.packed {
		c.short = c.short || c.state != ignored && c.readTo() < c.mark.length
		c.proof, c.sumsArchive = proof{}, false
	}
	if c.mark, c.packed = found.mark, found.packed; !found.packed || c.lines.isEmpty() {
		c.lines = found.lines
	}
	if isOther || c.born == 0 {
		c.born = file.born()
	}
	s.give(m, file)
}
