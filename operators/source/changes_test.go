package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/parquet"
)

// scene is a job on in/a and in/b, whose rows are all different, and a change to make to them.
type scene struct {
	*tail
	kind string
	a, b []int64
}

func (s *scene) fresh(count int) (rows []int64) {
	for range count {
		rows, s.written = append(rows, int64(firstRow+s.written)), s.written+1
	}
	return rows
}

func (s *scene) encode(rows []int64) string {
	if s.kind == "parquet" {
		schema := batch.Schema{{Name: "n", Type: batch.Int}}
		all := batch.New(schema)
		for _, row := range rows {
			all.Columns[0].AppendInt(row)
		}
		all.Len = len(rows)
		file, err := parquet.NewEncoder(schema, "none").AppendFile(nil, all)
		must(s.t, err)
		return string(file)
	}
	text := []byte("n\n")
	for _, row := range rows {
		text = fmt.Appendln(text, row)
	}
	if s.kind == "gzip" {
		return packed(s.t, string(text))
	}
	return string(text)
}

// overwrite keeps the inode.
func (s *scene) overwrite(rows []int64) []int64 {
	write(s.t, s.dir, "in/a", s.encode(rows))
	return rows
}

// replace does as sed -i and rsync do.
func (s *scene) replace(rows []int64) []int64 {
	write(s.t, s.dir, "in/.new", s.encode(rows))
	s.rename("in/.new", "in/a")
	return rows
}

// shuffled exchanges a row that has been read with one that may not have been, both far from any end.
func (s *scene) shuffled() []int64 {
	rows := slices.Clone(s.a)
	rows[700], rows[2000] = rows[2000], rows[700]
	return rows
}

// tick waits until the file system's clock has moved on, as it has by the time that a real job is down.
func (w *tail) tick() {
	var first int64
	for {
		write(w.t, w.dir, ".clock", "x")
		info, err := os.Stat(w.path(".clock"))
		must(w.t, err)
		if now := changeTime(info); first == 0 {
			first = now
		} else if now != first {
			return
		}
	}
}

// A change returns the rows of in/a's new version, with those of any new file, or nil if they are as they were.
type change struct {
	make func(*scene) []int64
	// safe lists the jobs that must not fail.
	safe string
}

var changes = map[string]change{
	"touch": {func(s *scene) []int64 { must(s.t, os.Chmod(s.path("in/a"), 0o600)); return nil }, "all"},
	"append": {func(s *scene) []int64 {
		more := s.fresh(10)
		if s.kind != "plain" {
			return s.overwrite(slices.Concat(s.a, more))
		}
		s.add("in/a", s.encode(more)[2:])
		return slices.Concat(s.a, more)
	}, "tailing, unfinished plain"},
	"rename": {func(s *scene) []int64 { s.rename("in/a", "in/c"); return nil }, "tailing, finished"},
	"swap two names": {func(s *scene) []int64 {
		s.rename("in/a", "in/c")
		s.rename("in/b", "in/a")
		s.rename("in/c", "in/b")
		return nil
	}, "tailing"},
	"rename onto another":    {func(s *scene) []int64 { s.rename("in/a", "in/b"); return nil }, ""},
	"hard link":              {func(s *scene) []int64 { must(s.t, os.Link(s.path("in/a"), s.path("in/0"))); return nil }, "all"},
	"symbolic link":          {func(s *scene) []int64 { must(s.t, os.Symlink("a", s.path("in/0"))); return nil }, "all"},
	"replace by a copy":      {func(s *scene) []int64 { return s.replace(s.a) }, "all"},
	"copy and delete":        {func(s *scene) []int64 { s.add("in/c", s.text("in/a")); s.remove("in/a"); return nil }, ""},
	"delete":                 {func(s *scene) []int64 { s.remove("in/a"); return nil }, ""},
	"delete and recreate":    {func(s *scene) []int64 { s.remove("in/a"); return s.overwrite(s.fresh(5)) }, ""},
	"truncate":               {func(s *scene) []int64 { s.truncate("in/a"); return nil }, ""},
	"truncate and refill":    {func(s *scene) []int64 { return s.overwrite(s.fresh(5)) }, ""},
	"overwrite, same size":   {func(s *scene) []int64 { return s.overwrite(s.fresh(len(s.a))) }, ""},
	"edit in place":          {func(s *scene) []int64 { return s.overwrite(s.shuffled()) }, ""},
	"edit and replace":       {func(s *scene) []int64 { return s.replace(s.shuffled()) }, ""},
	"edit and append":        {func(s *scene) []int64 { return s.overwrite(append(s.shuffled(), s.fresh(5)...)) }, ""},
	"edit, keep a backup":    {func(s *scene) []int64 { s.rename("in/a", "in/a~"); return s.replace(s.a[1:]) }, ""},
	"drop the first row":     {func(s *scene) []int64 { return s.replace(s.a[1:]) }, ""},
	"add a first row":        {func(s *scene) []int64 { return s.overwrite(append(s.fresh(1), s.a...)) }, ""},
	"keep only the start":    {func(s *scene) []int64 { return s.replace(s.a[:3]) }, ""},
	"keep only the end":      {func(s *scene) []int64 { return s.replace(s.a[len(s.a)-3:]) }, ""},
	"mend a row yet to come": {func(s *scene) []int64 { return s.replace(slices.Delete(slices.Clone(s.a), 2500, 2501)) }, "unfinished plain"},
	"edit, keep the time": {func(s *scene) []int64 {
		info, err := os.Stat(s.path("in/a"))
		must(s.t, err)
		defer func() { must(s.t, os.Chtimes(s.path("in/a"), info.ModTime(), info.ModTime())) }()
		return s.overwrite(s.shuffled())
	}, ""},
	"compress": {func(s *scene) []int64 {
		if s.kind == "plain" {
			s.add("in/a.gz", packed(s.t, s.text("in/a")))
			s.remove("in/a")
		}
		return nil
	}, "tailing"},
}

