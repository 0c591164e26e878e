package source

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// wideHeader makes files that differ only after their heads.
var wideHeader = "n" + strings.Repeat(" ", headBytes) + "\n"

func TestEveryFileOfSeveralRotationsIsRead(t *testing.T) {
	for _, pattern := range []string{"app-2026-01-0%d.log", "app.2026010%d.log", "app_2026-01-01T10-00-0%d.000.log", "app.%d.log", "app.log_%d", "old/app.log-2026010%d", "app.log-2026010%d"} {
		for _, way := range []string{"rename", "copy", "rename, compress", "copy, compress"} {
			for _, mode := range []string{"watching", "down", "down before any row", "down, with a wide header"} {
				tailing(t, fmt.Sprint(pattern, "/", way, "/", mode), "app.log", func(t *testing.T, w *tail) {
					header := "n\n"
					if strings.Contains(mode, "wide") {
						header = wideHeader
					}
					w.add(fmt.Sprintf(pattern, 1), "n\n7\n")
					w.add("app-2.log", "n\n8\n")
					w.tick()
					w.add("app.log", header+w.lines(3))
					if w.poll(map[bool]int{false: 10, true: 0}[mode == "down before any row"]); w.rows == nil {
						w.read("app.log", w.partitions["app.log"])
					}
					for day := 2; day <= 4; day++ {
						if mode != "watching" {
							w.stop()
						}
						w.tick()
						w.rotate(way, fmt.Sprintf(pattern, day))
						w.tick()
						w.add("app.log", header+w.lines(3))
						if w.add("app-2.log", "9\n"); mode == "watching" {
							w.poll(10)
						}
					}
					w.settle()
					w.wantAll()
				})
			}
		}
	}
}

func (w *tail) rotate(way, old string) {
	if strings.HasPrefix(way, "rename") {
		w.rename("app.log", old)
		w.add("app.log", "")
	} else {
		w.add(old, w.text("app.log"))
		w.truncate("app.log")
	}
	if strings.HasSuffix(way, "compress") {
		w.add(old+".gz", packed(w.t, w.text(old)))
		w.remove(old)
	}
}

func TestAWriterThatDoesNotKnowOfTruncations(t *testing.T) {
	for _, rows := range []int{3, 1000} {
		for _, way := range []string{"copy", "copy, compress"} {
			for mode, pause := range map[string]func(*tail){"watching": func(w *tail) { w.poll(100) }, "down": (*tail).stop} {
				tailing(t, fmt.Sprint(rows, way, mode), "app.log", func(t *testing.T, w *tail) {
					writer, err := os.Create(w.path("app.log"))
					must(t, err)
					defer func() { must(t, writer.Close()) }()
					text := "n\n" + w.lines(4*rows)
					for round, part := range slices.Collect(slices.Chunk([]byte(text), len(text)/4+3)) {
						if round > 0 {
							pause(w)
							w.rotate(way, fmt.Sprint("app.log-2026010", round))
						}
						_, err := writer.Write(part)
						if must(t, err); round == 0 {
							w.poll(100)
						}
					}
					w.settle()
					w.wantAll()
				})
			}
		}
	}
}

func TestWhatAFollowedFileMayBecome(t *testing.T) {
	begin := func(w *tail) {
		w.add("app.log", "n\n"+w.lines(20))
		w.poll(10)
	}
	for name, change := range map[string]func(*tail){
		"truncated, and written again": func(w *tail) { w.truncate("app.log"); w.add("app.log", "n\n"+w.lines(2)) },
		"removed, and later made again": func(w *tail) {
			w.remove("app.log")
			w.poll(10)
			w.add("app.log", "n\n"+w.lines(50))
		},
		"added to by an editor that keeps a backup": func(w *tail) {
			w.rename("app.log", "app.log~")
			w.add("app.log", w.text("app.log~")+w.lines(2))
		},
		"moved far away, and back": func(w *tail) {
			w.rename("app.log", "far/away/app.log")
			w.settle()
			w.stop()
			w.rename("far/away/app.log", "app.log")
			w.poll(10)
			w.add("app.log", w.lines(2))
		},
		"copied just before its last rows, which were read": func(w *tail) {
			w.add("app.log.1", w.text("app.log"))
			w.add("app.log", w.lines(2))
			w.poll(10)
			w.truncate("app.log")
			w.add("app.log", w.lines(2))
		},
		"renamed and compressed with no last newline, unseen": func(w *tail) {
			w.stop()
			w.add("app.log", strings.TrimSpace(w.lines(2)))
			w.rotate("rename, compress", "app.log.1")
			w.add("app.log", "n\n"+w.lines(2))
		},
	} {
		tailing(t, name, "app.log", func(_ *testing.T, w *tail) {
			begin(w)
			change(w)
			w.settle()
			w.wantAll()
		})
	}
	everyLineEdited := func(w *tail) string { return strings.ReplaceAll(w.text("app.log"), "\n1", "\n2") }
	for name, c := range map[string]struct {
		change func(*tail)
		want   string
	}{
		"edited in every line": {func(w *tail) { w.add(".new", everyLineEdited(w)); w.rename(".new", "app.log") }, "app.log: the file was edited or replaced"},
		"edited in every line, with a backup": {func(w *tail) {
			w.add(".new", everyLineEdited(w))
			w.rename("app.log", "app.log.bak")
			w.rename(".new", "app.log")
		}, "app.log: the file was edited or replaced"},
		"back after a long time, with its old rows": {func(w *tail) {
			text := w.text("app.log")
			w.remove("app.log")
			w.settle()
			w.stop()
			w.tick()
			w.add("app.log", text+w.lines(1))
		}, "app.log: the file was edited or replaced"},
		"cut in the middle of a line": {func(w *tail) { w.add("app.log", "10"); w.poll(10); w.truncate("app.log") }, "app.log: the file was removed or truncated while its last line"},
		"copied just before its last rows, which were only seen": {func(w *tail) {
			w.add("app.log.1", w.text("app.log"))
			w.add("app.log", "1\n")
			w.poll(0)
			w.truncate("app.log")
		}, "app.log.1: the file was truncated before its last rows"},
	} {
		tailing(t, name, "app.log", func(t *testing.T, w *tail) {
			begin(w)
			c.change(w)
			w.settle()
			if wantError(t, w.failure, c.want); len(w.rows) != 20 {
				t.Errorf("read %d rows", len(w.rows))
			}
		})
	}
}

