package objects

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

// readTimeout turns a connection that has gone quiet into an outage.
const readTimeout = 2 * time.Minute

// Object is one version of an object.
type Object struct {
	Size int64
	// ETag changes when the content does.
	ETag string

	bucket Bucket
	key    string
}

// Stat finds the current version of an object.
func (b Bucket) Stat(ctx context.Context, key string) (Object, error) {
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return Object{info.Size, info.ETag, b, key}, b.explain("read", key, err)
}

// Read fills a buffer, which must not be empty or reach past the object's end.
// It fails if the object has been replaced.
func (o Object) Read(ctx context.Context, into []byte, offset int64) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var options minio.GetObjectOptions
	if err := cmp.Or(options.SetRange(offset, offset+int64(len(into))-1), options.SetMatchETag(o.ETag)); err != nil {
		return err
	}
	body, _, _, err := minio.Core{Client: o.bucket.client}.GetObject(ctx, o.bucket.name, o.key, options)
	if err == nil {
		_, err = io.ReadFull(body, into)
		err = cmp.Or(err, body.Close())
	}
	return o.bucket.explain("read", o.key, err)
}
