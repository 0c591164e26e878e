package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	connectPatience = 10 * time.Second
	connectInterval = 100 * time.Millisecond
)

type socketSettings struct {
	Address string `setting:"address,required" doc:"The host and port of the TCP server to read from, such as localhost:9999."`
	format.Settings
}

func (s *socketSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	_, port, err := net.SplitHostPort(s.Address)
	if number, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || number == 0 {
		return nil, operator.At("address").Errorf("%q is not an address; write a host and a port, such as localhost:9999", s.Address)
	}
	compiled, err := s.Compile()
	if err != nil {
		return nil, err
	}
	source := &socketSource{address: s.Address, port: port, format: compiled, patience: connectPatience}
	return &operator.Plan{Outputs: decodedOutputs(compiled.Schema()), Single: true, Source: &operator.SourcePlan{Source: source}}, nil
}

type socketSource struct {
	address, port string
	format        *format.Format
	patience      time.Duration
}

func (s *socketSource) Partitions(context.Context) ([]string, error) { return []string{s.address}, nil }

// Open leaves connecting to Read, which can say that it is waiting.
func (s *socketSource) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	return &socketReader{source: s, request: request}, nil
}

type socketReader struct {
	source  *socketSource
	request operator.OpenRequest
	// giveUp is zero before the first try to connect.
	giveUp     time.Time
	connection net.Conn
	stream     *streamReader
}

func (r *socketReader) Read(ctx context.Context) (operator.Chunk, error) {
	if r.connection != nil {
		return r.stream.Read(ctx)
	}
	source, first := r.source, r.giveUp.IsZero()
	if first {
		r.giveUp = time.Now().Add(source.patience)
	}
	dialer := net.Dialer{Timeout: source.patience / 2}
	connection, err := dialer.DialContext(ctx, "tcp", source.address)
	switch {
	case err == nil:
		r.connection, r.stream = connection, newStreamReader(source.format, transientReader{connection}, r.request)
		if !first {
			return operator.Chunk{Warnings: map[string]string{"connect": ""}}, nil
		}
		return r.stream.Read(ctx)
	case ctx.Err() != nil:
		return operator.Chunk{}, ctx.Err()
	case first:
		warning := fmt.Sprintf("waiting up to %v for a server at %s; start one, such as `nc -lk %s`", source.patience, source.address, source.port)
		return operator.Chunk{Pause: connectInterval, Warnings: map[string]string{"connect": warning}, Outage: "connect"}, nil
	case time.Now().Before(r.giveUp):
		return operator.Chunk{Pause: connectInterval}, nil
	}
	return operator.Chunk{}, fmt.Errorf("could not connect to %s in %v (%w); check the address, and start the server first, such as `nc -lk %s`",
		source.address, source.patience, err, source.port)
}

func (r *socketReader) Close() error {
	if r.connection == nil {
		return nil
	}
	return r.connection.Close()
}

// transientReader marks a broken connection as worth trying again.
type transientReader struct{ io.Reader }

func (r transientReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = operator.Transient(fmt.Errorf("the connection broke (%w); check the server and the network", err))
	}
	return n, err
}