func TestAnEditThatIsSeenWhileItIsWrittenBeside(t *testing.T) {
	for name, wantRows := range map[string]int{"sedAb12Cd": 20, "app.log.tmp": 20, "anything": 39} {
		tailing(t, name, "*", func(t *testing.T, w *tail) {
			w.add("app.log", "n\n"+w.lines(20))
			w.poll(10)
			w.add(name, "n\n"+w.text("app.log")[9:])
			w.poll(10)
			w.rename(name, "app.log")
			w.settle()
			if wantError(t, w.failure, "app.log: the file was edited or replaced"); len(w.rows) != wantRows {
				t.Errorf("read %d rows", len(w.rows))
			}
		})
	}
}

func TestABackupInAFollowedFolderIsNotRead(t *testing.T) {
	tailing(t, "", "*", func(_ *testing.T, w *tail) {
		w.add("app.log", "n\n"+w.lines(20))
		w.poll(10)
		w.add("app.log~", w.text("app.log"))
		w.add("app.log", w.lines(2))
		w.settle()
		w.wantAll()
	})
}

func TestARotatedLogMayHaveTheSameRowsAgain(t *testing.T) {
	for mode, pause := range map[string]func(*tail){"watching": func(w *tail) { w.poll(10) }, "down": (*tail).stop} {
		tailing(t, mode, "app.log", func(t *testing.T, w *tail) {
			for day := range 3 {
				w.add("app.log", "n\n1\n2\n")
				if day == 0 {
					w.poll(10)
				}
				pause(w)
				w.rename("app.log", fmt.Sprint("app-2026010", day, ".log"))
				w.tick()
			}
			if w.settle(); w.failure != nil || !slices.Equal(w.rows, []int64{1, 2, 1, 2, 1, 2}) {
				t.Errorf("read %v, and then %v", w.rows, w.failure)
			}
		})
	}
}

func TestRotationsOfALogThatWasEmptyWhenTheJobWentDown(t *testing.T) {
	tailing(t, "", "app.log", func(_ *testing.T, w *tail) {
		w.add("app-2026-01-01.log", "n\n7\n")
		w.add("app.log", "")
		w.poll(10)
		w.stop()
		w.tick()
		w.add("app.log", "n\n"+w.lines(2))
		w.rotate("rename", "app-2026-01-02.log")
		w.add("app.log", "n\n"+w.lines(2))
		w.settle()
		w.wantAll()
	})
}

func TestAnEditIsFoundInALogThatKeepsGrowing(t *testing.T) {
	tailing(t, "", "app.log", func(t *testing.T, w *tail) {
		w.add("app.log", "n\n"+w.lines(auditBytes/5))
		w.poll(auditBytes)
		file, err := os.OpenFile(w.path("app.log"), os.O_WRONLY, 0)
		must(t, err)
		_, err = file.WriteAt([]byte("9"), 2+7*(auditBytes/6))
		must(t, err)
		must(t, file.Close())
		for range 5 {
			w.add("app.log", w.lines(1))
			w.poll(10)
		}
		wantError(t, w.failure, "app.log: the file was edited")
	})
}

func TestAFileThatWasLongStillMayBeTidiedAway(t *testing.T) {
	tailing(t, "", "*.csv", func(t *testing.T, w *tail) {
		w.add("a.csv", "n\n"+w.lines(2))
		must(t, os.Chtimes(w.path("a.csv"), time.Time{}, time.Now().Add(-2*dormantAfter)))
		w.poll(10)
		w.stop()
		w.remove("a.csv")
		w.settle()
		w.wantAll()
		wantList(t, w.live())
	})
}

func TestGlobsThatWouldTakeForEver(t *testing.T) {
	for _, glob := range []string{strings.Repeat("{a,b}", 30), "s3://b/" + strings.Repeat("{a,{b,c}}", 9), "{x," + strings.Repeat("{,}", 99) + "}"} {
		_, err := (&fileSettings{Paths: []string{glob}, Settings: numbers}).Plan(&operator.Planner{})
		wantError(t, err, "more than 10000 patterns")
	}
	dir, deep := t.TempDir(), strings.Repeat("a/", 12)+"ab.csv"
	write(t, dir, deep, "")
	names, err := plan(t, &fileSettings{Paths: []string{strings.Repeat("**/", 40) + "{a,b}{a,b}.csv"}, Settings: numbers}, dir).Source.Partitions(t.Context())
	must(t, err)
	wantList(t, names, deep)
}