func TestEveryChangeToAFileGivesEachRowOnceOrFailsByName(t *testing.T) {
	moments := map[string]func(*tail){"open": func(*tail) {}, "closed": (*tail).closeReaders, "down": (*tail).stop}
	for name, change := range changes {
		for moment, pause := range moments {
			for _, kind := range []string{"plain", "gzip", "parquet"} {
				for _, follow := range []bool{false, true} {
					for _, progress := range []string{"unfinished", "finished"} {
						tailing(t, fmt.Sprint(name, "/", moment, "/", kind, "/follow=", follow, "/", progress), "in", func(t *testing.T, w *tail) {
							s := &scene{tail: w, kind: kind}
							after := s.play(follow, progress, func() []int64 { pause(w); w.tick(); return change.make(s) })
							jobs := []string{"all", progress, progress + " " + kind}
							if follow && kind == "plain" {
								jobs = append(jobs, "tailing")
							}
							mustWork := slices.ContainsFunc(strings.Split(change.safe, ", "), func(job string) bool { return slices.Contains(jobs, job) })
							s.judge(after, mustWork, follow)
						})
					}
				}
			}
		}
	}
}

func (s *scene) play(follow bool, progress string, change func() []int64) (after []int64) {
	if s.settings.Follow = follow; s.kind == "parquet" {
		s.settings.Format = "parquet"
	}
	s.a, s.b = s.fresh(3000), s.fresh(5)
	s.overwrite(s.a)
	write(s.t, s.dir, "in/b", s.encode(s.b))
	s.poll(map[string]int{"unfinished": 5, "finished": 100}[progress])
	must(s.t, s.failure)
	after = change()
	s.settle()
	return after
}

// judge takes either version's rows, or under follow those of both, and nothing in between.
func (s *scene) judge(after []int64, mustWork, follow bool) {
	got := slices.Sorted(slices.Values(s.rows))
	if len(slices.Compact(slices.Clone(got))) < len(got) {
		s.t.Fatalf("rows were repeated; the job then said %v", s.failure)
	}
	if s.failure != nil {
		if wantError(s.t, s.failure, "in/"); mustWork {
			s.t.Fatal(s.failure)
		}
		return
	}
	is := func(rows ...[]int64) bool {
		return slices.Equal(got, slices.Compact(slices.Sorted(slices.Values(slices.Concat(append(rows, s.b)...)))))
	}
	if !is(s.a, after) && (after == nil || !is(after)) && (follow || !is(s.a)) {
		s.t.Fatalf("read %d rows, of versions with %d and %d", len(got)-len(s.b), len(s.a), len(after))
	}
}

func TestAFileThatTakesTheNameOfOneYetToBeReadIsRefused(t *testing.T) {
	tailing(t, "", "*.csv", func(t *testing.T, w *tail) {
		w.settings.Follow = false
		w.add("a.csv", "n\n"+w.lines(2))
		w.add("b.csv", "n\n"+w.lines(2))
		w.poll(0)
		w.read("a.csv", w.partitions["a.csv"])
		w.rename("a.csv", "b.csv")
		w.settle()
		wantError(t, w.failure, "b.csv is the file that the job knows as a.csv")
	})
}

