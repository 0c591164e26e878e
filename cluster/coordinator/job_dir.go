package coordinator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

var unsafeInID = regexp.MustCompile(`[^a-z0-9]+`)

func newJobID(name string) string {
	slug := unsafeInID.ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(slug[:min(len(slug), 24)], "-"), "job") + "-" + strings.ToLower(rand.Text()[:6])
}

// openJobDir finds the job's record or makes one, and opens its stores.
func (j *job) openJobDir(ctx context.Context) (err error) {
	c, earlier := j.coordinator, j.submission.earlier
	j.record = &pb.JobRecord{Job: newJobID(j.graph.Name), Name: j.graph.Name, From: j.submission.Request.GetFrom()}
	switch {
	case j.submission.JobDir != "":
		return j.openOwnJobDir(ctx)
	case earlier != nil:
		return j.openStored(earlier)
	case c.State == "":
		return nil
	}
	j.record.Clustered = true
	if j.jobDir, err = j.sharedStore(ctx); j.jobDir == nil && err == nil {
		j.localTo = c.replicaID()
		j.jobDir, err = c.OpenStore(c.folderOf(j.id()))
	}
	j.store = j.jobDir
	return err
}

func (c *Coordinator) folderOf(job string) string { return filepath.Join(c.State, "jobs", job) }

func (c *Coordinator) replicaID() string {
	if c.Replica == nil {
		return ""
	}
	return c.Replica.ID()
}

// sharedStore returns the place that the job or the coordinator names for checkpoints, or nil.
func (j *job) sharedStore(ctx context.Context) (checkpoint.Store, error) {
	shared := cmp.Or(j.graph.Checkpoint.Path, j.coordinator.Checkpoints)
	if shared == "" {
		return nil, nil
	}
	store, err := j.coordinator.OpenStore(shared)
	if err != nil {
		return nil, Refusal{err}
	}
	// Asking now reports a wrong bucket or key to the submitter.
	_, err = store.Sub(j.id()).List(ctx)
	return store.Sub(j.id()), err
}

func (j *job) openStored(stored *pb.StoredJob) (err error) {
	c, jobDir := j.coordinator, stored.GetJobDir()
	j.record, j.localTo = proto.CloneOf(stored.GetRecord()), stored.GetLocalTo()
	// A log of format 1 may not record this.
	j.record.Clustered = true
	// A state folder may have been moved.
	if j.localTo != "" && j.localTo == c.replicaID() {
		jobDir = c.folderOf(j.id())
	}
	if j.jobDir, err = c.OpenStore(jobDir); err == nil {
		j.store, err = c.checkpointsOf(j.jobDir, j.record)
	}
	return err
}

// openOwnJobDir is for a job whose record is in a folder that its submitter names.
func (j *job) openOwnJobDir(ctx context.Context) (err error) {
	c, jobDir := j.coordinator, j.submission.JobDir
	if j.jobDir, err = c.OpenStore(jobDir); err != nil {
		return Refusal{err}
	}
	lockErr := j.lockJobDir()
	earlier, err := checkpoint.ReadRecord(ctx, j.jobDir)
	if earlier.GetClustered() {
		return refuse("%s holds the checkpoints of %s, a job that belongs to a cluster; resume it there, or stop it there and start from it with --from %[1]s and another --state", jobDir, earlier.GetJob())
	}
	if err = cmp.Or(lockErr, err); err != nil {
		return err
	}
	if earlier = cmp.Or(earlier, j.submission.earlier.GetRecord()); earlier != nil {
		if earlier.GetName() != j.graph.Name {
			return refuse("%s holds the state of the job %q, not of %q; give each job a state folder of its own", jobDir, earlier.GetName(), j.graph.Name)
		}
		j.record = proto.CloneOf(earlier)
	} else if shared, err := j.sharedStore(ctx); err != nil {
		return err
	} else if shared != nil {
		j.record.Location = shared.Location("")
	}
	storage.MakePrivate(jobDir)
	storage.MakePrivate(j.record.GetLocation())
	j.store, err = c.checkpointsOf(j.jobDir, j.record)
	return err
}

func (c *Coordinator) checkpointsOf(jobDir checkpoint.Store, record *pb.JobRecord) (checkpoint.Store, error) {
	if record.GetLocation() == "" {
		return jobDir, nil
	}
	return c.OpenStore(record.GetLocation())
}

func (j *job) lockJobDir() error {
	folder := j.jobDir.Location("")
	if err := disk.MakePrivateFolder(folder); err != nil {
		return Refusal{disk.WriteError(folder, err)}
	}
	unlock, err := disk.LockFolder(folder)
	if errors.Is(err, disk.ErrLocked) {
		return refuse("another process is using the state in %s; wait for it to end, or stop it", folder)
	} else if err != nil {
		return Refusal{err}
	}
	j.locks.add(unlock)
	return nil
}
