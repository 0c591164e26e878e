// Package objects is the S3 client of checkpoints, sources and sinks.
package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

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

// Bucket's methods mark an outage as operator.Transient, and a missing object as fs.ErrNotExist.
type Bucket struct {
	client *minio.Client
	name   string
}

// transport is shared, since every attempt opens its buckets anew.
var transport = sync.OnceValues(func() (*http.Transport, error) { return minio.DefaultTransport(true) })

// Open returns a URL's bucket and key without touching them. It takes the endpoint
// and credentials from the node's environment, as AWS's own tools do.
func Open(location string) (_ Bucket, key string, _ error) {
	name, key, err := Split(location)
	if err != nil {
		return Bucket{}, "", err
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return Bucket{}, "", errors.New("the S3 endpoint is not a URL; set AWS_ENDPOINT_URL to one such as https://s3.example.com")
	}
	shared, err := transport()
	if err != nil {
		return Bucket{}, "", err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}),
		Secure: endpoint.Scheme != "http", Transport: shared, MaxRetries: 3,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return Bucket{}, "", fmt.Errorf("cannot use the S3 endpoint %s: %w; check AWS_ENDPOINT_URL", endpoint.Redacted(), err)
	}
	return Bucket{client, name}, key, nil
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
	return data, b.explain("read", key, cmp.Or(err, object.Close()))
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

// List returns the keys that start with a prefix. Unless it is recursive, one key
// that ends in a slash stands for all that lie deeper.
func (b Bucket) List(ctx context.Context, prefix string, recursive bool) ([]string, error) {
	var keys []string
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: recursive}) {
		if object.Err != nil {
			return nil, b.explain("list", prefix, object.Err)
		}
		keys = append(keys, object.Key)
	}
	return keys, ctx.Err()
}

// explain takes a refusal as final, and anything else as an outage to wait out.
func (b Bucket) explain(action, key string, err error) error {
	if err == nil {
		return nil
	}
	response, _ := errors.AsType[minio.ErrorResponse](err)
	switch code := response.StatusCode; {
	case response.Code == minio.NoSuchKey:
		return fmt.Errorf("cannot %s %s: %w", action, b.URL(key), fs.ErrNotExist)
	case code == http.StatusPreconditionFailed:
		return fmt.Errorf("%s was replaced while it was being read; put the original back, or start the job afresh", b.URL(key))
	case code >= 300 && code < 500 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests && response.Code != "RequestTimeout":
		return fmt.Errorf("cannot %s %s: %w; check the bucket, AWS_REGION, and the node's AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", action, b.URL(key), err)
	}
	// The cause is not wrapped: a broken connection's io.EOF would pass for the end of the object.
	return operator.Transient(fmt.Errorf("cannot %s %s: %s; check that %s can be reached", action, b.URL(key), err.Error(), b.client.EndpointURL()))
}
