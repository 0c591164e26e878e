package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/internal/jobs"
	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/internal/runtime/graph"
	"github.com/tidemark/tidemark/operator"
)

// Submission is a request to run a job.
type Submission struct {
	Request *pb.SubmitRequest
	// Home, if set, is the absolute folder of the job's record. If a job has used
	// it before, this one carries on from there.
	Home    string
	Console operator.Console

	// A job that is being resumed has a goal, and a record in case Home has none.
	goal   goal
	record *pb.JobRecord
}

// admit checks a job against the world and reserves what it writes to. It
// blocks, and so runs outside the actor.
func (c *Coordinator) admit(ctx context.Context, submission Submission) (_ *job, err error) {
	j := &job{coordinator: c, submission: submission, state: Starting, goal: submission.goal, submitted: time.Now()}
	defer func() {
		if err != nil || j.state == Finished {
			j.release()
		}
	}()
	if j.definition, err = completeDefinition(submission.Request.GetDefinition()); err != nil {
		return nil, err
	}
	if j.graph, err = c.compile(j.definition); err != nil {
		return nil, err
	}
	if source := StdinSource(j.graph); source != nil && submission.Console.In == nil {
		return nil, Refusal{source.Locate(errors.New("a job on a cluster has no stdin; use tidemark run, or a socket-source"))}
	}
	if err := j.readRecord(ctx); err != nil {
		return nil, err
	}
	if j.record.GetFinished() {
		j.state, j.ended = Finished, j.submitted
		return j, nil
	}
	if j.partitions, err = jobs.ListPartitions(ctx, j.graph); err != nil {
		return nil, Refusal{err}
	}
	if err := j.findStart(ctx); err != nil {
		return nil, err
	}
	if err := j.claim(ctx, true); err != nil {
		return nil, err
	}
	if j.home != nil && submission.Home == "" {
		if err := j.lockHome(); err != nil {
			return nil, err
		}
	}
	return j, j.claim(ctx, false)
}

func completeDefinition(given *pb.JobDefinition) (*pb.JobDefinition, error) {
	if given.GetText() == "" && given.GetFile() == "" {
		return nil, refuse(`the request holds no job; send {"definition": {"text": "the job file"}}`)
	}
	definition := proto.CloneOf(given)
	definition.File = cmp.Or(definition.File, "job.yaml")
	var err error
	if definition.Dir == "" {
		definition.Dir, err = os.Getwd()
	} else if !filepath.IsAbs(definition.Dir) {
		err = refuse("the job's dir, %q, is relative; give an absolute path", definition.Dir)
	}
	return definition, err
}

func (c *Coordinator) compile(definition *pb.JobDefinition) (*graph.Graph, error) {
	g, err := jobs.Compile(jobs.Decode(definition), c.Registry)
	if err != nil {
		return nil, Refusal{err}
	}
	return g, nil
}

// StdinSource returns the operator that reads stdin, or nil.
func StdinSource(g *graph.Graph) *graph.Node {
	for _, node := range g.Nodes {
		if node.Plan.Source != nil && node.Plan.Console {
			return node
		}
	}
	return nil
}

var unsafeInID = regexp.MustCompile(`[^a-z0-9]+`)

func newJobID(name string) string {
	slug := unsafeInID.ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(slug[:min(len(slug), 24)], "-"), "job") + "-" + strings.ToLower(rand.Text()[:6])
}

// readRecord finds the job's record or makes one, and opens its stores.
func (j *job) readRecord(ctx context.Context) (err error) {
	c, home := j.coordinator, j.submission.Home
	fresh := &pb.JobRecord{Job: newJobID(j.graph.Name), Name: j.graph.Name, From: j.submission.Request.GetFrom()}
	j.record = fresh
	if home == "" && c.State == "" {
		return nil
	}
	if j.home, err = c.OpenStore(cmp.Or(home, filepath.Join(c.State, "jobs", fresh.Job))); err != nil {
		return Refusal{err}
	}
	var earlier *pb.JobRecord
	if home != "" {
		if err := j.lockHome(); err != nil {
			return err
		}
		if earlier, err = checkpoint.ReadRecord(ctx, j.home); err != nil {
			return err
		}
	}
	if earlier = cmp.Or(earlier, j.submission.record); earlier != nil {
		if earlier.GetName() != j.graph.Name {
			return refuse("%s holds the state of the job %q, not of %q; give each job a state folder of its own", home, earlier.GetName(), j.graph.Name)
		}
		j.record = earlier
	} else if shared := cmp.Or(j.graph.Checkpoint.Path, c.Checkpoints); shared != "" {
		store, err := c.OpenStore(shared)
		if err != nil {
			return Refusal{err}
		}
		// Asking now reports a wrong bucket or key to the submitter.
		if _, err := store.Sub(fresh.Job).List(ctx); err != nil {
			return err
		}
		fresh.Location = store.Location(fresh.Job)
	}
	j.store, err = c.checkpointsOf(j.home, j.record)
	return err
}

