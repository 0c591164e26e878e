package api

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/internal/proto/pb/pbconnect"
)

// DefaultAddress is where a coordinator serves its API unless told otherwise.
const DefaultAddress = "127.0.0.1:7480"

const dialTimeout = 5 * time.Second

// parseAddress takes HOST:PORT, also as a URL or with either half left out.
func parseAddress(address string) (string, error) {
	defaultHost, defaultPort, _ := strings.Cut(DefaultAddress, ":")
	bare := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(address), "http://"), "/")
	if !strings.Contains(bare, ":") {
		bare += ":" + defaultPort
	}
	host, port, err := net.SplitHostPort(bare)
	if err != nil || strings.Contains(bare, "/") {
		return "", fmt.Errorf("%q is not a coordinator's address; write it as HOST:PORT, such as %s", address, DefaultAddress)
	}
	return net.JoinHostPort(cmp.Or(host, defaultHost), port), nil
}

// Client talks to one coordinator.
type Client struct {
	pbconnect.CoordinatorClient
	address string
}

// NewClient does not connect yet.
func NewClient(address string) (*Client, error) {
	hostPort, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	// No proxy: a job's definition holds the values of its variables.
	direct := &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext}}
	return &Client{pbconnect.NewCoordinatorClient(direct, "http://"+hostPort), hostPort}, nil
}

// Explain words a call's error for people, and says whether the request was to blame.
func (c *Client) Explain(err error) (refused bool, explained error) {
	fault, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return false, err
	}
	if connect.IsWireError(err) {
		return fault.Code() == connect.CodeInvalidArgument || fault.Code() == connect.CodeNotFound, errors.New(fault.Message())
	}
	return false, fmt.Errorf("no coordinator answers at %s (%s); start one with tidemark cluster up, or name another with --address or TIDEMARK_ADDRESS", c.address, fault.Message())
}
