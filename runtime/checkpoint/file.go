package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"

	"github.com/zeebo/xxh3"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// Version is the storage format that this release writes, and the latest that it reads.
const Version = 2

const (
	magic        = "TIDEMARK"
	headerSize   = len(magic) + 1 + 4
	checksumSize = 8
)

// kind tells the sorts of file apart.
type kind byte

const (
	recordKind   kind = 'J'
	manifestKind kind = 'M'
	stateKind    kind = 'S'
	// coordinatorKind is for all that a coordinator keeps of its log.
	coordinatorKind kind = 'C'
)

// DamageError means that a stored file is not as it was written.
type DamageError struct {
	File, Cause string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged: %s; nothing was changed, so put back a copy of it, or start from an earlier checkpoint or savepoint with --from", e.File, e.Cause)
}

func checksumOf(data []byte) uint64 { return binary.LittleEndian.Uint64(data[len(data)-checksumSize:]) }

// decodeFile checks a file and returns its messages, still encoded.
func decodeFile(location string, k kind, data []byte) ([][]byte, error) {
	switch {
	case len(data) < headerSize+checksumSize:
		return nil, &DamageError{location, "it is cut short"}
	case !bytes.HasPrefix(data, append([]byte(magic), byte(k))):
		return nil, &DamageError{location, "it does not start as such a file does"}
	case xxh3.Hash(data[:len(data)-checksumSize]) != checksumOf(data):
		return nil, &DamageError{location, "its checksum does not match"}
	}
	if version := binary.LittleEndian.Uint32(data[headerSize-4:]); version > Version {
		return nil, fmt.Errorf("%s has storage format %d, and this tidemark reads up to %d; use the release that wrote it, or a later one", location, version, Version)
	}
	var messages [][]byte
	for rest := data[headerSize : len(data)-checksumSize]; len(rest) > 0; {
		message, size := protowire.ConsumeBytes(rest)
		if size < 0 {
			return nil, &DamageError{location, "a message in it is cut short"}
		}
		messages, rest = append(messages, message), rest[size:]
	}
	return messages, nil
}

func putMessage(ctx context.Context, store Store, name string, k kind, message proto.Message) error {
	return store.Put(ctx, name, newFileEncoder(k, message))
}

func getMessage(ctx context.Context, store Store, name string, k kind, message proto.Message) error {
	data, err := store.Get(ctx, name)
	if err != nil {
		return err
	}
	return decodeOne(store.Location(name), k, data, message)
}

func decodeOne(location string, k kind, data []byte, message proto.Message) error {
	messages, err := decodeFile(location, k, data)
	if err != nil {
		return err
	}
	if len(messages) != 1 || proto.Unmarshal(messages[0], message) != nil {
		return &DamageError{location, "its contents make no sense"}
	}
	return nil
}

// mustExist turns the absence of a file that another one names into damage.
func mustExist(store Store, name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &DamageError{store.Location(name), "it is missing"}
	}
	return err
}
