package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const nobody = 65534

// otherUser acts as the user nobody, in a folder that all may read.
type otherUser struct{ *workspace }

func newOtherUser(t *testing.T) otherUser {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	dir, err := os.MkdirTemp("", "tidemark-users")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, errors.Join(os.Chmod(dir, 0o755), os.Link(binary, filepath.Join(dir, "tidemark")), os.Chmod(binary, 0o755)))
	return otherUser{&workspace{t: t, dir: dir}}
}

func (u otherUser) start(args ...string) *process {
	p := u.prepare(args...)
	p.command.Path, p.command.SysProcAttr = u.path("tidemark"), &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return p.launch()
}

// asNobody gives that user the sockets that open makes. Its thread ends with it.
func asNobody[T any](open func() (T, error)) (opened T, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = unix.Setfsuid(nobody); err == nil {
			opened, err = open()
			err = errors.Join(err, unix.Setfsuid(0))
		}
	}()
	<-done
	return opened, err
}

func dialAsNobody(_ context.Context, network, address string) (net.Conn, error) {
	return asNobody(func() (net.Conn, error) { return net.Dial(network, address) })
}

func (u otherUser) expect(want int, url string) {
	u.t.Helper()
	response, err := (&http.Client{Transport: &http.Transport{DialContext: dialAsNobody, DisableKeepAlives: true}, Timeout: patience}).Get(url)
	must(u.t, err)
	if must(u.t, response.Body.Close()); response.StatusCode != want {
		u.t.Errorf("%s answers another user with %d, not %d", url, response.StatusCode, want)
	}
}

func TestAnotherUserGetsOnlyHealthAndMetrics(t *testing.T) {
	t.Parallel()
	other, w := newOtherUser(t), copyOf(t, "../examples/watermarks")
	other.write("job.yaml", endlessJob)
	up, c := clusterUp(w, "--nodes", "2", "--pprof")
	run := w.start("run", "job.yaml", "--ui")
	ui, worker := run.await(&run.stderr, `dashboard: (\S+)/#`), up.await(&up.stderr, `Metrics: .* (\S+)/metrics\n`)
	for _, site := range []string{"http://" + c.address, ui} {
		other.expect(http.StatusForbidden, site+"/")
		visitor{t: t}.expect(http.StatusOK, site+"/", "")
		for _, command := range []string{"jobs", "submit job.yaml --wait"} {
			contains(t, other.start(append(strings.Fields(command), "--address", site)...).wait(1).stderr.String(), "belongs to another user", "--secret-file")
		}
	}
	other.expect(http.StatusForbidden, worker+"/debug/pprof/heap")
	visitor{t: t}.expect(http.StatusOK, worker+"/debug/pprof/heap", "")
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		other.expect(http.StatusOK, "http://"+c.address+path)
	}

	outsider := other.start("node", "--name", "outsider", "--join", c.gossip)
	outsider.await(&outsider.stderr, "cannot join the cluster.*belongs to another user, root")

	w.start("node", "--name", "insider", "--join", c.gossip)
	c.untilAlive("insider")
	if nodes := c.nodes(); len(nodes) != 3 {
		t.Errorf("the nodes are %+v", nodes)
	}
}

func TestAnotherUserGetsNothingFromThePortsBetweenNodes(t *testing.T) {
	t.Parallel()
	other := newOtherUser(t)
	l := startLone(newWorkspace(t))
	if ports := l.answering(plain, bytes.Clone, time.Millisecond); !slices.Equal(ports, []string{"gossip stream", "raft", "data"}) {
		t.Fatalf("the owner is answered by %q", ports)
	}
	redialed := func(own net.Conn) net.Conn {
		conn, err := dialAsNobody(t.Context(), "tcp", own.RemoteAddr().String())
		must(other.t, errors.Join(err, own.Close()))
		return conn
	}
	if ports := l.answering(redialed, bytes.Clone, time.Millisecond); len(ports) > 0 {
		t.Errorf("another user is answered by %q", ports)
	}
}

