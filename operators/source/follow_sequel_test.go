package source

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

func TestTheYearRunsOnThroughARotation(t *testing.T) {
	tailing(t, "after a restart", "app.log", func(t *testing.T, w *tail) {
		w.settings.Settings = format.Settings{Format: "lines", Year: new(2023), Schema: operator.Named[format.Column]{{Name: "at", Value: format.Column{Type: "timestamp(%b %d)"}}}}
		w.add("app.log", "Dec 31\n")
		w.settle()
		w.rename("app.log", "app.log.1")
		w.add("app.log", "")
		w.settle()
		w.remove("app.log.1")
		w.settle()
		w.stop()
		w.add("app.log", "Jan 01\n")
		w.settle()
		if want := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(); w.failure != nil || len(w.rows) != 2 || w.rows[1] != want {
			t.Errorf("got %v and %v, want a second row at %d", w.rows, w.failure, want)
		}
	})
}
