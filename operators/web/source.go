package web

import (
	"cmp"
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// partition is the source's only one. Its name starts the place of a bad row.
const partition = "request"

const largestBodyLimit = 64 << 20

type sourceSettings struct {
	Address      string        `setting:"address,required" doc:"The port to listen on, or a host and a port; the host is 127.0.0.1 unless one is given."`
	Token        *string       `setting:"token" doc:"A secret that clients must send, as Authorization: Bearer TOKEN."`
	Required     *[]string     `setting:"required" doc:"The columns without which a row is a bad one; by default the timestamp column, if there is just one."`
	MaxBodyBytes int           `setting:"max_body_bytes" doc:"The size of the largest request, once decompressed; 8 MiB by default."`
	RememberKeys time.Duration `setting:"remember_keys" doc:"How long a request's Idempotency-Key marks others as repeats; 1d by default."`
	Spool        string        `setting:"spool" doc:"The folder that keeps requests until a checkpoint covers them; .tidemark/spool by default."`
	format.Settings
}

func newSourceSettings() *sourceSettings {
	return &sourceSettings{MaxBodyBytes: 8 << 20, RememberKeys: 24 * time.Hour, Spool: ".tidemark/spool"}
}

// source is a valid http-source.
type source struct {
	decoding
	address, token, spoolFolder string
	rememberKeys                time.Duration
	// patience is how long a request may wait for the job to have room.
	patience time.Duration
	allowed  func(path string) error
}

func (s *sourceSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	made := &source{spoolFolder: p.Path(s.Spool), rememberKeys: s.RememberKeys, patience: 2 * time.Second, allowed: p.Allowed}
	host, port, err := net.SplitHostPort(s.Address)
	if err != nil {
		port = s.Address
	}
	if s.Token != nil {
		made.token = *s.Token
	}
	switch number, err := strconv.ParseUint(port, 10, 16); {
	case err != nil || number == 0:
		return nil, operator.At("address").Errorf("%q is not an address; write a port, such as 8080, or a host and a port, such as 0.0.0.0:8080", s.Address)
	case s.Token != nil && (made.token == "" || strings.ContainsFunc(made.token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return nil, operator.At("token").Errorf("the token is empty, or has spaces or characters outside ASCII; give another, or remove the setting to let anyone send rows")
	case s.MaxBodyBytes < 1 || s.MaxBodyBytes > largestBodyLimit:
		return nil, operator.At("max_body_bytes").Errorf("%d is out of range; choose from 1 to %d", s.MaxBodyBytes, largestBodyLimit)
	case s.RememberKeys <= 0:
		return nil, operator.At("remember_keys").Errorf("keys would be forgotten at once; give a time such as 1h")
	case strings.TrimSpace(s.Spool) == "" || strings.Contains(s.Spool, "://"):
		return nil, operator.At("spool").Errorf("%q is not a folder; name a local or mounted one", s.Spool)
	case s.Format == format.Parquet:
		return nil, operator.At("format").Errorf("requests cannot be Parquet; use csv, json or lines")
	}
	made.address = net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)
	if made.decoding, err = s.decoding(); err != nil {
		return nil, err
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: made.schema, Partitioned: true}}, operator.ErrorsOutput},
		Single:  true,
		Source:  &operator.SourcePlan{Source: made, Replayable: true, Spooled: true, Anchored: true},
	}, nil
}

func (s *sourceSettings) decoding() (decoding, error) {
	// The made-up path makes JSON the default.
	compiled, err := s.Compile(partition + ".json")
	if err != nil {
		return decoding{}, err
	}
	d := decoding{format: compiled, schema: compiled.Schema(), onError: s.OnError, maxBodyBytes: s.MaxBodyBytes}
	if s.Required == nil {
		// A row with no time would otherwise get as far as the watermark operator, and fail the job there.
		for position, field := range d.schema {
			if field.Type == batch.Timestamp {
				d.required = append(d.required, position)
			}
		}
		if len(d.required) > 1 {
			d.required = nil
		}
		return d, nil
	}
	for i, name := range *s.Required {
		position, err := operator.Stream{Schema: d.schema}.Column(name, "required", strconv.Itoa(i))
		if err != nil {
			return d, err
		}
		d.required = append(d.required, position)
	}
	return d, nil
}

func (*source) Partitions(context.Context) ([]string, error) { return []string{partition}, nil }

// Open leaves the spool and the port to Read, which can say that it is waiting for them.
func (s *source) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	return newReader(s, request)
}
