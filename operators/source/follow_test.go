package source

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func tailing(t *testing.T, name, paths string, test func(*testing.T, *tail)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newTail(t, paths)) }) })
}

// rotations lists the steps of each way to rotate app.log, between any of which the job may look or stop.
func rotations(w *tail, old string, rows int) map[string][]func() {
	grow := func() { w.add("app.log", w.lines(rows)) }
	rename := func() { w.rename("app.log", old) }
	duplicate := func() { w.add(old, w.text("app.log")) }
	truncate := func() { w.truncate("app.log") }
	begin := func() { w.add("app.log", "n\n"+w.lines(rows)) }
	var archive, half string
	compress := []func(){
		func() { archive = packed(w.t, w.text(old)); w.add(old+".gz", archive[:len(archive)/2]) },
		func() { w.add(old+".gz", archive[len(archive)/2:]) },
		func() { w.remove(old) },
	}
	return map[string][]func(){
		"rename":             {grow, rename, func() { w.add("app.log", "") }, func() { w.add(old, w.lines(rows)) }, begin},
		"rename, compress":   slices.Concat([]func(){grow, rename, begin}, compress),
		"compress at once":   slices.Concat([]func(){grow, rename}, compress, []func(){begin}),
		"no last newline":    {func() { w.add("app.log", strings.TrimSpace(w.lines(rows))) }, rename, begin},
		"copy":               {grow, duplicate, truncate, begin},
		"copy, no header":    {grow, duplicate, truncate, grow},
		"copy, compress":     slices.Concat([]func(){grow, duplicate, truncate}, compress, []func(){grow}),
		"copy within a line": {func() { half = w.lines(1); w.add("app.log", half[:3]) }, duplicate, truncate, func() { w.add("app.log", half[3:]) }, grow},
	}
}

func TestRotationLosesAndRepeatsNothing(t *testing.T) {
	between := map[string]func(*tail){
		"watching":   func(w *tail) { w.poll(1000) },
		"lagging":    func(w *tail) { w.poll(1) },
		"restarting": func(w *tail) { w.stop(); w.poll(2) },
		"down":       (*tail).stop,
	}
	for way := range rotations(nil, "", 0) {
		for mode, pause := range between {
			for _, layout := range [][2]string{{"app.log", "app.log.1"}, {"*", "app.log-20260101"}, {"*.log*", "app-old.log"}} {
				for _, rows := range []int{2, 1000} {
					tailing(t, fmt.Sprint(way, "/", mode, "/", layout, rows), layout[0], func(t *testing.T, w *tail) {
						w.add("app.log", "n\n"+w.lines(rows))
						w.poll(1)
						for _, step := range rotations(w, layout[1], rows)[way] {
							step()
							pause(w)
						}
						w.settle()
						w.wantAll()
						wantList(t, w.live(), "app.log")
					})
				}
			}
		}
	}
}

func TestManyRotationsAndRestartsAtRandom(t *testing.T) {
	for seed := range uint64(24) {
		tailing(t, fmt.Sprint(seed), []string{"app.log", "app.log*"}[seed%2], func(t *testing.T, w *tail) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.add("app.log", "n\n")
			w.poll(1)
			for round := range 8 {
				ways := rotations(w, fmt.Sprint("app.log-2026010", round), 1+random.IntN(1+1000*random.IntN(2)))
				// A log is always renamed or always copied. After both, unseen, an inode cannot tell which.
				way := [][]string{{"rename", "rename, compress", "compress at once"}, {"copy", "copy, compress", "copy within a line"}}[seed/2%2][random.IntN(3)]
				for _, step := range ways[way] {
					if step(); random.IntN(4) == 0 {
						w.stop()
					}
					if seed%3 > 0 && random.IntN(3) == 0 {
						w.poll(1 + random.IntN(5))
					}
				}
			}
			w.settle()
			w.wantAll()
		})
	}
}

