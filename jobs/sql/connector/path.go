package connector

import (
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var (
	localURL  = regexp.MustCompile(`^(?i)file:(?://(?:localhost)?(/)|//)?`)
	bucketURL = regexp.MustCompile(`^(?i)s3[apn]?://`)
)

// filePath reads a filesystem table's path as a job file has it: a local one, or an s3:// URL.
func filePath(o *options) syntax.Name { return Location(o.need("path", "data/orders")) }

// Location is filePath for any of Flink's paths.
func Location(path syntax.Name) syntax.Name {
	path.Text = bucketURL.ReplaceAllString(localURL.ReplaceAllString(path.Text, "$1"), "s3://")
	if scheme, _, isURL := strings.Cut(path.Text, "://"); isURL && scheme != "s3" {
		syntax.Unsupported(path.At, "the file system "+scheme+"://", "use a local path or an s3:// URL")
	}
	return path
}