func TestNothingIsSentToAPortThatAnotherUserHasTaken(t *testing.T) {
	t.Parallel()
	w := newOtherUser(t).workspace
	w.write("job.yaml", endlessJob)
	listener, err := asNobody(func() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") })
	must(t, err)
	address := listener.Addr().String()
	contains(t, w.run(1, "submit", "job.yaml", "--address", address).stderr.String(), address+" belongs to another user")
	joiner := w.start("node", "--join", address)
	joiner.await(&joiner.stderr, "cannot join the cluster.*belongs to another user")
	joiner.kill()
	// The command's connection, and the node's to join and to find out why it cannot.
	for range 3 {
		conn, err := listener.Accept()
		must(t, err)
		if sent, _ := io.ReadAll(conn); len(sent) > 0 {
			t.Errorf("it was sent %q", sent)
		}
		must(t, conn.Close())
	}
	must(t, listener.Close())
}

func TestTheNodesOfARunAreClosedToOthers(t *testing.T) {
	t.Parallel()
	other := newOtherUser(t)
	other.write("job.yaml", endlessJob)
	other.run(0, "secret", "secret")
	for flags, says := range map[string]string{"": "belongs to another user", "--secret-file secret": "needs the cluster's secret"} {
		run := other.workspace.start(strings.Fields("run job.yaml --nodes 2 " + flags)...)
		run.await(&run.stdout, `"key":"key-`)
		line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", run.children()[0]))
		must(t, err)
		args := strings.Split(string(line), "\x00")
		outsider := other.start("node", "--join", args[slices.Index(args, "--join")+1])
		outsider.await(&outsider.stderr, "cannot join the cluster.*"+says)
		outsider.kill()
		run.kill()
	}
}

func TestAUserWithNoHomeRunsAClusterThatInsecureOpens(t *testing.T) {
	t.Parallel()
	other := newOtherUser(t)
	must(t, os.CopyFS(other.dir, os.DirFS("../examples/watermarks")))
	must(t, errors.Join(os.Mkdir(other.path("state"), 0o700), os.Chown(other.path("state"), nobody, nobody)))
	contains(t, other.start("run", "job.yaml", "--nodes", "2", "--parallelism", "2").wait(0).stdout.String(), `"n":5`, `"n":4`)

	open := other.start("node", "--coordinator", "--name", "open", "--insecure", "--address", "127.0.0.1:0", "--gossip-port", "0", "--state", "state")
	address := open.await(&open.stderr, `address=(\S+) `)
	other.run(1, "nodes", "--address", address)
	contains(t, other.run(0, "nodes", "--address", address, "--insecure").stdout.String(), "open")
}

// exposed lists the files in a folder that its modes let other users read.
func (w *workspace) exposed(folder string) (files []string) {
	must(w.t, filepath.WalkDir(w.path(folder), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch info, err := entry.Info(); {
		case err != nil:
			return err
		case entry.IsDir() && info.Mode()&0o077 == 0:
			return fs.SkipDir
		case !entry.IsDir() && info.Mode()&0o077 != 0:
			files = append(files, path)
		}
		return nil
	}))
	return files
}

// openUp gives a folder the modes that storage format 1 was written with.
func (w *workspace) openUp(folder string) {
	must(w.t, filepath.WalkDir(w.path(folder), func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, os.Chmod(path, 0o755)) }))
}

func TestStateIsPrivateAndResultsAreNot(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("usual", "")
	w.write("endless.yaml", "checkpoint: 50ms\n"+quietJob)
	w.write("job.yaml", `
operators:
  - {id: rows, type: generator-source, rows: 3}
  - {id: results, type: file-sink, input: rows, path: work/out}
`)
	private := func(when string, folders ...string) {
		t.Helper()
		for _, folder := range folders {
			if files := w.exposed(folder); len(files) > 0 || len(w.glob(folder+"/*")) == 0 {
				t.Errorf("%s, %s is empty or others can read %q", when, folder, files)
			}
		}
	}
	w.run(0, "run", "job.yaml", "--state", "work/state", "--checkpoints", "work/kept")
	private("after a run", "work/state", "work/kept")
	if umaskAllows := len(w.exposed("usual")) > 0; umaskAllows && len(w.exposed("work")) == 0 {
		t.Error("the results are hidden from other users")
	}
	w.openUp("work")
	w.run(0, "run", "job.yaml", "--state", "work/state")
	private("once it is used again", "work/state", "work/kept")

	c := startCluster(w, 1)
	id := c.submit("endless.yaml")
	c.run(0, "savepoint", id, "saved")
	c.run(0, "savepoint", id)
	c.run(0, "suspend", id)
	c.coordinator.kill()
	private("on a cluster", ".tidemark", "saved")
	w.openUp(".tidemark")
	startCluster(w, 0)
	eventually(t, fmt.Sprint("the state of ", id, " to be closed"), func() bool { return len(w.exposed(".tidemark")) == 0 })
}
