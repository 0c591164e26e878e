package storage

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
	"path"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/operator"
)

const s3Scheme = "s3://"

// bucket is a prefix in S3. An object appears whole or not at all, so it needs no drafts.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

// s3Transport is shared, since every attempt opens its stores anew.
var s3Transport = sync.OnceValues(func() (*http.Transport, error) { return minio.DefaultTransport(true) })

// openS3 takes its endpoint and credentials from the node's environment, as AWS's own tools do.
func openS3(location string) (checkpoint.Store, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	if name == "" {
		return nil, fmt.Errorf("%s names no bucket; write s3://bucket/prefix", location)
	}
	address := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com")
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return nil, fmt.Errorf("the S3 endpoint %q is not a URL; set AWS_ENDPOINT_URL to one such as https://s3.example.com", address)
	}
	keys := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
	transport, err := s3Transport()
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme != "http", Transport: transport, MaxRetries: 3,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the S3 endpoint %s: %w; check AWS_ENDPOINT_URL", address, err)
	}
	return bucket{client, name, strings.Trim(prefix, "/")}, nil
}

func (b bucket) key(name string) string { return path.Join(b.prefix, name) }

func (b bucket) Location(name string) string { return s3Scheme + path.Join(b.name, b.key(name)) }

func (b bucket) Sub(name string) checkpoint.Store { return bucket{b.client, b.name, b.key(name)} }

func (b bucket) Put(ctx context.Context, name string, data []byte) error {
	_, err := b.client.PutObject(ctx, b.name, b.key(name), bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	return b.explain("write", name, err)
}

func (b bucket) Get(ctx context.Context, name string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, b.name, b.key(name), minio.GetObjectOptions{})
	if err != nil {
		return nil, b.explain("read", name, err)
	}
	data, err := io.ReadAll(object)
	return data, b.explain("read", name, cmp.Or(err, object.Close()))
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
			err = b.explain("remove", folder, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
		}
	}
	return err
}

func (b bucket) keysUnder(ctx context.Context, folder string, recursive bool) ([]string, error) {
	var keys []string
	options := minio.ListObjectsOptions{Prefix: strings.TrimPrefix(b.key(folder)+"/", "/"), Recursive: recursive}
	for object := range b.client.ListObjectsIter(ctx, b.name, options) {
		if object.Err != nil {
			return nil, b.explain("list", folder, object.Err)
		}
		keys = append(keys, object.Key)
	}
	return keys, ctx.Err()
}

// explain takes a refusal as final, and anything else as an outage to wait out.
func (b bucket) explain(action, name string, err error) error {
	if err == nil {
		return nil
	}
	response, _ := errors.AsType[minio.ErrorResponse](err)
	switch code := response.StatusCode; {
	case response.Code == minio.NoSuchKey:
		return fmt.Errorf("cannot %s %s: %w", action, b.Location(name), fs.ErrNotExist)
	case code >= 300 && code < 500 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests:
		return fmt.Errorf("cannot %s %s: %w; check the bucket, AWS_REGION, and the node's AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", action, b.Location(name), err)
	}
	return operator.Transient(fmt.Errorf("cannot %s %s: %w; check that %s can be reached", action, b.Location(name), err, b.client.EndpointURL()))
}
