package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// memoryStore is the part of a checkpoint.Store that a running job uses.
type memoryStore struct {
	checkpoint.Store
	*disk
	folder string
}

type disk struct {
	files map[string][]byte
	// The operation numbered failAt, counting from 1, fails.
	operations, failAt int
}

func newMemoryStore() memoryStore { return memoryStore{disk: &disk{files: map[string][]byte{}}} }

func (d *disk) operate() error {
	if d.operations++; d.operations == d.failAt {
		return operator.Transient(errors.New("the disk hiccuped"))
	}
	return nil
}

func (s memoryStore) Put(_ context.Context, name string, content checkpoint.Content) error {
	err := s.operate()
	if err == nil {
		s.files[s.Location(name)], err = io.ReadAll(content)
	}
	return err
}

func (s memoryStore) Get(_ context.Context, name string) ([]byte, error) {
	data, exists := s.files[s.Location(name)]
	if !exists {
		return nil, fmt.Errorf("%s: %w", s.Location(name), fs.ErrNotExist)
	}
	return data, s.operate()
}

func (s memoryStore) Open(ctx context.Context, name string) (checkpoint.File, error) {
	return checkpoint.MemoryStore{Files: s.files}.Open(ctx, s.Location(name))
}

func (s memoryStore) Sub(folder string) checkpoint.Store {
	return memoryStore{disk: s.disk, folder: s.Location(folder)}
}

func (s memoryStore) Location(name string) string { return path.Join(s.folder, name) }
