package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"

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
	listingKind  kind = 'L'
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
	messages := 0
	_, err := fileDecoder{location: location, kind: k, content: bytes.NewReader(data)}.decode(func(encoded []byte) bool {
		messages++
		return messages == 1 && proto.Unmarshal(encoded, message) == nil
	})
	if err == nil && messages == 0 {
		return &DamageError{location, "its contents make no sense"}
	}
	return err
}

// mustExist turns the absence of a file that another one names into damage.
func mustExist(store Store, name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &DamageError{store.Location(name), "it is missing"}
	}
	return err
}