func TestFollowing(t *testing.T) {
	tailing(t, "a line is read only once it is whole", "app.log", func(t *testing.T, w *tail) {
		w.settle()
		wantError(t, errors.New(w.warnings["follow"]), "waiting for app.log")
		for _, char := range "\ufeffx,n\r\n\"a\nb\",100000\r\nc,100001\nd,1000" {
			w.add("app.log", string(char))
			w.poll(10)
			w.stop()
		}
		w.written = 2
		w.settle()
		w.wantAll()
		wantError(t, errors.New(w.warnings["follow"]), "app.log ends in a line with no newline")
		w.add("app.log", w.lines(1)[4:])
		w.settle()
		w.wantAll()
		wantList(t, []string{w.warnings["follow"]}, "")
	})
	tailing(t, "files rotated before the start are read only if asked for", "app.log", func(t *testing.T, w *tail) {
		w.add("app.log.1", "n\n7\n")
		w.add("app.log", "n\n"+w.lines(1))
		w.poll(10)
		w.stop()
		w.add("app.log.2.gz", packed(t, w.text("app.log.1")))
		w.rename("app.log", "app.log.1")
		w.add("app.log", "n\n"+w.lines(1))
		w.settle()
		w.wantAll()
	})
	tailing(t, "those asked for come first", "app.log*", func(t *testing.T, w *tail) {
		w.add("app.log.10.gz", packed(t, "n\n"+w.lines(2)))
		w.add("app.log.2.zst", zstdPacked(t, "n\n"+w.lines(2)))
		w.add("app.log.1", "n\n"+w.lines(2))
		w.add("app.log", "n\n"+w.lines(2))
		w.settle()
		w.wantAll()
	})
	tailing(t, "a file that is replaced by a longer version", "a.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n"+w.lines(2))
		w.poll(10)
		w.add(".new", w.text("a.csv")+w.lines(2))
		w.rename(".new", "a.csv")
		w.settle()
		w.wantAll()
	})
	tailing(t, "files that start alike are each read", "*.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n1\n")
		w.add("b.csv", "n\n1\n")
		w.poll(10)
		w.add("c.csv", "n\n1\n")
		w.settle()
		if !slices.Equal(w.rows, []int64{1, 1, 1}) {
			t.Errorf("read %v", w.rows)
		}
	})
	tailing(t, "a file that goes ends its partition, and its name may come back", "*.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n"+w.lines(1))
		w.poll(10)
		w.add("a.csv", w.lines(1000))
		w.remove("a.csv")
		w.settle()
		wantList(t, w.live())
		w.add("a.csv", "n\n"+w.lines(1))
		w.settle()
		wantList(t, w.live(), "a.csv #2")
		w.stop()
		w.rename("a.csv", "done/a.csv")
		w.add("done/a.csv", w.lines(1))
		w.settle()
		wantList(t, w.live())
		w.stop()
		w.rename("done/a.csv", "a.csv")
		w.add("a.csv", w.lines(1))
		w.settle()
		w.wantAll()
	})
	tailing(t, "an archive is waited for, and then ends", "*.gz", func(t *testing.T, w *tail) {
		archive := packed(t, "n\n"+w.lines(20000))
		w.add("a.gz", archive[:len(archive)/2])
		w.settle()
		w.add("a.gz", archive[len(archive)/2:])
		w.poll(1000)
		wantList(t, w.live())
		w.stop()
		w.settle()
		w.wantAll()

		w.add("b.gz", packed(t, "n\n1\n")[:15])
		must(t, os.Chtimes(w.path("b.gz"), time.Time{}, time.Now().Add(-writingPatience)))
		w.settle()
		wantError(t, w.failure, "b.gz: the gzip data is damaged or cut off")
	})
	tailing(t, "a wrong header is reported", "a.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "x,y\n1,2\n")
		w.settle()
		wantError(t, errors.New(w.warnings["follow"]), "a.csv:1")
	})
}

func TestRowsThatAreLostAreNeverLostInSilence(t *testing.T) {
	tailing(t, "known", "a.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n"+w.lines(1000))
		w.poll(1)
		w.truncate("a.csv")
		w.settle()
		wantError(t, w.failure, "a.csv: the file was removed or truncated before the rows after its first 2102 bytes")
		w.stop()
		w.failure, w.settings.OnError.OnError = nil, "skip"
		if w.settle(); w.failure != nil || w.skipped != 1 {
			t.Errorf("with on_error: skip, %v and %d set aside", w.failure, w.skipped)
		}
	})
	tailing(t, "possible", "a.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n"+w.lines(1))
		w.poll(1)
		w.stop()
		w.remove("a.csv")
		w.settle()
		wantError(t, w.failure, "a.csv: the file was removed or truncated while the job was down")
	})
}

func TestALineAtASeamIsReported(t *testing.T) {
	for outcome, rotate := range map[string]func(*tail){
		"read as a whole line": func(w *tail) {
			w.rename("a.csv", "a.csv.1")
			w.add("a.csv", "n\n"+w.lines(1))
		},
		"joined to the first line": func(w *tail) {
			w.add("a.csv.1", w.text("a.csv"))
			w.truncate("a.csv")
			w.add("a.csv", "\n"+w.lines(1))
		},
	} {
		tailing(t, outcome, "a.csv", func(t *testing.T, w *tail) {
			w.add("a.csv", "n\n"+w.lines(2)[:13])
			w.poll(10)
			w.stop()
			rotate(w)
			w.settle()
			w.wantAll()
			wantError(t, errors.New(w.warnings["seam"]), "a.csv.1 was rotated while its last line had no newline, and that was "+outcome)
		})
	}
}

func TestFollowedPositions(t *testing.T) {
	// Checkpoints hold these bytes, so a change to them needs a new version.
	const stored = "03" + "0102080805000201" + "026e0a" + "060803013b0200"
	position, err := hex.DecodeString(stored)
	must(t, err)
	l, err := parseLog(position)
	must(t, err)
	if c := l.cursors[0]; c.id != (fileID{1, 2}) || c.mark != (mark{8, 5, 0}) || c.state != midLine || !c.copied || string(c.lead) != "n\n" || c.at.Offset != 8 {
		t.Errorf("got %+v", c)
	}
	c := l.cursors[0]
	l.vacantSince, c.born, c.written, c.hole, c.arrivedWith, c.rotated = 9, 1, 2, 3, 4, true
	c.proof, c.lines = proof{digest{1, 2, 3}, stamp{fileID{4, 5}, 6, 7, 8}}, lineSample{[]lineKey{1, 2}, []lineKey{3}}
	l.latest, l.empty = c.at, emptyFile{fileID{10, 11}, 12}
	proven := l.stored()
	wantList(t, []string{hex.EncodeToString(proven)}, "0609"+"0a0b0c"+"060803013b0200"+"0102080805000203"+"026e0a"+"060803013b0200"+"01020304"+"0102030405060708"+"020102"+"0103")
	again, err := parseLog(proven)
	must(t, err)
	wantList(t, []string{string(again.stored())}, string(proven))
	for _, whole := range [][]byte{position, proven} {
		for size := 3; size < len(whole); size++ {
			// A log with no files is whole.
			if l, err := parseLog(whole[:size]); err != nil || l.latest != c.at || len(l.cursors) > 0 {
				wantError(t, err, "damaged")
			}
		}
	}
	verifier := plan(t, &fileSettings{Paths: []string{"a"}, Settings: numbers}, t.TempDir()).Source.Source.(operator.Verifier)
	wantError(t, verifier.Verify(t.Context(), "a", position, false), "another setting of follow")
}
