package web

import (
	"encoding/binary"
	"errors"
	"path/filepath"
)

const positionVersion = 1

// position is the number of the last request read, and the spool that it counts in.
// A job that starts from a savepoint has a new id, and goes on with the old job's spool.
type position struct {
	number uint64
	file   string
}

func (p position) stored() []byte {
	return append(binary.AppendUvarint([]byte{positionVersion}, p.number), p.file...)
}

func parsePosition(stored []byte) (position, error) {
	if len(stored) > 0 && stored[0] == positionVersion {
		if number, size := binary.Uvarint(stored[1:]); size > 0 && filepath.IsLocal(string(stored[1+size:])) {
			return position{number, string(stored[1+size:])}, nil
		}
	}
	return position{}, errors.New("its saved position is damaged, or of a later format; run the release that saved it")
}
