package zones

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestTheHostsZoneFilesAreIgnored(t *testing.T) {
	files, _ := database()
	tokyo, err := fs.ReadFile(files, "Asia/Tokyo")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "Europe"), fstest.MapFS{"Berlin": {Data: tokyo}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ZONEINFO", folder)
	zone, err := Load("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	if got := time.Date(2040, time.July, 1, 12, 0, 0, 0, time.UTC).In(zone).Format("15:04 MST"); got != "14:00 CEST" {
		t.Errorf("noon UTC is %s in Berlin", got)
	}
}

func TestNamesThatOnlyAHostKnowsAreRefused(t *testing.T) {
	for _, name := range []string{"Local", "localtime", "posix/Europe/Berlin", "right/UTC", "Europe", "../etc/localtime", "Mars/Olympus"} {
		if _, err := Load(name); err == nil || !strings.Contains(err.Error(), "not a time zone") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAnOffsetIsAheadOfUTCIfItHasAPlus(t *testing.T) {
	for name, minutes := range map[string]int{
		"GMT+08:00": 480, "GMT+8": 480, "UTC+8": 480, "+08:00": 480, "+0530": 330, "GMT+530": 330, "-03:30": -210, "UT-18": -1080, "Z": 0, "GMT+0": 0,
		// The database's own names have the other sign.
		"Etc/GMT+8": -480,
	} {
		zone, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := NewClock(zone).Reading(0); got != int64(minutes)*60e6 {
			t.Errorf("%s is %d microseconds ahead, want %d minutes", name, got, minutes)
		}
	}
	for _, name := range []string{"+18:01", "GMT+08:60", "GMT+", "8", "gmt+8", "CET+1", "+08:00 "} {
		if _, err := Load(name); err == nil {
			t.Errorf("%q was taken for a zone", name)
		}
	}
}
