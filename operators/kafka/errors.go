package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/inspect"
)

const (
	// requestTimeout is how long Kafka may leave a request unanswered before users hear of it.
	requestTimeout = 10 * time.Second
	retryPause     = 250 * time.Millisecond
	// waitingTopic is that of the warning that shows during an outage.
	waitingTopic = "kafka"
)

// permanent marks an error that is already explained, and that waiting will not mend.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

func permanentf(format string, args ...any) error { return permanent{fmt.Errorf(format, args...)} }

// signIns watches for a broker that hangs up on a wrong password, and gives no error.
type signIns struct{ hangUps atomic.Int32 }

func (s *signIns) OnBrokerE2E(_ kgo.BrokerMetadata, key int16, exchange kgo.BrokerE2E) {
	switch kmsg.Key(key) {
	case kmsg.ApiVersions, kmsg.SASLHandshake:
	case kmsg.SASLAuthenticate:
		if errors.Is(exchange.ReadErr, io.EOF) {
			s.hangUps.Add(1)
		}
	default:
		s.hangUps.Store(0)
	}
}

// refused allows for a few hang-ups, which brokers that are stopping could cause.
func (s *signIns) refused() bool { return s.hangUps.Load() >= 3 }

// explain words an error for users, and marks it Transient if waiting may mend it.
func (k *cluster) explain(err error) error {
	if _, explained := errors.AsType[permanent](err); explained || err == nil {
		return err
	}
	at := "Kafka at " + strings.Join(k.brokers, ",")
	refusal, refused := errors.AsType[*kerr.Error](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plaintext := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case untrusted:
		return permanentf("%s has a certificate that is not trusted (%w); set ca_file or server_name under tls", at, err)
	case plaintext:
		return permanentf("%s does not speak TLS on that port; remove tls, or use its TLS port", at)
	case isCertificateAlert(err):
		return permanentf("%s does not accept this client (%w); check cert_file and key_file under tls", at, err)
	case isAny(err, kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.IllegalSaslState) || errors.Is(err, io.EOF) && k.signIns.refused():
		return permanentf("%s refused to sign the user in (%w); check the mechanism, username and password under sasl", at, err)
	case isAny(err, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.TransactionalIDAuthorizationFailed, kerr.ClusterAuthorizationFailed):
		return permanentf("%s denies access (%w); grant it to the user", at, err)
	case refused && !refusal.Retriable && !isAny(err, kerr.UnknownServerError, kerr.ConcurrentTransactions):
		return permanentf("%s refused a request: %w", at, err)
	case errors.Is(err, context.DeadlineExceeded):
		return operator.Transient(inspect.WaitError{Service: at})
	}
	return operator.Transient(inspect.WaitError{Service: at, Cause: err})
}

// certificateAlerts are those of TLS by which a server says that the client's certificate is
// bad, unsupported, revoked, expired, unknown, from an unknown authority, or required.
var certificateAlerts = []uint64{42, 43, 44, 45, 46, 48, 116}

// isCertificateAlert needs reflection, since crypto/tls gives a peer's alert as a number of a type that it does not export.
func isCertificateAlert(err error) bool {
	network, found := errors.AsType[*net.OpError](err)
	if !found || network.Op != "remote error" {
		return false
	}
	alert := reflect.ValueOf(network.Err)
	return alert.CanUint() && slices.Contains(certificateAlerts, alert.Uint())
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// try gives work a deadline, and explains its error.
func (k *cluster) try(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return k.explain(work(ctx))
}
