package sink

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects"
)

// store is a sink's folder, on disk or in S3. Names are paths below it, with
// slashes. A call that fails with a Transient error may be repeated.
type store interface {
	// location returns the absolute path or the URL of a name, or of the folder for "".
	location(name string) string
	// reserve checks that the folder can be written to, and keeps other jobs out.
	reserve(ctx context.Context, request operator.ClaimRequest) (release func(), err error)
	// confirm fails if the job has lost its reservation to another.
	confirm(ctx context.Context, job string) error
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
	if release, err = files.reserve(ctx, request); err != nil {
		// A stalled leader's lock can be waited out, but not that of a job whose results are there.
		if errors.Is(err, disk.ErrLocked) && settleEarlierOutput(ctx, files, operator.ClaimRequest{History: request.History}) != nil {
			err = errors.New(err.Error())
		}
		return nil, err
	}
	err = settleEarlierOutput(ctx, files, request)
	if err == nil && request.Overwrite && !request.DryRun {
		// A job that has just lost the folder may have published a hidden file before that was removed.
		err = settleEarlierOutput(ctx, files, request)
	}
	if err != nil || request.DryRun {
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
