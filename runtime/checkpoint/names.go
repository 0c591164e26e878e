package checkpoint

import (
	"io/fs"
	"regexp"
)

var snapshotFolder = regexp.MustCompile(`^(checkpoint-\d{8,}|savepoint-\d{8}-\d{6}\.\d{3})$`)

// IsOwn reports whether something in a job's folder is its record, its pool, a checkpoint or a savepoint.
func IsOwn(name string, mode fs.FileMode) bool {
	return mode.IsRegular() && name == recordName || mode.IsDir() && (name == poolFolder || snapshotFolder.MatchString(name))
}