func (c *Coordinator) checkpointsOf(home checkpoint.Store, record *pb.JobRecord) (checkpoint.Store, error) {
	if record.GetLocation() == "" {
		return home, nil
	}
	return c.OpenStore(record.GetLocation())
}

func (j *job) lockHome() error {
	folder := j.home.Location("")
	if err := disk.MakeFolder(folder); err != nil {
		return Refusal{disk.WriteError(folder, err)}
	}
	unlock, err := disk.LockFolder(folder)
	if errors.Is(err, disk.ErrLocked) {
		return refuse("another process is using the state in %s; wait for it to end, or stop it", folder)
	} else if err != nil {
		return Refusal{err}
	}
	j.releases = append(j.releases, unlock)
	return nil
}

// findStart opens the snapshot that the job starts from, if any, and checks all of it.
func (j *job) findStart(ctx context.Context) (err error) {
	switch {
	case j.record.GetCheckpoint() > 0:
		j.latest, err = checkpoint.OpenNumber(ctx, j.store, j.record.GetCheckpoint())
	case j.record.GetFrom() != "":
		if j.latest, err = j.coordinator.openSavepoint(ctx, j.record.GetFrom()); err == nil {
			// A job's folder stands for its latest checkpoint, which may change.
			j.record.From = j.latest.Store.Location("")
		}
	}
	if err != nil || j.latest.Manifest == nil {
		return err
	}
	// State is discarded only to make a job fit, so that repeating a command never discards it again.
	if j.latest.Fits(j.graph) != nil {
		if discard := j.submission.Request.GetDiscardState(); len(discard) > 0 {
			j.record.Discard = discard
		}
		if j.latest, err = j.latest.Without(j.record.GetDiscard()); err != nil {
			return Refusal{err}
		}
		if err := j.latest.Fits(j.graph); err != nil {
			return Refusal{err}
		}
	}
	j.checkpoints = j.latest.Manifest.GetCheckpoint()
	return j.latest.Verify(ctx)
}

// openSavepoint takes a savepoint, a checkpoint, or the folder of a job that has one.
func (c *Coordinator) openSavepoint(ctx context.Context, location string) (checkpoint.Snapshot, error) {
	store, err := c.OpenStore(location)
	if err != nil {
		return checkpoint.Snapshot{}, Refusal{err}
	}
	snapshot, err := checkpoint.Open(ctx, store)
	if !errors.Is(err, fs.ErrNotExist) {
		return snapshot, err
	}
	record, err := checkpoint.ReadRecord(ctx, store)
	if err != nil {
		return snapshot, err
	}
	if record.GetCheckpoint() == 0 {
		return snapshot, refuse("%s is not a savepoint, since there is no %s; give the folder that tidemark savepoint or suspend printed", location, store.Location("manifest"))
	}
	if store, err = c.checkpointsOf(store, record); err != nil {
		return snapshot, err
	}
	return checkpoint.OpenNumber(ctx, store, record.GetCheckpoint())
}

// claim reserves the job's destinations. A dry run goes first, so that a
// refusal by one sink never follows the removal of another's output.
func (j *job) claim(ctx context.Context, dryRun bool) error {
	request := operator.ClaimRequest{History: j.latest.History(), Overwrite: j.submission.Request.GetOverwrite(), DryRun: dryRun}
	if j.record.GetAttempt() > 0 {
		request.History[j.id()] = j.record.GetCheckpoint()
	}
	for _, node := range j.graph.Nodes {
		if node.Plan.Destination == nil {
			continue
		}
		release, err := node.Plan.Destination.Claim(ctx, request)
		if err != nil {
			return Refusal{node.Locate(err)}
		}
		if !dryRun {
			j.releases = append(j.releases, release)
		}
	}
	return nil
}

// Refusal is an error that the request or its job file is to blame for.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }
