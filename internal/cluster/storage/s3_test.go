package storage_test

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/cluster/storage"
	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/operator"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, location string) checkpoint.Store {
	store, err := storage.Open(location)
	must(t, err)
	return store
}

// newBucket returns the URL of a bucket on the server that .ci/run starts.
func newBucket(t *testing.T) string {
	const key, secret = "tidemark", "tidemark-test"
	server, name := os.Getenv("TIDEMARK_TEST_S3"), strings.ToLower(rand.Text())
	if server == "" && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but TIDEMARK_TEST_S3 names no server")
	} else if server == "" {
		t.Skip("TIDEMARK_TEST_S3 names no server; .ci/run starts one")
	}
	t.Setenv("AWS_ENDPOINT_URL", "http://"+server)
	t.Setenv("AWS_ACCESS_KEY_ID", key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	client, err := minio.New(server, &minio.Options{Creds: credentials.NewStaticV4(key, secret, "")})
	must(t, err)
	must(t, client.MakeBucket(t.Context(), name, minio.MakeBucketOptions{}))
	t.Cleanup(func() {
		must(t, open(t, "s3://"+name).Remove(context.Background(), checkpoint.Folder(1)))
		must(t, client.RemoveBucket(context.Background(), name))
	})
	return "s3://" + name
}

// Beyond 16 MiB, a state file is uploaded in parts while it is being encoded.
func TestALargeStateIsTheSameInS3AsInAFolder(t *testing.T) {
	numbers := make([]int64, 2_500_000)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	tables := []operator.Table{{Name: "numbers", Rows: &batch.Batch{Len: len(numbers), Columns: []batch.Column{{Type: batch.Int, Ints: numbers}}}}}
	var stored [][]byte
	for _, location := range []string{newBucket(t), t.TempDir()} {
		store := open(t, location)
		file, err := checkpoint.WriteTables(t.Context(), store, 1, operator.Instance{Operator: "large"}, tables)
		must(t, err)
		data, err := store.Sub(checkpoint.Folder(1)).Get(t.Context(), file.GetName())
		must(t, err)
		if len(data) < 8*len(numbers) || uint64(len(data)) != file.GetSize() {
			t.Errorf("%s holds %d bytes, and the manifest would say %d", location, len(data), file.GetSize())
		}
		stored = append(stored, data)
	}
	if !slices.Equal(stored[0], stored[1]) {
		t.Error("the two files differ")
	}
}
