package kafka

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/tidemark/tidemark/operator"
)

// mutualTLS writes cert.pem and key.pem, which serve as the authority and as both ends.
func mutualTLS(t *testing.T, dir string) *tls.Config {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	must(t, os.WriteFile(filepath.Join(dir, "cert.pem"), certPEM, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	config := &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AppendCertsFromPEM(certPEM)
	config.Certificates = []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}
	return config
}

func TestTLSAndSASL(t *testing.T) {
	dir := t.TempDir()
	b := startBroker(t, kfake.TLS(mutualTLS(t, dir)), kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "me", "secret"), kfake.Superuser("SCRAM-SHA-256", "me", "secret"), kfake.Superuser("SCRAM-SHA-512", "me", "secret"))
	list := func(change func(*sourceSettings, *operator.Planner)) ([]string, error) {
		s, planner := b.source(), &operator.Planner{Dir: dir}
		s.TLS, s.SASL = &tlsSettings{CAFile: "cert.pem", CertFile: "cert.pem", KeyFile: "key.pem"}, &saslSettings{Username: "me", Password: "secret"}
		change(s, planner)
		plan, err := s.Plan(planner)
		must(t, err)
		return plan.Source.Partitions(t.Context())
	}
	for _, mechanism := range []string{"", "scram-sha-256", "SCRAM-SHA-512"} {
		names, err := list(func(s *sourceSettings, _ *operator.Planner) { s.SASL.Mechanism = mechanism })
		must(t, err)
		wantList(t, names, "t/0")
	}
	for want, change := range map[string]func(*sourceSettings, *operator.Planner){
		"not trusted":          func(s *sourceSettings, _ *operator.Planner) { s.TLS.CAFile = "" },
		"holds no certificate": func(s *sourceSettings, _ *operator.Planner) { s.TLS.CAFile = "key.pem" },
		"does not accept":      func(s *sourceSettings, _ *operator.Planner) { s.TLS.CertFile, s.TLS.KeyFile = "", "" },
		"every node needs":     func(s *sourceSettings, _ *operator.Planner) { s.TLS.KeyFile = "absent.pem" },
		"under sasl":           func(s *sourceSettings, _ *operator.Planner) { s.SASL.Password = "wrong secret" },
		`has no topic "u"`:     func(s *sourceSettings, _ *operator.Planner) { s.Topics = []string{"u"} },
		"key.pem is off limits": func(_ *sourceSettings, p *operator.Planner) {
			p.Guard = func(path string) error {
				if path == filepath.Join(dir, "key.pem") {
					return errors.New("key.pem is off limits")
				}
				return nil
			}
		},
	} {
		_, err := list(change)
		if wantFailure(t, err, want); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}
