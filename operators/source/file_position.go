package source

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/tidemark/tidemark/operators/format"
)

// A stored position starts with one of these bytes, and docs/files.md says what follows.
// The first three are still read, and the first two are written for objects.
const (
	textPosition = 1 + iota
	parquetPosition
	followedPosition
	provenTextPosition
	provenParquetPosition
	provenFollowedPosition
)

const (
	filePositionPrefix = 5
	// fingerprintBytes is how much is checked at each end of what has been read.
	fingerprintBytes = 1024
)

var (
	errUnknownPosition = errors.New("the saved position is damaged or from a newer release; use the release that saved it, or start the job afresh")
	errOtherPosition   = errors.New("the position was saved with another setting of follow or format; set it back, or start the job afresh")
)

func checkKind(stored []byte, wanted ...byte) error {
	switch {
	case slices.Contains(wanted, stored[0]):
		return nil
	case stored[0] >= textPosition && stored[0] <= provenFollowedPosition:
		return errOtherPosition
	}
	return errUnknownPosition
}

// filePosition is a point in a file that is not followed.
type filePosition struct {
	isParquet   bool
	fingerprint uint32
	proof       proof
	text        format.Position
	rows        int64
}

func (p filePosition) hasProof() bool { return p.proof != proof{} }

func kindsOf(isParquet bool) (plain, proven byte) {
	if isParquet {
		return parquetPosition, provenParquetPosition
	}
	return textPosition, provenTextPosition
}

func (p filePosition) stored() []byte {
	plain, proven := kindsOf(p.isParquet)
	stored := binary.LittleEndian.AppendUint32([]byte{plain}, p.fingerprint)
	if p.hasProof() {
		stored[0] = proven
		stored = p.proof.appendTo(stored)
	}
	if p.isParquet {
		return binary.AppendUvarint(stored, uint64(p.rows))
	}
	return p.text.Append(stored)
}

func parsePosition(stored []byte, isParquet bool) (p filePosition, err error) {
	plain, proven := kindsOf(isParquet)
	if err := checkKind(stored, plain, proven); err != nil {
		return p, err
	}
	if len(stored) <= filePositionPrefix {
		return p, errUnknownPosition
	}
	v := varints{rest: stored[filePositionPrefix:]}
	if p.isParquet, p.fingerprint = isParquet, binary.LittleEndian.Uint32(stored[1:]); stored[0] == proven {
		p.proof = v.proof()
	}
	if isParquet {
		p.rows = v.size()
	} else {
		p.text, err = format.ParsePosition(v.rest)
	}
	if err != nil || v.damaged || isParquet && len(v.rest) > 0 {
		return p, errUnknownPosition
	}
	return p, nil
}

// check sees that a file still starts with what was read, and if it had ended there, that it still does.
func (p filePosition) check(file *openFile, ended bool) error {
	if err := p.checkFingerprint(file); err != nil || !p.hasProof() || p.proof.stamp == file.stamp {
		return err
	}
	was := p.proof.stamp
	switch err := p.checkDigest(file.raw); {
	case err != nil:
		return err
	case ended:
		return p.checkNotGrown(file)
	case p.isParquet && p.proof.length < file.size && was.modified != file.stamp.modified:
		return fmt.Errorf("%w; if it is only a copy, set its time back with touch -d %s", p.errChanged("modified"), time.Unix(0, was.modified).UTC().Format(time.RFC3339Nano))
	}
	return nil
}

func (p filePosition) checkFingerprint(file *openFile) error {
	sum, err := p.fingerprintOf(file)
	if err == nil && sum != p.fingerprint {
		return p.errChanged("replaced or changed")
	}
	return err
}

func (p filePosition) checkDigest(file io.ReaderAt) error {
	holds, err := p.proof.holdsFor(file)
	if err == nil && !holds {
		return p.errChanged("replaced or changed")
	}
	return err
}

func (p filePosition) errChanged(how string) error {
	read := fmt.Sprintf("%d bytes", p.text.Offset)
	if p.isParquet {
		read = fmt.Sprintf("%d rows", p.rows)
	}
	return fmt.Errorf("the file was %s after its first %s were read; put the original back, or start the job afresh", how, read)
}

// fingerprintOf returns the CRC-32 of an object's ETag, or of a file's first and last bytes before
// the point. In a compressed or Parquet file they are those of the whole file, whose end sums it up.
func (p filePosition) fingerprintOf(file *openFile) (uint32, error) {
	if file.object != nil {
		return etagFingerprint(file.object.Object), nil
	}
	end := p.text.Offset
	if file.packed != nil || p.isParquet {
		end = file.size
	}
	var sum uint32
	block := make([]byte, min(end, fingerprintBytes))
	for _, start := range []int64{0, end - int64(len(block))} {
		if _, err := file.raw.ReadAt(block, start); errors.Is(err, io.EOF) {
			return 0, p.errChanged("truncated or replaced")
		} else if err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, block)
	}
	return sum, nil
}
