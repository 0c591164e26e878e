package checkpoint

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"

	"github.com/tidemark/tidemark/operator"
)

const poolFolder = "shared"

// Pool returns the folder of a job's state files, which its checkpoints have in common.
func Pool(job Store) Store { return job.Sub(poolFolder) }

// PoolName names one of the files that an instance adds to the pool for a checkpoint.
// With the attempt in it, a node that was cut off cannot replace its successor's file.
func PoolName(number uint64, instance operator.Instance, suffix string) string {
	return fmt.Sprintf("%08d-%s.%d.attempt-%d.%s", number, instance.Operator, instance.Index, instance.Attempt, suffix)
}

// DraftName names a file while it is being written. It tells whose the draft is, should a crash leave it.
func DraftName(name string) string { return "." + name + "." + rand.Text() + ".draft" }

var (
	poolName    = regexp.MustCompile(`^\.?(\d{8,19})-.*\.\d+\.attempt-(\d{1,19})\.`)
	recordDraft = regexp.MustCompile(`^\.` + recordName + `\.[A-Z2-7]+\.draft$`)
)

// PoolNumber returns the checkpoint that a file was added to the pool for.
func PoolNumber(name string) (number uint64, ok bool) {
	number, _, ok = poolOrigin(name)
	return number, ok
}

// poolOrigin returns the checkpoint and the attempt for which a file, or its draft, was added to the pool.
func poolOrigin(name string) (number, attempt uint64, ok bool) {
	match := poolName.FindStringSubmatch(name)
	if match == nil {
		return 0, 0, false
	}
	// Nineteen digits always fit.
	number, _ = strconv.ParseUint(match[1], 10, 64)
	attempt, _ = strconv.ParseUint(match[2], 10, 64)
	return number, attempt, true
}
