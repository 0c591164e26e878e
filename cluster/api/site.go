package api

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

// SiteConfig describes one of a node's HTTP ports.
type SiteConfig struct {
	// Address is where it listens, and Flag what messages call that.
	Address, Flag string
	// With a secret, Gate puts it behind TLS and a token.
	Gate secret.Gate
	// Names are hosts that clients reach it by, besides the machine's own. The
	// first is the one that they are told, if Address stands for all interfaces.
	Names []string
	// Log may be nil.
	Log *slog.Logger
}

// Pages are what a Site serves. Each may be left out.
type Pages struct {
	// Coordinator is served as the API and the dashboard.
	Coordinator *coordinator.Coordinator
	Dashboard   http.Handler
	Metrics     http.Handler
	// Ready says why the node is not.
	Ready     func() error
	Profiling bool
}

// Site is a listening HTTP port.
type Site struct {
	config   SiteConfig
	listener net.Listener
	server   *http.Server
	closeAPI func()
}

// CheckSite reports what is wrong with the address, without listening.
func CheckSite(config SiteConfig) error {
	_, _, err := config.resolve()
	return err
}

func (c SiteConfig) resolve() (host string, address *net.TCPAddr, _ error) {
	hostPort, err := parseAddress(c.Address)
	if err != nil {
		return "", nil, err
	}
	if address, err = net.ResolveTCPAddr("tcp", hostPort); err != nil {
		return "", nil, fmt.Errorf("cannot resolve %s %s (%w); give one of this machine's addresses, as HOST:PORT", c.Flag, c.Address, err)
	}
	host, _, _ = net.SplitHostPort(hostPort) // parseAddress made it.
	return host, address, c.Gate.CheckExposure(c.Flag+" "+c.Address, address.IP)
}

// OpenSite reserves an address, so that a wrong or busy one is reported before anything else starts.
func OpenSite(config SiteConfig) (*Site, error) {
	host, address, err := config.resolve()
	if err != nil {
		return nil, err
	}
	if err := config.Gate.CheckKernel(); err != nil {
		return nil, err
	}
	s := &Site{config: config, server: newHTTPServer(), closeAPI: func() {}}
	s.server.ConnContext = s.noteCaller
	if config.Log != nil {
		s.server.ErrorLog = slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug)
	}
	s.config.Names = append(slices.Clone(config.Names), host)
	if config.Gate.Secret != nil {
		if s.server.TLSConfig, err = config.Gate.Secret.ServerTLS(append(ownHosts(), s.config.Names...)); err != nil {
			return nil, fmt.Errorf("cannot make a certificate (%w); check each --http-name", err)
		}
		s.server.TLSConfig.NextProtos = []string{"h2", "http/1.1"}
	}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, fmt.Errorf("cannot serve HTTP (%w); stop what is using that address, or choose another with %s", err, config.Flag)
	}
	return s, nil
}

// ownHosts does without what it cannot find out.
func ownHosts() []string {
	hosts := []string{"localhost"}
	if name, err := os.Hostname(); err == nil && !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		hosts = append(hosts, name)
	}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok {
			hosts = append(hosts, network.IP.String())
		}
	}
	return hosts
}

func (s *Site) bound() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// Address is the host and port that clients connect to.
func (s *Site) Address() string {
	if s.bound().IP.IsUnspecified() {
		return net.JoinHostPort(s.config.Names[0], fmt.Sprint(s.bound().Port))
	}
	return s.bound().String()
}

// URL has no path.
func (s *Site) URL() string { return schemeOf(s.config.Gate.Secret) + "://" + s.Address() }

// Serve answers requests in the background.
func (s *Site) Serve(pages Pages) {
	private := http.NewServeMux()
	if pages.Coordinator != nil {
		var calls http.Handler
		calls, s.closeAPI = coordinatorHandler(pages.Coordinator)
		private.Handle(callPrefix, calls)
		private.Handle(pbconnect.ValidatorValidateProcedure, calls)
	}
	if pages.Dashboard != nil {
		private.Handle("/", pages.Dashboard)
	}
	if pages.Profiling {
		addProfiling(private)
	}
	// Probes often cannot hold a token, so these two say only yes or no.
	public := http.NewServeMux()
	public.Handle("/", withoutOtherUsers(s.withToken(withLimit(private))))
	// Prometheus runs as a user of its own, and metrics hold no rows.
	if pages.Metrics != nil {
		public.Handle("GET /metrics", s.withToken(pages.Metrics))
	}
	public.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	public.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) { s.answerReady(w, r, pages.Ready) })
	s.server.Handler = s.withoutStrangers(public)
	listener := s.listener
	if s.server.TLSConfig != nil {
		listener = tls.NewListener(listener, s.server.TLSConfig)
	}
	// It returns only when the server is closed.
	go func() { _ = s.server.Serve(listener) }()
}

func (s *Site) answerReady(w http.ResponseWriter, r *http.Request, ready func() error) {
	var err error
	if ready != nil {
		err = ready()
	}
	switch {
	case err == nil:
		fmt.Fprintln(w, "ok")
	case isAdmitted(r) && s.hasToken(r):
		http.Error(w, "not ready: "+err.Error(), http.StatusServiceUnavailable)
	default:
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	}
}

// Close lets answers that are under way finish, briefly.
func (s *Site) Close() {
	shutDown(s.server)
	_ = s.listener.Close() // The server has closed it, if it ever served.
	s.closeAPI()
}
