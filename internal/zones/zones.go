// Package zones loads time zones from data in the binary, so that a job means the
// same on every node. time.LoadLocation prefers the host's files, which differ.
package zones

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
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

// Load returns the zone with an IANA name, or a fixed offset such as GMT+08:00, or UTC for an empty name.
func Load(name string) (*time.Location, error) {
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	files, err := database()
	if err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(files, name)
	if err == nil {
		return time.LoadLocationFromTZData(name, data)
	}
	if zone := fixed(name); zone != nil {
		return zone, nil
	}
	return nil, fmt.Errorf("%q is not a time zone; use an IANA name such as Europe/Berlin, America/New_York or UTC, or an offset such as GMT+08:00", name)
}

var offset = regexp.MustCompile(`^(?:GMT|UTC|UT)?([-+])(\d\d?)(?::?([0-5]\d))?$`)

// fixed reads an offset as Java does, with + for the east. It returns nil for any other name.
func fixed(name string) *time.Location {
	if name == "Z" {
		return time.UTC
	}
	parts := offset.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	hours, _ := strconv.Atoi(parts[2])
	minutes, _ := strconv.Atoi(parts[3])
	seconds := (hours*60 + minutes) * 60
	if seconds > 18*3600 {
		return nil
	}
	if parts[1] == "-" {
		seconds = -seconds
	}
	return time.FixedZone(fmt.Sprintf("GMT%s%02d:%02d", parts[1], hours, minutes), seconds)
}
