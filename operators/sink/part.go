package sink

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/operator"
)

// label is what the name of a part, which is one output file, says about it.
type label struct {
	// checkpoint is the one that publishes the part, or 0 while it is being written.
	checkpoint uint64
	// attempt keeps a node that was cut off away from its successor's files.
	attempt uint64
	// owner is the job's id, a dash and the operator's.
	owner string
}

// partName puts the checkpoint first, so that names sort in the order written. The
// serial counts the parts that the instance began earlier for the same checkpoint.
func partName(instance operator.Instance, checkpoint uint64, serial int, extension string) string {
	writer := fmt.Sprintf("a%04d-i%04d", instance.Attempt, instance.Index)
	if serial > 0 {
		writer += fmt.Sprintf("_%06d", serial)
	}
	return fmt.Sprintf("part-%010d-%s-%s.%s", checkpoint, writer, owner(instance), extension)
}

func owner(instance operator.Instance) string {
	return instance.Job + "-" + url.QueryEscape(instance.Operator)
}

var partPattern = regexp.MustCompile(`^\.?part-(\d{10,})-a(\d{4,})-i\d{4,}(?:_\d{6,})?-(.+)\.(?:jsonl|csv|txt|parquet)(?:\.gz|\.zst)?$`)

func parseLabel(name string) (_ label, isPart bool) {
	match := partPattern.FindStringSubmatch(path.Base(name))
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
	return isPart && isHidden(name) && label.owner == owner(instance) && label.attempt < instance.Attempt
}

// hiddenName returns a part's name until it is published.
func hiddenName(name string) string {
	folder, base := path.Split(name)
	return folder + "." + base
}

func isHidden(name string) bool { return strings.HasPrefix(path.Base(name), ".") }
