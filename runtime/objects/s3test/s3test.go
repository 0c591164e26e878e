// Package s3test gives tests a bucket on the S3 server that .ci/run starts.
package s3test

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The keys that .ci/s3-server gives its server.
const key, secret = "tidemark", "tidemark-test"

// Bucket is one test's own.
type Bucket struct {
	// Server is a host and port.
	Name, Server string

	t         testing.TB
	client    *minio.Client
	transport *http.Transport
}

// New makes a bucket, or skips the test if there is no server.
func New(t testing.TB) *Bucket {
	b := &Bucket{Name: strings.ToLower(rand.Text()), Server: os.Getenv("TIDEMARK_TEST_S3"), t: t, transport: &http.Transport{}}
	if b.Server == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_S3 names no server")
	} else if b.Server == "" {
		t.Skip("TIDEMARK_TEST_S3 names no server; .ci/run starts one")
	}
	var err error
	b.client, err = minio.New(b.Server, &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Transport: b.transport})
	b.must(err)
	b.must(b.client.MakeBucket(t.Context(), b.Name, minio.MakeBucketOptions{}))
	// SeaweedFS gives each bucket several of its few volumes.
	t.Cleanup(func() {
		defer b.transport.CloseIdleConnections()
		for _, key := range b.Keys("") {
			b.Remove(key)
		}
		b.must(b.client.RemoveBucket(context.Background(), b.Name))
	})
	return b
}

func (b *Bucket) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// URL names a key.
func (b *Bucket) URL(key string) string { return strings.TrimSuffix("s3://"+b.Name+"/"+key, "/") }

// Environment returns the variables with which a node uses the server at a URL.
func Environment(endpoint string) []string {
	return []string{"AWS_ENDPOINT_URL_S3=", "AWS_ENDPOINT_URL=" + endpoint, "AWS_ACCESS_KEY_ID=" + key, "AWS_SECRET_ACCESS_KEY=" + secret}
}

// Use makes the test's own process use the server at a URL.
func Use(t testing.TB, endpoint string) {
	for _, variable := range Environment(endpoint) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// UseNone keeps the test's own process from any server, since nothing can listen on port 0.
func UseNone(t testing.TB) { Use(t, "http://127.0.0.1:0") }

// Refuse answers with one of S3's errors.
func Refuse(w http.ResponseWriter, status int, code string) {
	http.Error(w, fmt.Sprintf("<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code), status)
}

// UseOnly makes the test's own process use the bucket as AWS allows under a policy for
// the keys that start with a prefix, whose right to list has an s3:prefix condition.
func (b *Bucket) UseOnly(prefix string) {
	proxy := &httputil.ReverseProxy{
		Transport: b.transport,
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", b.Server },
		// Only those who may list the whole bucket learn that a key is missing.
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusNotFound {
				return os.ErrPermission
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { Refuse(w, http.StatusForbidden, "AccessDenied") },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked := cmp.Or(strings.Trim(strings.TrimPrefix(r.URL.Path, "/"+b.Name), "/"), r.URL.Query().Get("prefix")); strings.HasPrefix(asked, prefix) {
			proxy.ServeHTTP(w, r)
		} else {
			Refuse(w, http.StatusForbidden, "AccessDenied")
		}
	}))
	b.t.Cleanup(server.Close)
	Use(b.t, server.URL)
}

// Put writes an object.
func (b *Bucket) Put(key, text string) {
	_, err := b.client.PutObject(context.Background(), b.Name, key, strings.NewReader(text), int64(len(text)), minio.PutObjectOptions{})
	b.must(err)
}

// Get reads an object.
func (b *Bucket) Get(key string) string {
	object, err := b.client.GetObject(context.Background(), b.Name, key, minio.GetObjectOptions{})
	b.must(err)
	text, err := io.ReadAll(object)
	b.must(cmp.Or(err, object.Close()))
	return string(text)
}

// Remove deletes an object.
func (b *Bucket) Remove(key string) {
	b.must(b.client.RemoveObject(context.Background(), b.Name, key, minio.RemoveObjectOptions{}))
}

// Keys lists those that start with a prefix.
func (b *Bucket) Keys(prefix string) (keys []string) {
	for info := range b.client.ListObjectsIter(context.Background(), b.Name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		b.must(info.Err)
		keys = append(keys, info.Key)
	}
	return keys
}
