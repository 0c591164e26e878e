package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
)

// readTimeout turns a connection that has gone quiet into an outage.
const readTimeout = 2 * time.Minute

// Object is one version of an object.
type Object struct {
	Key  string
	Size int64
	// ETag changes when the content does.
	ETag     string
	Modified time.Time

	bucket Bucket
}

// Stat finds the current version of an object.
func (b Bucket) Stat(ctx context.Context, key string) (Object, error) {
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return Object{key, info.Size, info.ETag, info.LastModified, b}, b.explainRead(ctx, key, err)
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
	body, _, _, err := minio.Core{Client: o.bucket.client}.GetObject(ctx, o.bucket.name, o.Key, options)
	if err == nil {
		if _, err = io.ReadFull(body, into); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		err = cmp.Or(err, body.Close())
	}
	if statusOf(err) == http.StatusPreconditionFailed {
		// Some servers say that of an object that has gone, too.
		if _, err := o.bucket.Stat(ctx, o.Key); errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return fmt.Errorf("%s was replaced while it was being read; put the original back, or start the job afresh", o.bucket.URL(o.Key))
	}
	return o.bucket.explainRead(ctx, o.Key, err)
}
