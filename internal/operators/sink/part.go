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
	"strings"

	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/operator"
)

// part is one output file. It has a dot before its name until it is published.
type part struct{ folder, name string }

// label is what a part's name says about it.
type label struct {
	// checkpoint is the one that publishes the part, or 0 while it is being written.
	checkpoint uint64
	// attempt keeps a node that was cut off away from its successor's files.
	attempt uint64
	// owner is the job's id, a dash and the operator's.
	owner string
}

// partName puts the checkpoint first, so that names sort in the order written.
func partName(instance operator.Instance, checkpoint uint64, extension string) string {
	return fmt.Sprintf("part-%010d-a%04d-i%04d-%s.%s", checkpoint, instance.Attempt, instance.Index, owner(instance), extension)
}

func owner(instance operator.Instance) string {
	return instance.Job + "-" + url.QueryEscape(instance.Operator)
}

var partPattern = regexp.MustCompile(`^\.?part-(\d{10,})-a(\d{4,})-i\d{4,}-(.+)\.(?:jsonl|csv)$`)

func parseLabel(name string) (_ label, isPart bool) {
	match := partPattern.FindStringSubmatch(name)
	if match == nil {
		return label{}, false
	}
	checkpoint, checkpointErr := strconv.ParseUint(match[1], 10, 64)
	attempt, attemptErr := strconv.ParseUint(match[2], 10, 64)
	return label{checkpoint, attempt, match[3]}, checkpointErr == nil && attemptErr == nil
}

// isIn reports whether an operator.ClaimRequest's History covers the part.
func (l label) isIn(history map[string]uint64) bool {
	for job, last := range history {
		if strings.HasPrefix(l.owner, job+"-") && l.checkpoint > 0 && l.checkpoint <= last {
			return true
		}
	}
	return false
}

// isAbandoned reports whether a file is one that an earlier attempt at this
// instance's operator left unpublished.
func isAbandoned(name string, instance operator.Instance) bool {
	label, isPart := parseLabel(name)
	return isPart && name[0] == '.' && label.owner == owner(instance) && label.attempt < instance.Attempt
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
		err = disk.SyncFolder(p.folder)
	}
	return true, disk.WriteError(p.finalPath(), err)
}
