package e2e

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidemark/tidemark"
)

const listJobs = "/tidemark.v1.Coordinator/ListJobs"

// visitor is an HTTP client other than tidemark's own.
type visitor struct {
	t     testing.TB
	roots *x509.CertPool
}

// call posts a body if there is one. Headers come in pairs.
func (v visitor) call(url, body string, headers ...string) (status int, answer string) {
	v.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	must(v.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: v.roots}, ExpectContinueTimeout: patience}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport, Timeout: patience}).Do(request)
	must(v.t, err)
	text, err := io.ReadAll(response.Body)
	must(v.t, errors.Join(err, response.Body.Close()))
	return response.StatusCode, string(text)
}

func (v visitor) expect(want int, url, body string, headers ...string) (answer string) {
	v.t.Helper()
	status, answer := v.call(url, body, headers...)
	if status != want {
		v.t.Errorf("%s with %q answered %d, not %d: %.300s", url, headers, status, want, answer)
	}
	return answer
}

func (w *workspace) token(secretFile string) string {
	return strings.TrimSpace(w.run(0, "secret", "token", secretFile).stdout.String())
}

func TestASecretFileIsPrivateAndNeverReplaced(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.run(0, "secret", "keys/a")
	made := w.read("keys/a")
	if info, err := os.Stat(w.path("keys/a")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info.Mode(), err)
	}
	contains(t, w.run(2, "secret", "keys/a").stderr.String(), "already exists")
	if w.read("keys/a") != made {
		t.Error("the secret was replaced")
	}
	w.write("printed", w.run(0, "secret").stdout.String())
	if w.token("printed") == w.token("keys/a") {
		t.Error("two secrets have one token")
	}
	w.write("weak", "hunter2\n")
	contains(t, w.run(2, "node", "--coordinator", "--secret-file", "weak").stderr.String(), "weak: this is not a secret")
	contains(t, w.run(2, "jobs", "--secret-file", "absent").stderr.String(), "cannot read the secret file absent")
}

func TestOnlyASecretOpensOtherAddresses(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, command := range []string{
		"node --coordinator --bind 0.0.0.0 --advertise 127.0.0.1",
		"node --coordinator --address 0.0.0.0:0",
		"node --coordinator --address 127.0.0.1:0 --metrics-address [::]:0",
		"cluster up --address 0.0.0.0:0",
	} {
		contains(t, w.run(2, strings.Fields(command)...).stderr.String(), "other machines", "--secret-file", "--insecure")
	}
}

func TestASecuredClusterAdmitsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/watermarks")
	w.run(0, "secret", "right")
	w.run(0, "secret", "wrong")
	up, strangers := clusterUp(w, "--nodes", "3", "--coordinators", "2", "--secret-file", "right")
	members := strangers.with("TIDEMARK_SECRET_FILE=right")
	contains(t, members.run(0, "submit", "job.yaml", "--wait", "--parallelism", "3").stdout.String(), `"n":5`, `"n":4`)
	// One of the two passes the request to the other.
	for _, address := range strangers.addresses {
		client, err := tidemark.NewClient(tidemark.ClientOptions{Address: address, SecretFile: w.path("right")})
		must(t, err)
		if status, err := client.Status(t.Context(), "watermarks"); err != nil || status.State != "finished" {
			t.Errorf("%s says %+v, %v", address, status, err)
		}
	}

	contains(t, strangers.run(1, "jobs").stderr.String(), "needs the cluster's secret", "--secret-file")
	contains(t, strangers.run(1, "submit", "job.yaml", "--wait", "--secret-file", "wrong").stderr.String(), "has a different secret")
	v := visitor{t, x509.NewCertPool()}
	v.roots.AppendCertsFromPEM([]byte(members.run(0, "secret", "certificate").stdout.String()))
	for file, says := range map[string]string{"": "needs the cluster's secret", "wrong": "has a different secret"} {
		outsider := w.start("node", "--name", "outsider", "--join", strangers.gossip, "--secret-file", file)
		outsider.await(&outsider.stderr, "cannot join the cluster.*"+says)
		if file == "" {
			v.expect(http.StatusServiceUnavailable, outsider.await(&outsider.stderr, `url=(\S+)/metrics`)+"/readyz", "")
		}
	}
	if listed := members.run(0, "nodes").stdout.String(); strings.Contains(listed, "outsider") {
		t.Errorf("an outsider has joined:\n%s", listed)
	}

	site, token, wrongToken := "https://"+strangers.address, w.token("right"), w.token("wrong")
	worker := up.await(&up.stderr, `Metrics: .* (\S+)\n`)
	contains(t, up.stderr.String(), "Dashboard: "+site+"/")
	for url, body := range map[string]string{site + listJobs: "{}", site + "/": "", site + "/metrics": "", worker: ""} {
		v.expect(http.StatusUnauthorized, url, body)
		v.expect(http.StatusUnauthorized, url, body, "Authorization", "Bearer "+wrongToken)
		v.expect(http.StatusOK, url, body, "Authorization", "Bearer "+token)
		v.expect(http.StatusOK, strings.Replace(url, "127.0.0.1", "me:"+token+"@localhost", 1), body)
		v.expect(http.StatusForbidden, url, body, "Authorization", "Bearer "+token, "Origin", "https://evil.example")
	}
	v.expect(http.StatusOK, site+"/readyz", "")
	v.expect(http.StatusBadRequest, "http://"+strangers.address+listJobs, "{}", "Authorization", "Bearer "+token)
	if log := up.stderr.String(); strings.Contains(log, token) || strings.Contains(log, strings.TrimSpace(w.read("right"))) {
		t.Errorf("the log gives the secret away:\n%s", log)
	}
}

func TestTheTokenGoesToNoImpostor(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.run(0, "secret", "right")
	for says, start := range map[string]func(*httptest.Server){"has no secret": (*httptest.Server).Start, "has a different secret": (*httptest.Server).StartTLS} {
		var asked atomic.Bool
		impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Store(true) }))
		impostor.EnableHTTP2 = true
		start(impostor)
		contains(t, w.run(1, "jobs", "--secret-file", "right", "--address", impostor.URL).stderr.String(), says)
		if impostor.Close(); asked.Load() {
			t.Errorf("a server that %s was sent a request", says)
		}
	}
}

func TestWebPagesCannotUseALoopbackAPI(t *testing.T) {
	t.Parallel()
	c, v := startCluster(newWorkspace(t), 0, "--http-name", "proxy.example"), visitor{t: t}
	_, port, err := net.SplitHostPort(c.address)
	must(t, err)
	site, rebound := "http://"+c.address, "evil.example:"+port
	for url, body := range map[string]string{site + listJobs: "{}", site + "/": "", site + "/metrics": ""} {
		v.expect(http.StatusOK, url, body, "Origin", site)
		v.expect(http.StatusOK, url, body, "Host", "localhost:"+port)
		v.expect(http.StatusOK, url, body, "Host", "proxy.example")
		v.expect(http.StatusForbidden, url, body, "Origin", "http://evil.example")
		v.expect(http.StatusForbidden, url, body, "Origin", "http://127.0.0.1:1")
		v.expect(http.StatusForbidden, url, body, "Origin", "null")
		v.expect(http.StatusForbidden, url, body, "Host", rebound, "Origin", "http://"+rebound, "Sec-Fetch-Site", "same-origin")
	}
	contains(t, v.expect(http.StatusRequestEntityTooLarge, site+listJobs, strings.Repeat(" ", 17<<20), "Expect", "100-continue"), "16 MiB")
}
