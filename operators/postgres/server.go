package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tidemark/tidemark/operator"
)

// urlParameters holds what a URL may set, with the defaults. Together with
// fixedParameters it covers all that pgx would otherwise take from the node's
// PG* variables and home folder, which are not the submitter's to use.
var urlParameters = map[string]string{
	"host": "localhost", "port": "5432", "dbname": "", "user": "", "password": "", "connect_timeout": "10",
	"application_name": "tidemark", "options": "", "search_path": "", "channel_binding": "prefer", "require_auth": "",
	"sslmode": "prefer", "sslrootcert": "", "sslcert": "", "sslkey": "", "sslpassword": "", "sslsni": "1", "sslnegotiation": "postgres",
}

var fixedParameters = map[string]string{
	"passfile": "", "sslcertmode": "allow", "target_session_attrs": "any", "min_protocol_version": "3.0", "max_protocol_version": "3.0",
}

// server is how to reach a database. It prints without its password.
type server struct {
	parameters map[string]string
	planner    *operator.Planner
}

// parseServer quotes no part of the URL in its errors, since a password may have slipped into any.
func parseServer(text, password string, p *operator.Planner) (*server, error) {
	malformed := errors.New("this is not a PostgreSQL URL; write one such as postgres://user@localhost:5432/database, and put a password that has punctuation in the password setting")
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "postgres" && address.Scheme != "postgresql" || address.Opaque != "" ||
		strings.Contains(text, "#") || strings.Contains(address.EscapedPath()+address.RawQuery, "@") {
		return nil, malformed
	}
	if strings.Contains(address.Host, ",") {
		return nil, errors.New("the URL lists several hosts; name one, which may resolve to several addresses")
	}
	// Unlike a form, a PostgreSQL URL keeps its plus signs.
	query, err := url.ParseQuery(strings.ReplaceAll(address.RawQuery, "+", "%2B"))
	if err != nil {
		return nil, malformed
	}
	inURL, _ := address.User.Password()
	parameters := maps.Clone(urlParameters)
	for name, value := range map[string]string{
		"host": address.Hostname(), "port": address.Port(), "dbname": strings.TrimPrefix(address.Path, "/"), "user": address.User.Username(), "password": inURL,
	} {
		parameters[name] = cmp.Or(value, parameters[name])
	}
	for name := range query {
		if _, known := parameters[name]; !known {
			return nil, fmt.Errorf("the URL has an unknown parameter; use only %s", strings.Join(slices.Sorted(maps.Keys(urlParameters)), ", "))
		}
		parameters[name] = cmp.Or(query.Get(name), parameters[name])
	}
	parameters["password"] = cmp.Or(password, parameters["password"])
	if port, err := strconv.ParseUint(parameters["port"], 10, 16); err != nil || port == 0 || strings.Contains(parameters["host"], ",") {
		return nil, malformed
	}
	if modes := []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}; !slices.Contains(modes, parameters["sslmode"]) {
		return nil, fmt.Errorf("the URL has an unknown sslmode; use one of %s", strings.Join(modes, ", "))
	}
	return &server{parameters, p}, nil
}

func (s *server) String() string {
	return "PostgreSQL at " + net.JoinHostPort(s.parameters["host"], s.parameters["port"])
}

func (s *server) config() (*pgx.ConnConfig, error) {
	parameters := maps.Clone(s.parameters)
	maps.Copy(parameters, fixedParameters)
	if parameters["user"] == "" {
		current, err := user.Current()
		if err != nil {
			return nil, errors.New("the URL names no user; add one, as in postgres://user@localhost/database")
		}
		parameters["user"] = current.Username
	}
	for _, name := range []string{"host", "sslrootcert", "sslcert", "sslkey"} {
		path := parameters[name]
		if path == "" || name == "host" && path[0] != '/' || name == "sslrootcert" && path == "system" {
			continue
		}
		parameters[name] = s.planner.Path(path)
		if err := s.planner.Allowed(parameters[name]); err != nil {
			return nil, err
		}
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for name, value := range parameters {
		fmt.Fprintf(&text, "%s='%s' ", name, escape.Replace(value))
	}
	config, err := pgx.ParseConfig(text.String())
	if invalid, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		invalid.ConnString = "url"
		return nil, fmt.Errorf("%v; check the URL's parameters", invalid.Error())
	} else if err != nil {
		return nil, err
	}
	config.RuntimeParams = map[string]string{"client_encoding": "UTF8"}
	for _, name := range []string{"application_name", "options", "search_path"} {
		if parameters[name] != "" {
			config.RuntimeParams[name] = parameters[name]
		}
	}
	// Unnamed statements also work through a pooler.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	// Go's own keepalives notice a server that has vanished within minutes.
	config.DialFunc = (&net.Dialer{Timeout: config.ConnectTimeout}).DialContext
	return config, nil
}
