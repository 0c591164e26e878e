package sink

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/tidemark/tidemark/internal/runtime/operator"
)

// part is one output file. It has a dot before its name until it is published.
type part struct{ folder, name string }

// partName puts the sequence number first, so that names sort in the order
// written. The attempt keeps a node that was cut off away from its successor's files.
func partName(instance operator.Instance, sequence int64, extension string) string {
	return fmt.Sprintf("part-%010d-a%04d-i%04d-%s.%s", sequence, instance.Attempt, instance.Index, owner(instance), extension)
}

func owner(instance operator.Instance) string {
	return instance.Job + "-" + url.QueryEscape(instance.Operator)
}

var partPattern = regexp.MustCompile(`^\.?part-\d{10,}-a(\d{4,})-i\d{4,}-(.+)\.(?:jsonl|csv)$`)

// isAbandoned reports whether a file is one that an earlier attempt at this
// instance's operator left unpublished.
func isAbandoned(name string, instance operator.Instance) bool {
	match := partPattern.FindStringSubmatch(name)
	if match == nil || name[0] != '.' || match[2] != owner(instance) {
		return false
	}
	attempt, err := strconv.ParseUint(match[1], 10, 64)
	return err == nil && attempt < instance.Attempt
}

func (p part) hiddenPath() string { return filepath.Join(p.folder, "."+p.name) }
func (p part) finalPath() string  { return filepath.Join(p.folder, p.name) }

// publish may be repeated. It reports whether the file was there, under either name.
func (p part) publish() (found bool, err error) {
	if err = os.Rename(p.hiddenPath(), p.finalPath()); errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Lstat(p.finalPath()); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
	}
	if err == nil {
		err = syncFolder(p.folder)
	}
	return true, writeError(p.finalPath(), err)
}

// writeError words a failure to change a file, unless err is nil.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w; check the folder's free space and permissions", path, withoutPath(err))
}

func withoutPath(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	return err
}
