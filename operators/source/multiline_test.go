package source

import (
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

var traces = format.Settings{RowStart: "^#", Schema: operator.Named[format.Column]{
	{Name: "file", Value: format.Column{Type: "string", From: "$file"}}, {Name: "text", Value: format.Column{Type: "string"}},
}}

func TestFollowedRowsOfSeveralLines(t *testing.T) {
	row := func(text string) string { return `{"file":"app.log","text":"` + text + `"}` }
	brief := func(w *tail) { w.poll(100); time.Sleep(2 * time.Second); w.poll(100) }
	for name, test := range map[string]struct {
		// then runs while the row "#2" is held.
		then func(*tail)
		want []string
	}{
		"still":     {func(*tail) {}, []string{"#2"}},
		"continued": {func(w *tail) { w.add("app.log", " b\n"); brief(w); w.add("app.log", " c\n") }, []string{`#2\n b\n c`}},
		"half a further line": {func(w *tail) {
			w.add("app.log", " b")
			w.settle()
			w.add("app.log", "c\n")
		}, []string{`#2\n bc`}},
		"half a first line": {func(w *tail) { w.add("app.log", "#3") }, []string{"#2"}},
		"renamed": {func(w *tail) {
			w.add("app.log", " b\n")
			w.rename("app.log", "app.log.1")
			w.add("app.log", "#3\n")
		}, []string{`#2\n b`, "#3"}},
		"truncated between rows": {func(w *tail) {
			w.add("app.log.1", w.text("app.log"))
			w.truncate("app.log")
			w.add("app.log", "#3\n")
		}, []string{"#2", "#3"}},
		"truncated in a row": {func(w *tail) {
			w.add("app.log.1", w.text("app.log"))
			w.truncate("app.log")
			w.add("app.log", " b\n#3\n")
		}, []string{`#2\n b`, "#3"}},
		"removed": {func(w *tail) { w.rename("app.log", "old/app.log.1") }, []string{"#2"}},
	} {
		for _, restarts := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					w := newTail(t, "app.log*")
					w.settings.Settings = traces
					w.add("app.log", "#1\n a\n#2\n")
					brief(w)
					wantList(t, w.printed, row(`#1\n a`))
					if restarts {
						w.stop()
					}
					test.then(w)
					w.settle()
					w.stop()
					w.settle()
					must(t, w.failure)
					want := []string{row(`#1\n a`)}
					for _, text := range test.want {
						want = append(want, row(text))
					}
					wantList(t, w.printed, want...)
					wantList(t, []string{w.warnings["seam"]}, "")
				})
			})
		}
	}
}

func TestLineThatComesAfterItsRowIsBad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newTail(t, "app.log")
		w.settings.Settings = traces
		w.add("app.log", "#1\n")
		w.poll(100)
		if !read(t, w.partitions["app.log"].reader).Stalled {
			t.Error("waiting for further lines counts as silence")
		}
		w.settle()
		w.add("app.log", " late\n")
		w.settle()
		wantError(t, w.failure, "app.log:2")
		wantError(t, w.failure, "raise row_timeout")
	})
}

func TestStreamGivesItsLastRowOnceStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		planned := plan(t, &stdinSettings{format.Settings{RowStart: "^#"}}, "")
		in, typed := io.Pipe()
		go func() {
			for _, text := range []string{"#1\n", " a\n", " b\n", "", "", "#2\n c"} {
				_, _ = io.WriteString(typed, text)
				time.Sleep(4 * time.Second)
				if text == " b\n" {
					time.Sleep(time.Minute)
				}
			}
			_ = typed.Close()
		}()
		start := time.Now()
		reader := open(t, planned, operator.OpenRequest{Partition: "stdin", Instance: operator.Instance{BatchRows: 10, Console: operator.Console{In: in}}})
		wantList(t, rowsOf(planned, read(t, reader)), `{"line":"#1\n a\n b"}`)
		if waited := time.Since(start); waited != 13*time.Second {
			t.Errorf("the row came after %v on the test's clock", waited)
		}
		wantList(t, rowsOf(planned, read(t, reader)), `{"line":"#2\n c"}`)
	})
}

func TestRotatedFilesHaveTheirLogsName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newTail(t, "app.log*")
		w.settings.Settings = traces
		w.add("app.log.1", "#1\n")
		w.add("app.log", "#2\n")
		w.settle()
		w.remove("app.log")
		w.settle()
		w.add("app.log", "#3\n")
		w.settle()
		wantList(t, w.printed, `{"file":"app.log","text":"#1"}`, `{"file":"app.log","text":"#2"}`, `{"file":"app.log","text":"#3"}`)
	})
}
