package postgres

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func TestBadSettingsAreRefusedWithoutTheirPasswords(t *testing.T) {
	const url = "postgres://me:hunter2@127.0.0.1/db"
	unnumbered := sessions
	unnumbered.Schema = sessions.Schema[:4]
	for _, test := range []struct {
		settings
		input operator.Stream
		want  string
	}{
		{settings{URL: "host=127.0.0.1 password=hunter2"}, pairs, "not a PostgreSQL URL"},
		{settings{URL: "postgres://me:12/hunter2@127.0.0.1/db"}, pairs, "password setting"},
		{settings{URL: "postgres://me:hunter2%@127.0.0.1/db"}, pairs, "password setting"},
		{settings{URL: url + "?passfile=x"}, pairs, "unknown parameter"},
		{settings{URL: url + "?sslmode=on"}, pairs, "verify-full"},
		{settings{URL: url, Table: "a.b.c"}, pairs, "schema.name"},
		{settings{URL: url, Table: strings.Repeat("x", 64)}, pairs, "63 bytes"},
		{settings{URL: url, Table: ledgerTable}, pairs, "its own records"},
		{settings{URL: url, Table: "t", Key: []string{"nme"}}, pairs, `no column "nme"`},
		{settings{URL: url, Table: "t", Key: []string{"n", "n"}}, pairs, "twice"},
		{settings{URL: url, Table: "t", Key: []string{"n"}, EarlierRows: "refuse"}, pairs, "remove earlier_rows"},
		{settings{URL: url, Table: "t", Key: []string{"revision"}}, sessions, "would not replace"},
		{settings{URL: url, Table: "t", Key: []string{"user"}}, unnumbered, "keep both"},
	} {
		_, err := test.Plan(&operator.Planner{Inputs: []operator.Stream{test.input}})
		if fails(t, err, test.want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password shows in %q", err)
		}
	}
}

func TestTheNodesOwnCredentialsAreNotUsed(t *testing.T) {
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, ".postgresql"), 0o700))
	for name, text := range map[string]string{
		".pgpass": "*:*:*:*:node\n", ".pg_service.conf": "[node]\npassword=node\nrole=node\n",
		".postgresql/postgresql.crt": "unreadable", ".postgresql/postgresql.key": "unreadable", ".postgresql/root.crt": "unreadable",
	} {
		must(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	t.Setenv("HOME", home)
	for name := range strings.FieldsSeq(`HOST PORT DATABASE USER PASSWORD APPNAME CONNECT_TIMEOUT SSLMODE SSLKEY SSLCERT SSLCERTMODE SSLSNI SSLROOTCERT
		SSLPASSWORD SSLNEGOTIATION TARGETSESSIONATTRS SERVICE TZ OPTIONS MINPROTOCOLVERSION MAXPROTOCOLVERSION CHANNELBINDING REQUIREAUTH`) {
		t.Setenv("PG"+name, "node")
	}
	s, err := parseServer("postgres://me@", "", &operator.Planner{})
	must(t, err)
	config, err := s.config()
	must(t, err)
	if config.Host != "localhost" || config.User != "me" || config.Password != "" || config.Database != "" || len(config.RuntimeParams) != 2 {
		t.Errorf("got %+v", config.Config)
	}
}

func TestFilesGoThroughTheGuard(t *testing.T) {
	planner := &operator.Planner{Dir: "/job", Guard: func(path string) error { return errors.New(path + " is not allowed") }}
	for query, path := range map[string]string{"sslrootcert=ca.pem": "/job/ca.pem", "sslkey=/k": "/k", "sslcert=/c": "/c", "host=/sockets": "/sockets"} {
		s, err := parseServer("postgres://me@127.0.0.1/db?"+query, "", planner)
		must(t, err)
		_, err = s.config()
		fails(t, err, path+" is not allowed")
	}
}

func TestFailuresToConnectHideThePassword(t *testing.T) {
	defer func(usual time.Duration) { claimPatience = usual }(claimPatience)
	claimPatience = 50 * time.Millisecond
	check := func(url string, words ...string) {
		t.Helper()
		plan, err := (&settings{URL: url, Password: `hunter2 '\ hunter2`, Table: "t"}).Plan(&operator.Planner{Dir: t.TempDir(), Inputs: []operator.Stream{pairs}})
		must(t, err)
		err = claim(plan, operator.ClaimRequest{DryRun: true})
		if fails(t, err, words...); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password shows in %q", err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	stopped := "postgres://me@" + listener.Addr().String()
	check(stopped, "cannot reach PostgreSQL at "+listener.Addr().String(), "refused")
	check(stopped+"?sslrootcert=absent.pem", "absent.pem")
	check(newDatabase(t).url+"&user=nobody_here", "refused the connection", "nobody_here")
}
