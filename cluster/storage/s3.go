package storage

import (
	"context"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/objects"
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

func (b bucket) Open(ctx context.Context, name string) (checkpoint.File, error) {
	found, err := b.objects.Stat(ctx, b.key(name))
	return remoteFile{found}, err
}

type remoteFile struct{ object objects.Object }

func (r remoteFile) Size() int64  { return r.object.Size }
func (r remoteFile) Close() error { return nil }

func (r remoteFile) ReadAt(ctx context.Context, into []byte, offset int64) error {
	return r.object.Read(ctx, into, offset)
}

func (b bucket) List(ctx context.Context) (names []string, _ error) {
	found, err := b.under(ctx, "", false)
	for _, object := range found {
		names = append(names, path.Base(object.Key))
	}
	return names, err
}

func (b bucket) Remove(ctx context.Context, folder string) error {
	found, err := b.under(ctx, folder, true)
	if err != nil {
		return err
	}
	var names []string
	for _, object := range found {
		names = append(names, strings.TrimPrefix(object.Key, b.prefix+"/"))
	}
	return b.Delete(ctx, names)
}

func (b bucket) Delete(ctx context.Context, names []string) error {
	const atOnce = 8
	removals, ctx := errgroup.WithContext(ctx)
	removals.SetLimit(atOnce)
	for _, name := range names {
		removals.Go(func() error { return b.objects.Remove(ctx, strings.TrimPrefix(b.prefix+"/"+name, "/")) })
	}
	return removals.Wait()
}

func (b bucket) Reserve(ctx context.Context, owner string) error {
	return objects.Claim{Bucket: b.objects, Prefix: b.prefix, Owner: owner}.Take(ctx, func(string) bool { return false }, false)
}

func (b bucket) under(ctx context.Context, folder string, recursive bool) ([]objects.Object, error) {
	return b.objects.List(ctx, strings.TrimPrefix(b.key(folder)+"/", "/"), recursive)
}
