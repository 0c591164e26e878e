package tidemark

import (
	"cmp"
	"context"
	"os"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/proto/pb"
)

const waitPeriod = 100 * time.Millisecond

// Client talks to a cluster. Its methods do what the commands of the same names
// do, and take a job's id or its name. Many goroutines may use one at once.
type Client struct{ api *api.Client }

// ClientOptions may be left zero.
type ClientOptions struct {
	// Address is a coordinator's HOST:PORT, or several with commas between them.
	// By default it is TIDEMARK_ADDRESS, or else that of tidemark cluster up.
	Address string
	// SecretFile holds the secret of a cluster that has one. By default it is TIDEMARK_SECRET_FILE.
	SecretFile string
	// Insecure lets it talk, with no secret, to a loopback port that another user holds.
	Insecure bool
}

// NewClient does not connect yet.
func NewClient(options ClientOptions) (*Client, error) {
	shared, err := secret.Read(cmp.Or(options.SecretFile, os.Getenv("TIDEMARK_SECRET_FILE")))
	if err != nil {
		return nil, err
	}
	client, err := api.NewClient(cmp.Or(options.Address, os.Getenv("TIDEMARK_ADDRESS"), api.DefaultAddress), secret.Gate{Secret: shared, Insecure: options.Insecure})
	if err != nil {
		return nil, err
	}
	return &Client{client}, nil
}

func (c *Client) explain(err error) error {
	_, explained := c.api.Explain(err)
	return explained
}

func (c *Client) status(response *connect.Response[pb.Job], err error) (Status, error) {
	if err != nil {
		return Status{}, c.explain(err)
	}
	return statusOf(response.Msg), nil
}

func named(job string) *connect.Request[pb.JobRequest] {
	return connect.NewRequest(&pb.JobRequest{Job: job})
}

// Submit starts a job. The cluster's nodes must have the extensions that it uses.
func (c *Client) Submit(ctx context.Context, job *Job, options JobOptions) (Status, error) {
	request, err := options.request(job)
	if err != nil {
		return Status{}, err
	}
	return c.status(c.api.Submit(ctx, connect.NewRequest(request)))
}

// Status says how a job is doing.
func (c *Client) Status(ctx context.Context, job string) (Status, error) {
	return c.status(c.api.GetJob(ctx, named(job)))
}

// Wait returns when a job has ended, with no error only if it finished. The job outlives ctx.
func (c *Client) Wait(ctx context.Context, job string) (Status, error) {
	for {
		status, err := c.Status(ctx, job)
		if err != nil {
			return status, cmp.Or(ctx.Err(), err)
		}
		if jobstate.State(status.State).Ended() {
			return status, status.outcome()
		}
		select {
		case <-time.After(waitPeriod):
		case <-ctx.Done():
			return status, ctx.Err()
		}
	}
}

// Cancel stops a job for good.
func (c *Client) Cancel(ctx context.Context, job string) (Status, error) {
	return c.status(c.api.Cancel(ctx, named(job)))
}

// Suspend stops a job, and keeps its open windows for Resume.
func (c *Client) Suspend(ctx context.Context, job string) (Status, error) {
	return c.status(c.api.Suspend(ctx, named(job)))
}

// Resume carries on from a job's last checkpoint.
func (c *Client) Resume(ctx context.Context, job string) (Status, error) {
	return c.status(c.api.Resume(ctx, named(job)))
}

// Drain fires a job's open windows and ends it.
func (c *Client) Drain(ctx context.Context, job string) (Status, error) {
	return c.status(c.api.Drain(ctx, named(job)))
}

// Rescale changes a job's parallelism.
func (c *Client) Rescale(ctx context.Context, job string, parallelism int) (Status, error) {
	return c.status(c.api.Rescale(ctx, connect.NewRequest(&pb.RescaleRequest{Job: job, Parallelism: uint32(min(max(parallelism, 0), 1<<30))})))
}

// Savepoint copies a job's state to a folder or an s3:// URL, or beside its
// checkpoints if that is empty. It returns the value for JobOptions.From.
func (c *Client) Savepoint(ctx context.Context, job, location string) (string, error) {
	location, err := storage.Absolute(location)
	if err != nil {
		return "", err
	}
	response, err := c.api.Savepoint(ctx, connect.NewRequest(&pb.SavepointRequest{Job: job, Location: location}))
	if err != nil {
		return "", c.explain(err)
	}
	return response.Msg.GetLocation(), nil
}
