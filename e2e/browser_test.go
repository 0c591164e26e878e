package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	browsernet "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browser is a tab of headless Chromium. It fails its test if the page throws, logs an error or calls another origin.
type browser struct {
	t   *testing.T
	ctx context.Context
	// These have a line for each URL requested, each request that failed, and each other error.
	requests, failures, faults transcript
}

func openBrowser(t *testing.T, origin string) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but chromium is not on PATH")
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.WindowSize(1400, 1000), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &browser{t: t, ctx: ctx}
	t.Cleanup(func() {
		closeTab()
		stop()
		if faults := b.faults.String(); faults != "" {
			t.Errorf("the page had errors:\n%s", faults)
		}
		for url := range strings.Lines(b.requests.String()) {
			if !strings.HasPrefix(url, origin+"/") {
				t.Errorf("the page asked for %s", url)
			}
		}
	})
	must(t, chromedp.Listen(ctx, b.note))
	return b
}

func (b *browser) note(event any) {
	switch e := event.(type) {
	case *browsernet.EventRequestWillBeSent:
		fmt.Fprintln(&b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		fmt.Fprintln(&b.faults, e.ExceptionDetails.Text, e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		fmt.Fprintf(&b.faults, "console.%s was called\n", e.Type)
	case *log.EventEntryAdded:
		if e.Entry.Source == "network" {
			fmt.Fprintln(&b.failures, e.Entry.URL, e.Entry.Text)
		} else if e.Entry.Level == "error" || e.Entry.Level == "warning" {
			fmt.Fprintln(&b.faults, e.Entry.Text)
		}
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector), chromedp.NodeVisible))
}

// evaluate returns the value of a script as text.
func (b *browser) evaluate(format string, args ...any) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
	must(b.t, err)
	return value
}

func (b *browser) expect(want, script string) {
	b.t.Helper()
	if got := b.evaluate("%s", script); got != want {
		b.t.Errorf("%s is %s, not %s", script, got, want)
	}
}

// paste replaces a field's text.
func (b *browser) paste(selector, text string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)))
	b.evaluate(`(document.activeElement.select(), document.execCommand("insertText", false, %q))`, text)
}

// see waits until the text of what a selector finds matches a pattern.
func (b *browser) see(selector, pattern string) {
	b.t.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)].map((element) => element.innerText).join("\n")`, selector)
	for deadline := time.Now().Add(patience); b.evaluate(`new RegExp(%q, "s").test(%s)`, pattern, script) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) || b.faults.String() != "" {
			b.t.Fatalf("%s does not show %s; the page says:\n%s", selector, pattern, b.evaluate("document.body.innerText"))
		}
	}
}

func (b *browser) noRequestFailed() {
	b.t.Helper()
	if failures := b.failures.String(); failures != "" {
		b.t.Errorf("requests failed:\n%s", failures)
	}
}
