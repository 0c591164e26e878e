package source

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"sync"

	"github.com/tidemark/tidemark/runtime/objects"
)

// objectVersions holds, by URL, the fingerprint of each object that this node has read.
// A name is read only once, so the rows of an object that takes its place would go unseen.
type objectVersions struct{ fingerprints sync.Map }

func etagFingerprint(object objects.Object) uint32 { return crc32.ChecksumIEEE([]byte(object.ETag)) }

func (v *objectVersions) note(url string, fingerprint uint32) { v.fingerprints.Store(url, fingerprint) }

// restore notes the version that a saved position is in.
func (v *objectVersions) restore(url string, position []byte, isParquet bool) error {
	at, err := parsePosition(position, isParquet)
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	v.note(url, at.fingerprint)
	return nil
}

// check fails if a listed object is not the one that was read under its name.
func (v *objectVersions) check(ctx context.Context, bucket objects.Bucket, listed objects.Object) error {
	url := bucket.URL(listed.Key)
	read, found := v.fingerprints.Load(url)
	if !found || read == etagFingerprint(listed) {
		return nil
	}
	// The listing may be older than the read.
	switch current, err := bucket.Stat(ctx, listed.Key); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || read == etagFingerprint(current):
		return err
	}
	return fmt.Errorf("%s was replaced after it was read, and reading it again could repeat rows; "+
		"put the original back or remove it, upload any new rows under a new key, and resume the job", url)
}
