package checkpoint

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// MemoryStore is a Store for tests, which must use it from one goroutine at a time.
type MemoryStore struct {
	// Files is by Location.
	Files map[string][]byte
	// Fault, unless nil, is asked before each file is read, written or removed, and may fail that.
	Fault  func(write bool) error
	folder string
}

func (s MemoryStore) fault(write bool) error {
	if s.Fault == nil {
		return nil
	}
	return s.Fault(write)
}

// Put is that of Store, as are the methods below.
func (s MemoryStore) Put(_ context.Context, name string, content Content) error {
	if err := s.fault(true); err != nil {
		return err
	}
	data, err := io.ReadAll(content)
	if err == nil {
		s.Files[s.Location(name)] = data
	}
	return err
}

func (s MemoryStore) Get(_ context.Context, name string) ([]byte, error) {
	data, exists := s.Files[s.Location(name)]
	if !exists {
		return nil, fmt.Errorf("%s: %w", s.Location(name), fs.ErrNotExist)
	}
	return data, s.fault(false)
}

func (s MemoryStore) Open(ctx context.Context, name string) (File, error) {
	data, err := s.Get(ctx, name)
	return memoryFile{bytes.NewReader(data)}, err
}

func (s MemoryStore) List(context.Context) ([]string, error) {
	names := map[string]bool{}
	for location := range s.Files {
		if rest, inside := strings.CutPrefix(location, strings.TrimPrefix(s.folder+"/", "/")); inside {
			name, _, _ := strings.Cut(rest, "/")
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names)), nil
}

func (s MemoryStore) Remove(_ context.Context, name string) error {
	if err := s.fault(true); err != nil {
		return err
	}
	maps.DeleteFunc(s.Files, func(location string, _ []byte) bool { return strings.HasPrefix(location+"/", s.Location(name)+"/") })
	return nil
}

func (s MemoryStore) Delete(_ context.Context, names []string) error {
	for _, name := range names {
		if err := s.fault(true); err != nil {
			return err
		}
		delete(s.Files, s.Location(name))
	}
	return nil
}

func (s MemoryStore) Sub(folder string) Store {
	s.folder = s.Location(folder)
	return s
}

func (s MemoryStore) Location(name string) string { return path.Join(s.folder, name) }

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (f memoryFile) ReadAt(_ context.Context, into []byte, offset int64) error {
	_, err := f.Reader.ReadAt(into, offset)
	return err
}
