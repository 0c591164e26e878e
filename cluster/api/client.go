package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/hostport"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

// DefaultAddress is where a coordinator serves its API unless told otherwise.
const DefaultAddress = "127.0.0.1:7480"

// parseAddress takes HOST:PORT, also as a URL or with either half left out.
func parseAddress(address string) (string, error) {
	defaultHost, defaultPort, _ := strings.Cut(DefaultAddress, ":")
	bare := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(address), "http://"), "https://"), "/")
	host, port, err := hostport.Split(bare)
	if strings.ContainsAny(bare, "/,") {
		err = fmt.Errorf("%q is not a coordinator's address", address)
	}
	if err != nil {
		return "", fmt.Errorf("%w; write it as HOST:PORT, such as %s", err, DefaultAddress)
	}
	return net.JoinHostPort(cmp.Or(host, defaultHost), cmp.Or(port, defaultPort)), nil
}

// Client talks to whichever of a cluster's coordinators answers, and tries again through a change of leader.
type Client struct {
	pbconnect.CoordinatorClient
	address string
}

// NewClient takes one address, or several with commas between them. It does not connect yet.
func NewClient(addresses string, gate secret.Gate) (*Client, error) {
	f := &failover{gate: gate, transport: newHTTPTransport(gate.Secret, func(ctx context.Context, _, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		return gate.Dial(ctx, address)
	})}
	for address := range strings.SplitSeq(addresses, ",") {
		hostPort, err := parseAddress(address)
		if err != nil {
			return nil, err
		}
		f.addresses = append(f.addresses, hostPort)
	}
	return &Client{pbconnect.NewCoordinatorClient(f, schemeOf(gate.Secret)+"://"+f.addresses[0]), strings.Join(f.addresses, ", ")}, nil
}

// Submit gives a request that has no id one, so that trying again makes no second job.
func (c *Client) Submit(ctx context.Context, request *connect.Request[pb.SubmitRequest]) (*connect.Response[pb.Job], error) {
	return c.CoordinatorClient.Submit(ctx, identified(request.Msg))
}

// SubmitAndWatch does the same. Unlike SubmitAndFollow, it ends with the leader.
func (c *Client) SubmitAndWatch(ctx context.Context, request *connect.Request[pb.SubmitRequest]) (*connect.ServerStreamForClient[pb.JobEvent], error) {
	return c.CoordinatorClient.SubmitAndWatch(ctx, identified(request.Msg))
}

func identified(request *pb.SubmitRequest) *connect.Request[pb.SubmitRequest] {
	if request.GetRequestId() == "" {
		request = proto.CloneOf(request)
		request.RequestId = rand.Text()
	}
	return connect.NewRequest(request)
}

// Explain words a call's error for people, and says whether the request was to blame.
func (c *Client) Explain(err error) (refused bool, explained error) {
	fault, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return false, err
	}
	if mismatch, ok := errors.AsType[mismatchError](err); ok {
		return false, mismatch
	}
	if connect.IsWireError(err) {
		return fault.Code() == connect.CodeInvalidArgument || fault.Code() == connect.CodeNotFound, errors.New(fault.Message())
	}
	return false, fmt.Errorf("no coordinator answers at %s (%s); start one with tidemark cluster up, or name another with --address or TIDEMARK_ADDRESS", c.address, fault.Message())
}
