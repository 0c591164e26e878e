package workload

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sortedLines(t *testing.T, in Input) (lines []string) {
	folder := t.TempDir()
	must(t, in.Write(folder))
	files, err := os.ReadDir(folder)
	must(t, err)
	if len(files) != in.Files {
		t.Fatalf("wrote %d files, want %d", len(files), in.Files)
	}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		must(t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	slices.Sort(lines)
	return lines
}

func TestFilesShareTheSameRows(t *testing.T) {
	one := sortedLines(t, Input{Format: "csv", Rows: 1001, Files: 1})
	if len(one) != 1001 || !slices.Equal(one, sortedLines(t, Input{Format: "csv", Rows: 1001, Files: 2})) {
		t.Errorf("one file has %d rows, or two have others", len(one))
	}
}

func TestTheHotKeyHasHalfOfTheRows(t *testing.T) {
	lines := sortedLines(t, Input{Format: "csv", Rows: 2000, Files: 2, HotKey: true})
	if hot := strings.Count(strings.Join(lines, ""), "sensor_5000,u1000000,"); hot < 900 || hot > 1100 {
		t.Errorf("it has %d of 2000", hot)
	}
}

func TestDigestsIgnoreSpellingAndNothingElse(t *testing.T) {
	digest := func(text string) Digest {
		folder := t.TempDir()
		must(t, os.WriteFile(filepath.Join(folder, "part"), []byte(text), 0o666))
		must(t, os.WriteFile(filepath.Join(folder, ".unfinished"), []byte("{"), 0o666))
		d, err := DigestOf(folder)
		must(t, err)
		return d
	}
	const a = `{"id":"a","window_start":"2023-11-14T22:13:20.5Z","window_end":"2023-11-14T22:13:30Z","n":2,"total":7,"hi":40}` + "\n"
	const b = `{"user":"b","n":3}` + "\n"
	want := digest(a + b)
	if got := digest(b + strings.NewReplacer("20.5Z", "20.500", "30Z", "30", "40}", "40.0}").Replace(a)); got != want || got.Results != 2 || got.Counted != 5 {
		t.Errorf("got %+v and %+v, want the same 2 results of 5 rows", got, want)
	}
	for from, to := range map[string]string{`"a"`: `"c"`, `"b"`: `"c"`, "20.5Z": "20.6Z", "30Z": "31Z", ":7": ":8", "40}": "40.1}"} {
		if digest(strings.Replace(a+b, from, to, 1)) == want {
			t.Errorf("changing %s to %s goes unseen", from, to)
		}
	}
}
