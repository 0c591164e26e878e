package tidemark

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

// JobOptions are the flags of tidemark run and submit that have these names.
type JobOptions struct {
	// Parallelism, if above zero, takes the place of the job's own.
	Parallelism int
	// Overwrite removes an earlier run's results.
	Overwrite bool
	// From is a savepoint to start from, without the state of the operators in DiscardState.
	From         string
	DiscardState []string
}

func (o JobOptions) request(job *Job) (*pb.SubmitRequest, error) {
	definition, err := job.definition()
	if err != nil {
		return nil, err
	}
	definition.Parallelism = max(o.Parallelism, 0)
	from, err := storage.Absolute(o.From)
	return &pb.SubmitRequest{Definition: definition.Encode(), Overwrite: o.Overwrite, From: from, DiscardState: o.DiscardState}, err
}

// RunOptions may be left zero.
type RunOptions struct {
	JobOptions
	Extensions []operator.Extension
	// State, if set, is a folder for checkpoints. The same call then resumes the
	// job after a crash or a cancellation, and does nothing once it has finished.
	State string
	// Memory is how many bytes of the job's state stay in memory; the rest goes to disk. By default, all
	// of the process's runs share half of the machine's memory. Go's own memory limit is left alone.
	Memory int64
	// SpillFolder is where state goes to disk. By default that is $TMPDIR or /var/tmp.
	SpillFolder string
	// Stdin serves a stdin-source, and Stdout the stdout-sinks, after the answers to a script's
	// EXPLAIN, SHOW and DESCRIBE statements. By default they are the process's. Stdout gets one write at a time.
	Stdin  io.Reader
	Stdout io.Writer
}

// Validate checks a job and finds its inputs, without running it.
func Validate(ctx context.Context, job *Job, extensions ...operator.Extension) error {
	registry, err := newRegistry(extensions)
	if err != nil {
		return err
	}
	definition, err := job.definition()
	if err != nil {
		return err
	}
	g, err := jobs.Compile(definition, registry)
	if err == nil {
		_, err = jobs.ListPartitions(ctx, g)
	}
	return err
}

// Run runs a job inside this process, and returns no error only if it finishes.
// When ctx ends, it suspends the job, or cancels it if there is no State, and
// returns ctx's error. It opens no port of its own, handles no signal and leaves no
// goroutine behind, unless that is blocked in your own code. Many may run at once.
func Run(ctx context.Context, job *Job, options RunOptions) (Status, error) {
	submission, err := options.submission(job)
	if err != nil {
		return Status{}, err
	}
	registry, err := newRegistry(options.Extensions)
	if err != nil {
		return Status{}, err
	}
	g, err := submission.Compile(ctx, storage.Open, registry)
	if err == nil && g.Answers != "" {
		_, err = io.WriteString(submission.Console.Out, g.Answers)
	}
	if err != nil {
		return Status{}, err
	}
	config := node.Config{
		Name: "embedded", Coordinator: true, Worker: true, FailureTimeout: time.Minute,
		Registry: registry, OpenStore: storage.Open, Log: slog.New(slog.DiscardHandler),
	}
	if config.Memory, err = options.ledger(); err != nil {
		return Status{}, err
	}
	if config.SpillFolder, err = spill.Parent(options.SpillFolder, options.State); err != nil {
		return Status{}, err
	}
	self, err := node.Start(config)
	if err != nil {
		return Status{}, err
	}
	defer self.Stop()
	c := self.Coordinator
	running, err := c.Submit(ctx, submission)
	if err != nil {
		return Status{}, err
	}
	if running.GetId() == "" {
		return statusOf(running), nil
	}
	id, lasting := running.GetId(), context.WithoutCancel(ctx)
	stopped := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		defer close(stopped)
		if options.State != "" {
			c.Interrupt(lasting, id)
		} else {
			// An error only says that the job has ended by itself.
			_, _ = c.Cancel(lasting, id)
		}
	})
	ended, err := c.Follow(lasting, id, func(*pb.Job) {})
	if !keep() {
		<-stopped
	}
	status := statusOf(ended)
	if state := jobstate.State(status.State); err == nil && (state == jobstate.Suspended || state == jobstate.Cancelled) {
		err = ctx.Err()
	}
	return status, cmp.Or(err, status.outcome())
}

// ledger returns nil for the process's default.
func (o RunOptions) ledger() (*memory.Ledger, error) {
	if o.Memory == 0 {
		return nil, nil
	}
	if o.Memory < memory.LeastBudget {
		return nil, fmt.Errorf("RunOptions.Memory is %d, which is less than %s; give it in bytes, such as 512 << 20", o.Memory, memory.Format(memory.LeastBudget))
	}
	return memory.NewLedger(o.Memory), nil
}

func (o RunOptions) submission(job *Job) (s coordinator.Submission, err error) {
	s.Console = operator.Console{In: o.Stdin, Out: &lockedWriter{to: o.Stdout}, Err: io.Discard}
	if o.Stdin == nil {
		s.Console.In = os.Stdin
	}
	if o.Stdout == nil {
		s.Console.Out = os.Stdout
	}
	if s.Request, err = o.request(job); err == nil && o.State != "" {
		s.JobDir, err = filepath.Abs(o.State)
	}
	return s, err
}

// lockedWriter lets several sinks share a writer such as a bytes.Buffer.
type lockedWriter struct {
	mutex sync.Mutex
	to    io.Writer
}

func (w *lockedWriter) Write(text []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.to.Write(text)
}
