package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/local"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
)

type runFlags struct {
	jobFlags
	recovery recoveryFlags
	memory   memoryFlags
	ui       uiFlags
	nodes    int
	// nodesSecretFile never comes from TIDEMARK_SECRET_FILE, which is meant for a cluster.
	nodesSecretFile string
}

func runCommand(registry *catalog.Registry) *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use: "run JOB", Short: "Run a job to its end on this machine, with no set-up",
		Args: func(command *cobra.Command, args []string) error {
			return needs("a job file", 0)(command, f.ui.withoutAddress(args))
		},
		Long: "Run a job to its end on this machine. Results go to stdout, progress and the summary to stderr.\n" +
			"With --state, the job survives the loss of a node, and the same command resumes it after a crash or Ctrl-C.",
		RunE: func(command *cobra.Command, args []string) error {
			request, err := f.request(command, f.ui.withoutAddress(args)[0])
			if err != nil {
				return err
			}
			if typed(command, "secret-file") {
				f.nodesSecretFile = f.ui.secretFile
			}
			return f.run(registry, request)
		},
	}
	f.addTo(command)
	f.recovery.addTo(command, "")
	f.memory.addTo(command)
	f.ui.addTo(command)
	command.Flags().IntVarP(&f.nodes, "nodes", "n", 1, "run on this many node processes")
	return command
}

func (f *runFlags) check(g *graph.Graph) error {
	if err := checkRange("--nodes", f.nodes, mostLocalNodes); err != nil {
		return err
	}
	if f.recovery.state == "" && f.recovery.checkpoints != "" {
		return wrong(errors.New("--checkpoints needs --state, the folder that records which checkpoint counts; add --state DIR"))
	}
	if f.recovery.state == "" && g.Checkpoint.Path != "" {
		fmt.Fprintln(os.Stderr, "warning: the job names a checkpoint path, but keeps no checkpoints without --state DIR")
	}
	return f.memory.resolve(f.nodes, f.recovery.state)
}

func (f *runFlags) run(registry *catalog.Registry, request *pb.SubmitRequest) error {
	if err := f.recovery.resolve(); err != nil {
		return err
	}
	// The coordinator compiles it too, but only after the nodes have started.
	submission := coordinator.Submission{Request: request, JobDir: f.recovery.state}
	g, err := submission.Compile(context.Background(), storage.Open, registry)
	if err != nil {
		return err
	}
	if err := f.check(g); err != nil {
		return err
	}
	if _, err := fmt.Print(g.Answers); err != nil || len(g.Nodes) == 0 {
		return err
	}
	site, err := f.ui.open()
	if err != nil {
		return err
	}
	if site != nil {
		defer site.Close()
	}
	interrupted, impatient := interrupts()
	display := newDisplay()
	// A progress line would garble what is being typed.
	display.live = display.live && (coordinator.StdinSource(g) == nil || !isTerminal(os.Stdin))

	config := node.Config{
		Name: "main", Version: version(), Coordinator: true, Worker: f.nodes == 1,
		Checkpoints: f.recovery.checkpoints, FailureTimeout: f.recovery.failureTimeout,
		Registry: registry, OpenStore: storage.Open, Log: slog.New(slog.DiscardHandler),
		Memory: f.memory.claim(), SpillFolder: f.memory.spillFolder,
		// Jobs submitted from the dashboard show their results there, and leave stdout to this one.
		Terminal: operator.Console{Out: io.Discard, Err: io.Discard},
	}
	if f.nodes > 1 {
		config.Network = &node.Network{Bind: node.Loopback}
		if config.Network.Gate.Secret, err = secret.Read(f.nodesSecretFile); err != nil {
			return wrong(err)
		}
	}
	self, err := node.Start(config)
	if err != nil {
		return err
	}
	defer self.Stop()
	// With no workers of its own, the job would wait for ever once they had all gone.
	var deserted <-chan struct{}
	if f.nodes > 1 {
		defer spill.Sweep(f.memory.spillFolder)
		flags := append(f.memory.forChild(), "--log-level", "error", "--secret-file", f.nodesSecretFile)
		workers, err := startWorkers(1, f.nodes, self.GossipAddress(), f.recovery.failureTimeout, flags...)
		defer local.Kill(workers)
		if err != nil {
			return err
		}
		if err := awaitMembers(f.nodes+1, self.Coordinator.Nodes); err != nil {
			return err
		}
		deserted = local.AllExited(workers)
	}

	submission.Console = operator.Console{In: os.Stdin, Out: display.out(), Err: display.err()}
	job, err := self.Coordinator.Submit(interrupted, submission)
	if err != nil {
		return err
	}
	r := &running{flags: f, coordinator: self.Coordinator, display: display, id: job.GetId(), interrupted: interrupted, impatient: impatient, deserted: deserted}
	r.drains = f.recovery.state == "" && coordinator.AnswersSenders(g)
	if site != nil {
		return r.followWithDashboard(site, self, job)
	}
	return r.follow(job)
}

// running is the job of a run, with all that may stop it.
type running struct {
	flags                  *runFlags
	coordinator            *coordinator.Coordinator
	display                *display
	id                     string
	interrupted, impatient context.Context
	deserted               <-chan struct{}
	// drains is set if an interruption finishes the job.
	drains bool
}

// follow tells the story of a job that has just been submitted.
func (r *running) follow(job *pb.Job) error {
	switch {
	case jobstate.Of(job) == jobstate.Finished:
		fmt.Fprintf(os.Stderr, "%s has already finished, as %s records; to run it again, remove that folder\n", job.GetName(), r.flags.recovery.state)
		return nil
	case job.GetCheckpoint() != nil:
		fmt.Fprintf(os.Stderr, "%s resumes from %s\n", job.GetName(), job.GetCheckpoint().GetLocation())
	}
	tellEdits(os.Stderr, job)
	return r.followToEnd()
}

func (r *running) followToEnd() error {
	ended := make(chan struct{})
	defer close(ended)
	go r.stopWhenAsked(ended)
	job, err := r.coordinator.Follow(context.Background(), r.id, r.display.progress)
	if err != nil {
		return err
	}
	return r.conclude(job)
}

func (r *running) stopWhenAsked(ended <-chan struct{}) {
	select {
	case <-ended:
	case <-r.deserted:
		// An error only says that the job has ended by itself.
		_, _ = r.coordinator.Cancel(context.Background(), r.id)
	case <-r.interrupted.Done():
		r.coordinator.Interrupt(r.impatient, r.id)
	}
}

func (r *running) conclude(job *pb.Job) error {
	state := jobstate.Of(job)
	if state == jobstate.Finished && r.drains && r.interrupted.Err() != nil {
		r.display.counts(job)
		return exit{exitInterrupted, errors.New("interrupted; every answered request is in the results, since open windows were fired early; with --state DIR, they stay open and a run can be resumed")}
	}
	if !slices.Contains([]jobstate.State{jobstate.Suspended, jobstate.Cancelled}, state) {
		return r.display.summary(job)
	}
	remedy := "the results so far are incomplete, and open windows are lost; with --state DIR, a run can be resumed"
	if r.flags.recovery.state != "" {
		remedy = "run the same command to carry on"
	}
	r.display.counts(job)
	if r.interrupted.Err() != nil {
		return exit{exitInterrupted, errors.New("interrupted; " + remedy)}
	}
	select {
	case <-r.deserted:
		return fmt.Errorf("every node process, node-1 to node-%d, has died; %s", r.flags.nodes, remedy)
	default:
		return exit{exitInterrupted, fmt.Errorf("%s from the dashboard; %s", state, remedy)}
	}
}