func TestAFinishedFileThatGrewWhileTheJobWasDownIsRefused(t *testing.T) {
	tailing(t, "", "a.csv", func(t *testing.T, w *tail) {
		w.settings.Follow = false
		w.add("a.csv", "n\n"+w.lines(2))
		w.poll(10)
		w.stop()
		w.add("a.csv", w.lines(2))
		w.poll(10)
		wantError(t, w.failure, "a.csv: the file has grown")
	})
}

func TestAFileThatGrowsAllTheTimeIsReadWhole(t *testing.T) {
	tailing(t, "", "a.csv", func(t *testing.T, w *tail) {
		w.settings.Follow = false
		w.add("a.csv", "n\n"+w.lines(cheapDigestBytes/6))
		w.poll(cheapDigestBytes / 7 / 300)
		for range 40 {
			w.add("a.csv", w.lines(1))
			w.poll(1)
		}
		w.settle()
		w.wantAll()
	})
}

func TestFilesWithTheSameRowsAreEachRead(t *testing.T) {
	for _, follow := range []bool{false, true} {
		tailing(t, fmt.Sprint(follow), "*.csv", func(t *testing.T, w *tail) {
			w.settings.Follow = follow
			w.add("a.csv", "n\n1\n")
			w.add("b.csv", "n\n1\n")
			w.poll(10)
			w.stop()
			w.add("c.csv", "n\n1\n")
			w.add("d.csv", "n\n1\n2\n")
			w.settle()
			if must(t, w.failure); !slices.Equal(slices.Sorted(slices.Values(w.rows)), []int64{1, 1, 1, 1, 2}) {
				t.Errorf("read %v", w.rows)
			}
		})
	}
}

func TestADigestIsTheSameHoweverTheFileWasRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	text := make([]byte, 200*digestBlock+17)
	for i := range text {
		text[i] = byte(random.Uint32())
	}
	for range 20 {
		s, d := &summer{file: strings.NewReader(string(text))}, digest{}
		for d.length < int64(len(text)) {
			// A read may run past the end.
			_, _ = s.ReadAt(make([]byte, random.IntN(30*digestBlock)), random.Int64N(int64(len(text))))
			var err error
			d, err = s.extend(d, min(int64(len(text)), d.length+random.Int64N(20*digestBlock)))
			must(t, err)
		}
		edited := slices.Clone(text)
		edited[random.IntN(len(text))]++
		for version, want := range map[string]bool{string(text): true, string(text) + "more": true, string(edited): false, string(text[:len(text)-1]): false} {
			if holds, err := d.holdsFor(strings.NewReader(version)); holds != want || err != nil {
				t.Fatalf("got %v and %v, want %v", holds, err, want)
			}
		}
	}
}

func TestAFinishedFileThatChangesWhileTheJobRunsIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		text, then, warning, failure string
		replaces, skips, restores    bool
	}{
		"touched":                 {text: "n\n1\n\n"},
		"grown":                   {text: "n\n1\n", then: "22\n", warning: "(a.csv grew by 3 bytes)"},
		"given its last newline":  {text: "n\n1", then: "\n2\n", warning: "(a.csv grew by 3 bytes)"},
		"replaced":                {text: "n\n1\n", then: "n\n2\n", replaces: true, warning: "(a.csv changed)"},
		"read in mid-line":        {text: "n\n1", then: "0\n", failure: "a.csv: its last line was read half written"},
		"in mid-line, with skip":  {text: "n\n1", then: "0\n", skips: true, warning: "a.csv grew by 2 bytes, from within its last row"},
		"restored past with skip": {text: "n\n1\n", then: "22\n", skips: true, restores: true, warning: "(a.csv grew by 3 bytes)"},
	} {
		tailing(t, name, "*.csv", func(t *testing.T, w *tail) {
			if w.settings.Follow = false; c.skips {
				w.settings.OnError.OnError = "skip"
			}
			w.add("a.csv", c.text)
			w.add("b.csv", "n\n5\n")
			w.poll(10)
			if w.tick(); c.replaces {
				w.remove("a.csv")
			}
			must(t, os.Chmod(w.path("b.csv"), 0o600))
			if w.add("a.csv", c.then); c.restores {
				w.stop()
			}
			w.poll(10)
			must(t, w.failure)
			warning, err := w.plan.Source.Source.(operator.Reviewer).Review(t.Context(), []string{"a.csv", "b.csv"})
			if c.failure != "" {
				wantError(t, err, c.failure)
			} else if must(t, err); !strings.Contains(warning, c.warning) || c.warning == "" && warning != "" || len(w.rows) != 2 {
				t.Errorf("read %v, and warned %q", w.rows, warning)
			}
		})
	}
}
