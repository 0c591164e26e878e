package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only turns a hang into a failure. No test passes by waiting it out.
const patience = 60 * time.Second

var binary string

// quickLink leaves out what only a debugger reads, which is most of the time that linking takes.
const quickLink = "-ldflags=-w"

func TestMain(m *testing.M) {
	// These tests mostly wait, so more can run at once than there are cores. A -parallel flag, read later, still wins.
	if !raceDetector {
		if err := flag.Set("test.parallel", fmt.Sprint(max(4, runtime.GOMAXPROCS(0)))); err != nil {
			panic(err)
		}
	}
	folder, err := os.MkdirTemp("", "tidemark-e2e")
	if err != nil {
		panic(err)
	}
	binary = filepath.Join(folder, "tidemark")
	status := 1
	if output, err := exec.Command("go", "build", quickLink, fmt.Sprintf("-race=%t", raceDetector), "-o", binary, "../cmd/tidemark").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "cannot build tidemark: %v\n%s", err, output)
	} else {
		status = m.Run()
	}
	if err := os.RemoveAll(folder); err != nil {
		panic(err)
	}
	os.Exit(status)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// transcript is output that can be read while it is written.
type transcript struct {
	lock sync.Mutex
	text bytes.Buffer
}

func (o *transcript) Write(text []byte) (int, error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.Write(text)
}

func (o *transcript) String() string {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.String()
}

// workspace is a folder that commands run in.
type workspace struct {
	t   testing.TB
	dir string
	env []string
}

// touchSources lists the binary's sources, so that go test never reuses a result once they have changed.
var touchSources = sync.OnceValue(func() error {
	return filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		return err
	})
})

func newWorkspace(t testing.TB) *workspace {
	must(t, touchSources())
	return &workspace{t: t, dir: t.TempDir()}
}

// copyOf returns a workspace that holds a copy of a folder.
func copyOf(t testing.TB, folder string) *workspace {
	w := newWorkspace(t)
	must(t, os.CopyFS(w.dir, os.DirFS(folder)))
	return w
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workspace) write(name, text string) {
	must(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	must(w.t, os.WriteFile(w.path(name), []byte(text), 0o666))
}

func (w *workspace) read(name string) string {
	text, err := os.ReadFile(w.path(name))
	must(w.t, err)
	return string(text)
}

func (w *workspace) glob(pattern string) []string {
	paths, err := filepath.Glob(w.path(pattern))
	must(w.t, err)
	return paths
}

// with returns the same folder with more in its commands' environment.
func (w *workspace) with(env ...string) *workspace {
	return &workspace{w.t, w.dir, append(env, w.env...)}
}

type process struct {
	t              testing.TB
	command        *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
	// exited is closed once the process and all that share its output, as its nodes do, have gone.
	exited chan struct{}
}

func (w *workspace) prepare(args ...string) *process {
	p := &process{t: w.t, command: exec.Command(binary, args...), exited: make(chan struct{})}
	p.command.Dir, p.command.Stdout, p.command.Stderr = w.dir, &p.stdout, &p.stderr
	p.command.Env = append([]string{"GORACE=atexit_sleep_ms=0", "HOME=" + w.dir}, w.env...)
	var err error
	p.stdin, err = p.command.StdinPipe()
	must(w.t, err)
	return p
}

func (p *process) launch() *process {
	must(p.t, p.command.Start())
	go func() {
		// wait reads the exit status.
		_ = p.command.Wait()
		close(p.exited)
	}()
	p.t.Cleanup(func() {
		p.kill()
		if text := p.stderr.String(); strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic:") {
			p.t.Errorf("%v:\n%s", p.command.Args[1:], text)
		} else if p.t.Failed() && text != "" {
			p.t.Logf("%v:\n%s", p.command.Args[1:], text)
		}
	})
	return p
}

func (w *workspace) start(args ...string) *process { return w.prepare(args...).launch() }

// run waits for a command, which must end with this status.
func (w *workspace) run(status int, args ...string) *process {
	w.t.Helper()
	p := w.start(args...)
	must(w.t, p.stdin.Close())
	return p.wait(status)
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) exitStatus() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%v or one of its children has not exited:\n%s", p.command.Args[1:], &p.stderr)
	}
	return p.command.ProcessState.ExitCode()
}

func (p *process) wait(status int) *process {
	p.t.Helper()
	if got := p.exitStatus(); got != status {
		p.t.Fatalf("%v exited with %d, not %d:\n%s", p.command.Args[1:], got, status, &p.stderr)
	}
	return p
}

// signal does nothing to a process that has exited.
func (p *process) signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

func (p *process) kill() {
	p.signal(os.Kill)
	p.exitStatus()
}

func (p *process) typeLines(lines ...string) {
	_, err := io.WriteString(p.stdin, strings.Join(lines, "\n")+"\n")
	must(p.t, err)
}

// await returns the last group of a pattern, once the output matches it.
func (p *process) await(output *transcript, pattern string) string {
	p.t.Helper()
	compiled := regexp.MustCompile(pattern)
	eventually(p.t, pattern, func() bool { return p.hasExited() || compiled.MatchString(output.String()) })
	match := compiled.FindStringSubmatch(output.String())
	if match == nil {
		p.t.Fatalf("%v ended without printing %s", p.command.Args[1:], pattern)
	}
	return match[len(match)-1]
}

// children lists the process ids of a run's nodes.
func (p *process) children() []int {
	output, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	must(p.t, err)
	var children []int
	for line := range strings.Lines(string(output)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil && parent == p.command.Process.Pid {
			children = append(children, pid)
		}
	}
	return children
}
