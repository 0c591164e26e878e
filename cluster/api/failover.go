package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	// retryHeader marks a request that may have been acted on before.
	retryHeader = "Tidemark-Retry"
	// ownViewHeader marks an answer that is not the leader's, on which another coordinator may improve.
	ownViewHeader = "Tidemark-Own-View"
	retryPause    = 100 * time.Millisecond
	// retryFor outlasts an election.
	retryFor = 5 * time.Second
	// followFor outlasts a coordinator's restart.
	followFor = time.Minute
)

// failover is an HTTP client that tries each coordinator in turn.
type failover struct {
	transport *http.Transport
	gate      secret.Gate
	addresses []string
	// preferred is the position of the address that last answered.
	preferred atomic.Int32
}

// Do gives up at once if nothing listens at any address.
func (f *failover) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err = cmp.Or(err, request.Body.Close()); err != nil {
		return nil, err
	}
	// refusal is what a coordinator last said, which tells more than a broken connection.
	var refusal error
	var deadline time.Time
	for began := time.Now(); ; time.Sleep(retryPause) {
		var ownView *http.Response
		first := int(f.preferred.Load())
		for turn := range f.addresses {
			position := (first + turn) % len(f.addresses)
			var response *http.Response
			tried := time.Now()
			if response, err = f.try(request, body, f.addresses[position], !deadline.IsZero()); err == nil {
				if response.Header.Get(ownViewHeader) != "" {
					ownView = response
					continue
				}
				f.preferred.Store(int32(position))
				return response, nil
			}
			if request.Context().Err() != nil {
				return nil, err
			}
			if connect.IsWireError(err) {
				// Waiting for an election mends no other kind.
				if refusal = err; connect.CodeOf(err) != connect.CodeUnavailable {
					continue
				}
			} else if mismatch := f.mismatch(request.Context(), f.addresses[position], err, tried); mismatch != nil {
				refusal = mismatch
				continue
			}
			if dialing, ok := errors.AsType[*net.OpError](err); deadline.IsZero() && (!ok || dialing.Op != "dial") {
				// A request that was under way for long has still to wait for a whole election.
				deadline = time.Now().Add(retryFor - min(time.Since(began), leaderWait))
			}
		}
		if ownView != nil {
			return ownView, nil
		}
		if time.Now().After(deadline) {
			return nil, cmp.Or(refusal, err)
		}
	}
}

// mismatchError is that of a coordinator whose secret or user is not the client's. Trying again cannot help.
type mismatchError struct {
	address  string
	mismatch secret.Mismatch
}

func (e mismatchError) Error() string {
	return "the coordinator at " + e.address + " " + e.mismatch.Error()
}

// mismatch looks only into a quick rebuff, so that a stalled coordinator is not waited for twice.
func (f *failover) mismatch(ctx context.Context, address string, err error, tried time.Time) error {
	if mismatch, ok := errors.AsType[secret.Mismatch](err); ok {
		return mismatchError{address, mismatch}
	}
	if dialing, ok := errors.AsType[*net.OpError](err); ok && dialing.Op == "dial" || time.Since(tried) >= dialTimeout {
		return nil
	}
	if mismatch := f.gate.Compare(ctx, address); mismatch != "" {
		return mismatchError{address, mismatch}
	}
	return nil
}

func (f *failover) try(original *http.Request, body []byte, address string, again bool) (*http.Response, error) {
	request := original.Clone(original.Context())
	request.URL.Host, request.Host = address, address
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	if again {
		request.Header.Set(retryHeader, "1")
	}
	if f.gate.Secret != nil {
		request.Header.Set("Authorization", "Bearer "+f.gate.Secret.Token())
	}
	response, err := f.transport.RoundTrip(request)
	// Connect would report a stream's refusal by its status alone.
	refused := err == nil && (response.StatusCode == http.StatusServiceUnavailable || response.StatusCode == http.StatusForbidden)
	if err != nil || !refused && response.Header.Get(ownViewHeader) == "" {
		return response, err
	}
	// Either kind may be passed over, so neither is left open.
	answer, err := io.ReadAll(response.Body)
	if err = cmp.Or(err, response.Body.Close()); err != nil || !refused {
		response.Body = io.NopCloser(bytes.NewReader(answer))
		return response, err
	}
	var said wireError
	if json.Unmarshal(answer, &said) != nil {
		return nil, errors.New(response.Status)
	}
	return nil, connect.NewWireError(cmp.Or(said.Code, connect.CodeUnavailable), errors.New(said.Message))
}

// errMissedOutput is SubmitAndFollow's error for a job that it followed to its end, but not all the way.
var errMissedOutput = errors.New("some of what the job printed was missed while no coordinator could be reached; look in the coordinators' own output, or use a file-sink")

// SubmitAndFollow submits a job and hands over its events until it has ended, through any change of leader.
func (c *Client) SubmitAndFollow(ctx context.Context, request *pb.SubmitRequest, handle func(*pb.JobEvent) error) error {
	request = identified(request).Msg
	at := &pb.WatchRequest{}
	var missed error
	var heard time.Time
	for ; ; time.Sleep(retryPause) {
		var stream *connect.ServerStreamForClient[pb.JobEvent]
		var err error
		if at.GetJob() == "" {
			stream, err = c.SubmitAndWatch(ctx, connect.NewRequest(request))
		} else {
			stream, err = c.Watch(ctx, connect.NewRequest(at))
		}
		ended := false
		for err == nil && stream.Receive() {
			event := stream.Msg()
			if at.GetJob() != "" && event.GetPrinted()-uint64(len(event.GetStdout())+len(event.GetStderr())) > at.GetPrinted() {
				missed = errMissedOutput
			}
			at = &pb.WatchRequest{Job: cmp.Or(at.GetJob(), event.GetJob().GetId()), Reign: event.GetReign(), Printed: event.GetPrinted()}
			heard, ended = time.Now(), event.GetJob().GetEnded() != nil
			if err := handle(event); err != nil {
				// The handler's error is the one that matters.
				_ = stream.Close()
				return err
			}
		}
		if err == nil {
			if err = cmp.Or(stream.Err(), stream.Close()); err == nil && ended {
				return missed
			}
			// Do has had its tries at a call that never got as far as a stream.
			if heard.IsZero() && stream.ResponseHeader().Get("Content-Type") != "" {
				heard = time.Now()
			}
		}
		refused := connect.IsWireError(err) && connect.CodeOf(err) != connect.CodeUnavailable
		if refused || ctx.Err() != nil || time.Since(heard) > followFor {
			return cmp.Or(err, errors.New("the coordinator hung up before the job ended; ask it with tidemark jobs"))
		}
	}
}
