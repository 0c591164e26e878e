package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/internal/runtime/objects"
	"github.com/tidemark/tidemark/operator"
)

// store is a sink's folder, on disk or in S3. Names are paths below it, with
// slashes. A call that fails with a Transient error may be repeated.
type store interface {
	// location returns the absolute path or the URL of a name, or of the folder for "".
	location(name string) string
	// reserve checks that the folder can be written to, and keeps other jobs out if it can.
	reserve(dryRun bool) (release func(), err error)
	// list returns the files, with those in subfolders if the sink writes there.
	list(ctx context.Context) ([]string, error)
	// appends reports whether write can add to a file.
	appends() bool
	write(ctx context.Context, name string, data []byte, create bool) error
	// rename makes a file durable under a new name in the same subfolder. It reports
	// whether the file was there, under either name, and so may always be repeated.
	rename(ctx context.Context, from, to string) (found bool, err error)
	remove(ctx context.Context, names []string) error
}

// guard is operator.Planner.Allowed.
type guard func(path string) error

func openStore(folder string, nested bool, allowed guard) (store, error) {
	if !objects.IsURL(folder) {
		return diskStore{folder, nested, allowed}, nil
	}
	bucket, prefix, err := objects.Open(folder)
	return bucketStore{bucket, strings.TrimPrefix(prefix+"/", "/"), nested, allowed}, err
}

// claim reserves a store for one job.
func claim(ctx context.Context, files store, request operator.ClaimRequest) (release func(), err error) {
	if release, err = files.reserve(request.DryRun); err != nil {
		// A stalled leader's lock can be waited out, but not that of a job whose results are there.
		if errors.Is(err, disk.ErrLocked) && settleEarlierOutput(ctx, files, operator.ClaimRequest{History: request.History}) != nil {
			err = errors.New(err.Error())
		}
		return nil, err
	}
	if err = settleEarlierOutput(ctx, files, request); err != nil || request.DryRun {
		release()
	}
	return release, err
}

func settleEarlierOutput(ctx context.Context, files store, request operator.ClaimRequest) error {
	names, err := files.list(ctx)
	if err != nil {
		return err
	}
	var unwanted []string
	for _, name := range names {
		label, isPart := parseLabel(name)
		isOthersPart := isPart && !label.isIn(request.History)
		switch {
		case request.Overwrite && isOthersPart && !request.DryRun:
			unwanted = append(unwanted, name)
		case request.Overwrite || isHidden(name):
		case len(request.History) == 0:
			return fmt.Errorf("the folder %s already holds files, such as %s; choose an empty one, or pass --overwrite to replace earlier results and leave other files alone", files.location(""), name)
		case isOthersPart:
			return fmt.Errorf("the folder %s holds results that the saved state does not cover, such as %s, and carrying on would add to them or repeat them; choose another folder, or pass --overwrite to remove just those", files.location(""), name)
		}
	}
	return files.remove(ctx, unwanted)
}

// bucketStore is a prefix in S3, which has no locks and renames by copying.
type bucketStore struct {
	bucket objects.Bucket
	// prefix is empty or ends in a slash.
	prefix  string
	nested  bool
	allowed guard
}

func (s bucketStore) location(name string) string { return s.bucket.URL(s.prefix + name) }

func (s bucketStore) reserve(bool) (func(), error) { return func() {}, s.allowed(s.location("")) }

func (s bucketStore) appends() bool { return false }

func (s bucketStore) list(ctx context.Context) (names []string, _ error) {
	if err := s.allowed(s.location("")); err != nil {
		return nil, err
	}
	keys, err := s.bucket.List(ctx, s.prefix, s.nested)
	for _, key := range keys {
		name := strings.TrimPrefix(key, s.prefix)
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
