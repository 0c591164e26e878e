// Package objects is the S3 client of checkpoints, sources and sinks.
package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/tidemark/tidemark/operator"
)

const scheme = "s3://"

// IsURL reports whether a location is in S3.
func IsURL(location string) bool { return strings.HasPrefix(location, scheme) }

// Split returns the bucket and the key of an s3:// URL. Nothing in it is escaped.
func Split(location string) (bucket, key string, err error) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(location, scheme), "/")
	switch {
	case bucket == "":
		return "", "", fmt.Errorf("%s names no bucket; write s3://bucket/prefix", location)
	case strings.ContainsAny(bucket, ":@"):
		return "", "", errors.New("an s3:// URL holds no keys or address; write s3://bucket/prefix, and set AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY on the node")
	}
	return bucket, key, nil
}

// Bucket's methods mark an outage as operator.Transient, a missing object as
// fs.ErrNotExist, and what the credentials do not allow as fs.ErrPermission.
type Bucket struct {
	client *minio.Client
	name   string
}

// Open returns a URL's bucket and key without touching them.
func Open(location string) (_ Bucket, key string, _ error) {
	name, key, err := Split(location)
	if err != nil {
		return Bucket{}, "", err
	}
	client, err := newClient()
	return Bucket{client, name}, key, err
}

// URL names a key.
func (b Bucket) URL(key string) string { return strings.TrimSuffix(scheme+b.name+"/"+key, "/") }

// Put writes an object, which appears whole or not at all.
func (b Bucket) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	// The client keeps the parts of a larger object, but retries a small one only if it can rewind it.
	const largestSingle = 16 << 20
	if _, rewinds := content.(io.Seeker); !rewinds && size <= largestSingle {
		data, err := io.ReadAll(content)
		if err != nil {
			return b.explain("write", key, err)
		}
		content = bytes.NewReader(data)
	}
	_, err := b.client.PutObject(ctx, b.name, key, content, size, minio.PutObjectOptions{})
	return b.explain("write", key, err)
}

// Get reads a whole object.
func (b Bucket) Get(ctx context.Context, key string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, b.explain("read", key, err)
	}
	data, err := io.ReadAll(object)
	return data, b.explainRead(ctx, key, cmp.Or(err, object.Close()))
}

// Copy copies an object of up to 5 GiB within the server.
func (b Bucket) Copy(ctx context.Context, from, to string) error {
	_, err := b.client.CopyObject(ctx, minio.CopyDestOptions{Bucket: b.name, Object: to}, minio.CopySrcOptions{Bucket: b.name, Object: from})
	return b.explain("write", to, err)
}

// Remove deletes an object, if it is there.
func (b Bucket) Remove(ctx context.Context, key string) error {
	return b.explain("remove", key, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
}

// List returns the objects whose keys start with a prefix. Unless it is recursive,
// one key that ends in a slash stands for all that lie deeper.
func (b Bucket) List(ctx context.Context, prefix string, recursive bool) ([]Object, error) {
	var found []Object
	for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: recursive}) {
		if info.Err != nil {
			return nil, b.explain("list", prefix, info.Err)
		}
		found = append(found, Object{info.Key, info.Size, info.ETag, info.LastModified, b})
	}
	return found, ctx.Err()
}

// Find lists just the object with this key, if there is one.
func (b Bucket) Find(ctx context.Context, key string) ([]Object, error) {
	for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: key, Recursive: true, MaxKeys: 1}) {
		if info.Err != nil || info.Key != key {
			return nil, b.explain("list", key, info.Err)
		}
		return []Object{{key, info.Size, info.ETag, info.LastModified, b}}, nil
	}
	return nil, ctx.Err()
}

// explainRead looks behind a denial, which is also how S3 answers for a
// missing object when the credentials may not list the whole bucket.
func (b Bucket) explainRead(ctx context.Context, key string, err error) error {
	if statusOf(err) == http.StatusForbidden {
		switch found, listErr := b.Find(ctx, key); {
		case operator.IsTransient(listErr):
			return listErr
		case listErr == nil && len(found) == 0:
			err = minio.ErrorResponse{Code: minio.NoSuchKey}
		}
	}
	return b.explain("read", key, err)
}
