// Package zones loads time zones from data in the binary, so that a job means the
// same on every node. time.LoadLocation prefers the host's files, which differ.
package zones

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"
)

// archive is the IANA Time Zone Database, release 2025c, which is in the public
// domain. To update it, run go generate with a newer Go.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip .
//go:embed zoneinfo.zip
var archive string

var database = sync.OnceValues(func() (*zip.Reader, error) {
	return zip.NewReader(strings.NewReader(archive), int64(len(archive)))
})

// Load returns the zone with an IANA name, or UTC for an empty one.
func Load(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	files, err := database()
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("%q is not a time zone; use an IANA name such as Europe/Berlin, America/New_York or UTC", name)
	}
	return time.LoadLocationFromTZData(name, data)
}
