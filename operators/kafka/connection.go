package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/tidemark/tidemark/operator"
)

// Connection is embedded in the settings of both operators.
type Connection struct {
	Brokers []string      `setting:"brokers,required" doc:"Some of the cluster's brokers, each as host:port."`
	TLS     *tlsSettings  `setting:"tls" doc:"True to encrypt connections, or the files to do it with."`
	SASL    *saslSettings `setting:"sasl" doc:"How to sign in."`
}

type tlsSettings struct {
	Enabled    *bool  `setting:"enabled,shorthand" doc:"Whether to use TLS; true by default."`
	CAFile     string `setting:"ca_file" doc:"A PEM file of the authorities to trust instead of the system's."`
	CertFile   string `setting:"cert_file" doc:"A PEM file with this client's certificate."`
	KeyFile    string `setting:"key_file" doc:"A PEM file with that certificate's private key."`
	ServerName string `setting:"server_name" doc:"The name in the brokers' certificates, if it is not their host."`
}

type saslSettings struct {
	Mechanism string `setting:"mechanism" doc:"plain (the default), scram-sha-256 or scram-sha-512."`
	Username  string `setting:"username,required" doc:"The user to sign in as."`
	Password  string `setting:"password,required" doc:"The user's password, best read from the environment."`
}

// cluster is a valid way to reach Kafka.
type cluster struct {
	planner *operator.Planner
	brokers []string
	tls     *tlsSettings
	sasl    sasl.Mechanism
	signIns signIns
}

var (
	brokerAddress = regexp.MustCompile(`^([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?$`)
	topicName     = regexp.MustCompile(`^[\w.-]{1,249}$`)
)

func (c Connection) plan(p *operator.Planner) (*cluster, error) {
	k := &cluster{planner: p}
	for _, listed := range c.Brokers {
		for broker := range strings.SplitSeq(listed, ",") {
			// The message leaves the text out, which may be a URL with a password.
			if broker = strings.TrimSpace(broker); !brokerAddress.MatchString(broker) {
				return nil, operator.At("brokers").Errorf("broker %d is not an address; write it as host:port, such as localhost:9092", len(k.brokers)+1)
			}
			k.brokers = append(k.brokers, broker)
		}
	}
	if len(k.brokers) == 0 {
		return nil, operator.At("brokers").Errorf("no broker is given; list at least one, such as localhost:9092")
	}
	if c.TLS != nil && (c.TLS.Enabled == nil || *c.TLS.Enabled) {
		if k.tls = c.TLS; (k.tls.CertFile == "") != (k.tls.KeyFile == "") {
			return nil, operator.At("tls").Errorf("a client certificate needs its key; give both cert_file and key_file, or neither")
		}
	}
	if s := c.SASL; s != nil {
		switch strings.ToLower(s.Mechanism) {
		case "", "plain":
			k.sasl = plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism()
		case "scram-sha-256":
			k.sasl = scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism()
		case "scram-sha-512":
			k.sasl = scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism()
		default:
			return nil, operator.At("sasl", "mechanism").Errorf("%q is not a mechanism; use plain, scram-sha-256 or scram-sha-512", s.Mechanism)
		}
	}
	return k, nil
}

func checkTopicName(topic string) error {
	if !topicName.MatchString(topic) {
		return fmt.Errorf("%q cannot be a topic's name; use only letters, digits, dots, dashes and underscores", topic)
	}
	return nil
}

// connect returns a client, which dials only when it is used.
func (k *cluster) connect(options ...kgo.Opt) (*kgo.Client, error) {
	// Later protocols end a transaction in a way that only its own producer can
	// negotiate, and here any client must be able to.
	options = append(options, kgo.SeedBrokers(k.brokers...), kgo.ClientID("tidemark"), kgo.MaxVersions(kversion.V3_7_0()), kgo.DisableClientMetrics())
	// A fetch returns a record batch whole, however large its topic lets it be.
	options = append(options, kgo.BrokerMaxReadBytes(1<<30))
	if k.sasl != nil {
		options = append(options, kgo.SASL(k.sasl), kgo.WithHooks(&k.signIns))
	}
	if k.tls != nil {
		config, err := k.tlsConfig()
		if err != nil {
			return nil, permanent{operator.At("tls").Wrap(err)}
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, permanent{err}
	}
	return client, nil
}

func (k *cluster) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: k.tls.ServerName, MinVersion: tls.VersionTLS12}
	if k.tls.CAFile != "" {
		authorities, err := k.readFile(k.tls.CAFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no certificate; give ca_file a PEM file", k.tls.CAFile)
		}
	}
	if k.tls.CertFile != "" {
		certificate, certErr := k.readFile(k.tls.CertFile)
		key, keyErr := k.readFile(k.tls.KeyFile)
		if err := errors.Join(certErr, keyErr); err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("%s and %s are not a certificate and its key (%w); give PEM files with no passphrase", k.tls.CertFile, k.tls.KeyFile, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (k *cluster) readFile(name string) ([]byte, error) {
	path := k.planner.Path(name)
	if err := k.planner.Allowed(path); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; every node needs the file at that path", err)
	}
	return text, nil
}
