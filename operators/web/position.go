package web

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path/filepath"

	"github.com/tidemark/tidemark/operators/format"
)

// A position of the second version also has what the decoder knows.
const firstVersion, positionVersion = 1, 2

// position is the number of the last request read, and the spool that it counts in.
// A job that starts from a savepoint has a new id, and goes on with the old job's spool.
type position struct {
	number uint64
	file   string
	known  format.Position
}

func (p position) stored() []byte {
	known := p.known.Append(nil)
	stored := binary.AppendUvarint(binary.AppendUvarint([]byte{positionVersion}, p.number), uint64(len(known)))
	return append(append(stored, known...), p.file...)
}

var errPosition = errors.New("its saved position is damaged, or of a later format; run the release that saved it")

func parsePosition(stored []byte) (p position, err error) {
	if len(stored) == 0 || stored[0] != firstVersion && stored[0] != positionVersion {
		return position{}, errPosition
	}
	rest := bytes.NewBuffer(stored[1:])
	if p.number, err = binary.ReadUvarint(rest); err == nil && stored[0] == positionVersion {
		var length uint64
		if length, err = binary.ReadUvarint(rest); err == nil {
			p.known, err = format.ParsePosition(rest.Next(int(min(length, uint64(rest.Len())))))
		}
	}
	if p.file = rest.String(); err != nil || !filepath.IsLocal(p.file) {
		return position{}, errPosition
	}
	return p, nil
}
