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
		"the last two, in place":               {98, 100, false, refill},
		"the last two, replaced":               {98, 100, false, replace},
		"the middle, in place":                 {40, 50, false, refill},
		"one line, in place":                   {40, 41, false, refill},
		"one line, replaced":                   {40, 41, false, replace},
		"the middle, in place after a restore": {40, 50, false, func(w *tail, text string) { w.stop(); w.poll(10); refill(w, text) }},
		"the middle, in place after a pause":   {40, 50, false, func(w *tail, text string) { w.truncate("app.log"); w.settle(); w.add("app.log", text) }},
		"the middle, between new lines":        {40, 42, false, func(w *tail, text string) { refill(w, "n\n"+w.lines(9)+text[2:]+w.lines(9)) }},
		"the middle, and then a restore":       {40, 50, false, func(w *tail, text string) { refill(w, text); w.poll(10); w.stop() }},
		"the middle, replaced":                 {40, 50, false, replace},
		"the middle, in place while down":      {40, 50, true, refill},
		"the middle, replaced while down":      {40, 50, true, replace},
		"the last two, replaced while down":    {98, 100, true, replace},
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

func TestATruncatedLogMayPrintAUsualLineAgain(t *testing.T) {
	tailing(t, "", "app.log", func(t *testing.T, w *tail) {
		w.add("app.log", "n\n"+w.lines(20)+"7\n"+w.lines(20)+"7\n"+w.lines(20))
		w.poll(10)
		w.truncate("app.log")
		w.add("app.log", "n\n"+w.lines(2)+"7\n")
		if w.settle(); w.failure != nil || len(w.rows) != 65 {
			t.Errorf("read %d rows, and then %v", len(w.rows), w.failure)
		}
	})
}

func TestASampleOfManyLinesIsBoundedAndKnowsAnExcerpt(t *testing.T) {
	var seen lineSet
	lines := strings.SplitAfter((&tail{}).lines(21_000), "\n")
	for _, line := range lines[:20_000] {
		if seen.add(keyOf([]byte(line)), fewestSeenLines); len(seen.recurs) > fewestSeenLines {
			t.Fatalf("it holds %d lines", len(seen.recurs))
		}
	}
	for from, want := range map[int]bool{0: true, 9000: true, 19_000: true, 20_000: false} {
		found, err := lineSample{}.overlapWith(strings.NewReader(strings.Join(lines[from:from+1000], "")), false, seen)
		if must(t, err); found.hasMiddle != want {
			t.Errorf("the lines from %d: got %v", from, found.hasMiddle)
		}
	}
}
