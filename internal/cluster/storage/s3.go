package storage

import (
	"context"
	"path"
	"strings"

	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/internal/runtime/objects"
)

// bucket is a prefix in S3. An object appears whole or not at all, so it needs no drafts.
type bucket struct {
	objects objects.Bucket
	prefix  string
}

func openS3(location string) (checkpoint.Store, error) {
	opened, prefix, err := objects.Open(location)
	if err != nil {
		return nil, err
	}
	return bucket{opened, strings.Trim(prefix, "/")}, nil
}

func (b bucket) key(name string) string { return path.Join(b.prefix, name) }

func (b bucket) Location(name string) string { return b.objects.URL(b.key(name)) }

func (b bucket) Sub(name string) checkpoint.Store { return bucket{b.objects, b.key(name)} }

func (b bucket) Put(ctx context.Context, name string, content checkpoint.Content) error {
	return b.objects.Put(ctx, b.key(name), content, content.Size())
}

func (b bucket) Get(ctx context.Context, name string) ([]byte, error) {
	return b.objects.Get(ctx, b.key(name))
}

func (b bucket) List(ctx context.Context) ([]string, error) {
	keys, err := b.keysUnder(ctx, "", false)
	for i, key := range keys {
		keys[i] = path.Base(key)
	}
	return keys, err
}

func (b bucket) Remove(ctx context.Context, folder string) error {
	keys, err := b.keysUnder(ctx, folder, true)
	for _, key := range keys {
		if err == nil {
			err = b.objects.Remove(ctx, key)
		}
	}
	return err
}

func (b bucket) keysUnder(ctx context.Context, folder string, recursive bool) ([]string, error) {
	return b.objects.List(ctx, strings.TrimPrefix(b.key(folder)+"/", "/"), recursive)
}
