package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects"
)

// releasePatience is short, since the coordinator waits meanwhile.
const releasePatience = time.Second

// bucketStore is a prefix in S3, which renames by copying.
type bucketStore struct {
	bucket objects.Bucket
	// prefix is empty or ends in a slash.
	prefix  string
	nested  bool
	allowed guard
}

func (s bucketStore) location(name string) string { return s.bucket.URL(s.prefix + name) }

func (s bucketStore) claimOf(job string) objects.Claim {
	return objects.Claim{Bucket: s.bucket, Prefix: s.prefix, Owner: job}
}

// reserve cannot tell a job that is running from one that crashed. So a job that carries
// on from the owner, or overwrites it, takes the prefix, and confirm stops the owner.
func (s bucketStore) reserve(ctx context.Context, request operator.ClaimRequest) (release func(), _ error) {
	if err := s.allowed(s.location("")); err != nil {
		return nil, err
	}
	claim := s.claimOf(request.Job)
	err := claim.Take(ctx, func(owner string) bool {
		_, isAncestor := request.History[owner]
		return isAncestor || request.Overwrite
	}, request.DryRun)
	if held, ok := errors.AsType[*objects.HeldError](err); ok {
		return nil, fmt.Errorf("another running job is writing to %s, or was until it crashed: %s; stop that job, choose another path, or pass --overwrite to replace its results", held.URL, held.Owner)
	}
	if err != nil || request.DryRun {
		return func() {}, err
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releasePatience)
		defer cancel()
		// A failure leaves the marker, as a crash would.
		_ = claim.Release(ctx)
	}, nil
}

func (s bucketStore) confirm(ctx context.Context, job string) error {
	if err := s.allowed(s.location("")); err != nil {
		return err
	}
	err := s.claimOf(job).Confirm(ctx)
	if held, ok := errors.AsType[*objects.HeldError](err); ok {
		return fmt.Errorf("the job %s has taken over %s, so this one publishes nothing more there; give each job a path of its own", held.Owner, held.URL)
	}
	return err
}

func (s bucketStore) appends() bool { return false }

func (s bucketStore) list(ctx context.Context) (names []string, _ error) {
	if err := s.allowed(s.location("")); err != nil {
		return nil, err
	}
	found, err := s.bucket.List(ctx, s.prefix, s.nested)
	for _, object := range found {
		name := strings.TrimPrefix(object.Key, s.prefix)
		if folder, base := path.Split(name); base != "" && !strings.Contains("/"+folder, "/.") {
			names = append(names, name)
		}
	}
	return names, err
}

func (s bucketStore) write(ctx context.Context, name string, data []byte, _ bool) error {
	if err := s.allowed(s.location(name)); err != nil {
		return err
	}
	return s.bucket.Put(ctx, s.prefix+name, bytes.NewReader(data), int64(len(data)))
}

func (s bucketStore) rename(ctx context.Context, from, to string) (found bool, _ error) {
	if err := s.allowed(s.location(to)); err != nil {
		return false, err
	}
	// Servers differ in how they refuse to copy what is not there, so the copy is not asked.
	_, err := s.bucket.Stat(ctx, s.prefix+from)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = s.bucket.Stat(ctx, s.prefix+to); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		return true, err
	}
	if err != nil {
		return false, err
	}
	if err := s.bucket.Copy(ctx, s.prefix+from, s.prefix+to); err != nil {
		// An instance of an earlier attempt may have just done the same.
		if _, missing := s.bucket.Stat(ctx, s.prefix+to); missing != nil {
			return true, err
		}
	}
	return true, s.remove(ctx, []string{from})
}

func (s bucketStore) remove(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := s.allowed(s.location(name)); err != nil {
			return err
		}
		if err := s.bucket.Remove(ctx, s.prefix+name); err != nil {
			return err
		}
	}
	return nil
}
