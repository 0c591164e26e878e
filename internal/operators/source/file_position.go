package source

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/tidemark/tidemark/internal/operators/format"
)

// A file's stored position is a version byte, a fingerprint of four bytes (little
// endian) and a format.Position.
const (
	filePositionVersion = 1
	filePositionPrefix  = 5
	// fingerprintBytes is how much is checked at each end of what has been read.
	fingerprintBytes = 1024
)

var errUnknownPosition = errors.New("the saved position is damaged or from a newer release; use the release that saved it, or start the job afresh")

func storePosition(file *openFile, at format.Position) ([]byte, error) {
	sum, err := fingerprint(file, at.Offset)
	if err != nil {
		return nil, err
	}
	return at.Append(binary.LittleEndian.AppendUint32([]byte{filePositionVersion}, sum)), nil
}

func checkPosition(file *openFile, stored []byte) (format.Position, error) {
	if len(stored) < filePositionPrefix || stored[0] != filePositionVersion {
		return format.Position{}, errUnknownPosition
	}
	at, err := format.ParsePosition(stored[filePositionPrefix:])
	if err != nil {
		return at, errUnknownPosition
	}
	sum, err := fingerprint(file, at.Offset)
	if err == nil && sum != binary.LittleEndian.Uint32(stored[1:]) {
		err = fmt.Errorf("the file was replaced or changed after its first %d bytes were read; put the original back, or start the job afresh", at.Offset)
	}
	return at, err
}

// fingerprint returns the CRC-32 of the first and the last bytes before an offset.
// In a compressed file they are those of the whole file, which ends with a checksum of its text.
func fingerprint(file *openFile, offset int64) (uint32, error) {
	if file.packedSize > 0 {
		offset = file.packedSize
	}
	var sum uint32
	block := make([]byte, min(offset, fingerprintBytes))
	for _, start := range []int64{0, offset - int64(len(block))} {
		if _, err := file.ReadAt(block, start); errors.Is(err, io.EOF) {
			return 0, fmt.Errorf("the file was truncated or replaced after its first %d bytes were read; put the original back, or start the job afresh", offset)
		} else if err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, block)
	}
	return sum, nil
}
