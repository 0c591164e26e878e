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
