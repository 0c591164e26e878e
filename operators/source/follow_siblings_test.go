package source

import (
	"fmt"
	"testing"
)

// rotateWhileDown reads a log's first rows, and then renames it to each name in turn.
func (w *tail) rotateWhileDown(names ...string) {
	w.add("app.log", "n\n"+w.lines(3))
	w.poll(10)
	w.stop()
	for _, name := range names {
		w.tick()
		w.rotate("rename", name)
		w.tick()
		w.add("app.log", "n\n"+w.lines(3))
	}
}

func TestRotationsToADateBeforeTheNameAreAllRead(t *testing.T) {
	for _, pattern := range []string{"2026-01-0%d-app.log", "2026010%d/app.log", "2026-0%d/app-0%[1]d-01-2026-1.log", "old/2026010%d_app.log"} {
		tailing(t, pattern, "app.log", func(_ *testing.T, w *tail) {
			w.add(fmt.Sprintf(pattern, 1), "n\n7\n")
			w.rotateWhileDown(fmt.Sprintf(pattern, 2), fmt.Sprintf(pattern, 3), fmt.Sprintf(pattern, 4))
			w.add("2026-01-04-app-error.log", "n\n8\n")
			w.settle()
			w.wantAll()
		})
	}
}

func TestRotationsToNamesWithNoNumberAreNotSkipped(t *testing.T) {
	for _, names := range [][]string{{"app-Jan.log", "app-Feb.log"}, {"app.log.a", "app.log.b"}, {"app-40a1f.log", "app-40b2e.log"}} {
		tailing(t, names[0], "app.log", func(t *testing.T, w *tail) {
			w.rotateWhileDown(names...)
			w.settle()
			wantError(t, w.failure, names[1]+" is newer and named alike")
			w.stop()
			w.failure = nil
			w.rename(names[1], "app.log.1")
			w.settle()
			w.wantAll()
		})
	}
	tailing(t, "beside other logs", "app.log", func(_ *testing.T, w *tail) {
		w.add("app-err.log", "n\n7\n")
		w.tick()
		w.rotateWhileDown("app-old.log")
		w.add("app-audit.log", "n\n8\n")
		w.settle()
		w.wantAll()
	})
}

func TestAnEmptyLogIsFoundAfterItIsWrittenAndRotated(t *testing.T) {
	for _, names := range [][]string{{"app.1.log"}, {"app.log.old"}, {"old/app.log.1", "old/app.log.2"}, {"20260101/app.log", "20260102/app.log"}} {
		tailing(t, names[0], "app.log", func(_ *testing.T, w *tail) {
			w.add("app.log", "")
			w.add("app-2.log", "n\n7\n")
			w.poll(10)
			w.stop()
			for _, name := range names {
				w.tick()
				w.add("app.log", "n\n"+w.lines(3))
				w.rotate("rename", name)
			}
			w.add("app-2.log", "8\n")
			w.add("app.log", "n\n"+w.lines(3))
			w.settle()
			w.wantAll()
		})
	}
}
