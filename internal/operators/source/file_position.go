package source

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/tidemark/tidemark/internal/operators/format"
)

// A stored position starts with one of these bytes. The first two go on with a fingerprint
// of four bytes (little endian), and a format.Position or a varint of the rows read.
const (
	textPosition     = 1
	parquetPosition  = 2
	followedPosition = 3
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

func checkKind(stored []byte, want byte) error {
	switch {
	case stored[0] == want:
		return nil
	case stored[0] >= textPosition && stored[0] <= followedPosition:
		return errOtherPosition
	}
	return errUnknownPosition
}

// filePosition is a point in a file that is not followed.
type filePosition struct {
	isParquet   bool
	fingerprint uint32
	text        format.Position
	rows        int64
}

func (p filePosition) store(file *openFile) ([]byte, error) {
	sum, err := p.fingerprintOf(file)
	if p.isParquet {
		return binary.AppendUvarint(binary.LittleEndian.AppendUint32([]byte{parquetPosition}, sum), uint64(p.rows)), err
	}
	return p.text.Append(binary.LittleEndian.AppendUint32([]byte{textPosition}, sum)), err
}

func parsePosition(stored []byte, isParquet bool) (p filePosition, err error) {
	want := byte(textPosition)
	if p.isParquet = isParquet; isParquet {
		want = parquetPosition
	}
	if err := checkKind(stored, want); err != nil {
		return p, err
	}
	if len(stored) <= filePositionPrefix {
		return p, errUnknownPosition
	}
	p.fingerprint, stored = binary.LittleEndian.Uint32(stored[1:]), stored[filePositionPrefix:]
	if isParquet {
		rows, size := binary.Uvarint(stored)
		if p.rows = int64(rows); size != len(stored) || p.rows < 0 {
			return p, errUnknownPosition
		}
	} else if p.text, err = format.ParsePosition(stored); err != nil {
		return p, errUnknownPosition
	}
	return p, nil
}

func (p filePosition) check(file *openFile) error {
	sum, err := p.fingerprintOf(file)
	if err == nil && sum != p.fingerprint {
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
