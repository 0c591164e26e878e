package source

import (
	"strings"
	"testing"
)

func TestAFileThatIsCutDownToSomeOfItsLinesRepeatsNone(t *testing.T) {
	replace := func(w *tail, text string) { w.add(".new", text); w.rename(".new", "app.log") }
	refill := func(w *tail, text string) { w.truncate("app.log"); w.add("app.log", text) }
	for name, c := range map[string]struct {
		from, to int
		isDown   bool
		save     func(*tail, string)
	}{
		"the last two, in place":            {98, 100, false, refill},
		"the last two, replaced":            {98, 100, false, replace},
		"the middle, replaced":              {40, 50, false, replace},
		"the middle, in place while down":   {40, 50, true, refill},
		"the middle, replaced while down":   {40, 50, true, replace},
		"the last two, replaced while down": {98, 100, true, replace},
	} {
		tailing(t, name, "app.log", func(t *testing.T, w *tail) {
			lines := strings.SplitAfter(w.lines(100), "\n")
			w.add("app.log", "n\n"+strings.Join(lines, ""))
			if w.poll(200); c.isDown {
				w.stop()
			}
			c.save(w, "n\n"+strings.Join(lines[c.from:c.to], "")+w.lines(3))
			w.settle()
			if wantError(t, w.failure, "app.log: the file was"); len(w.rows) != 100 {
				t.Errorf("read %d rows", len(w.rows))
			}
		})
	}
}
