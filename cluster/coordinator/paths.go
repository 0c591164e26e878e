package coordinator

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// pathFaults has an entry, by id, for each node that has answered.
type pathFaults map[string][]string

// pathCheck asks the nodes that may get a job whether they see its paths.
type pathCheck struct {
	request   *pb.PathCheck
	waiting   map[*node]bool
	faults    pathFaults
	ticksLeft int
	reply     func(pathFaults, error)
}

// checkNodes refuses a job that no worker can run, that writes where another
// does, or whose paths some node cannot see.
func (j *job) checkNodes(ctx context.Context) error {
	c := j.coordinator
	// Without a log, all nodes are one program's children.
	if c.Replica == nil {
		return nil
	}
	others, err := ask(ctx, c, func(reply func([]*node, error)) { reply(j.otherHosts(), j.checkRoom()) })
	if err != nil || len(others) == 0 {
		return err
	}
	found, err := c.checkPaths(ctx, others, &pb.PathCheck{Inputs: j.inputFiles()}, j.store, j.outputFolders())
	if err != nil {
		return err
	}
	var faults []string
	j.mounts.answers = map[string]pathAnswer{}
	for id, own := range found {
		faults, j.mounts.answers[id] = append(faults, own...), pathAnswer{}
	}
	if len(faults) == 0 {
		return nil
	}
	if j.store != nil && !j.isResumed() && filepath.IsAbs(j.store.Location("")) {
		_ = os.Remove(j.store.Location("")) // The check made it, and it is empty.
	}
	slices.Sort(faults)
	return refuse("every node must see a job's input, output and checkpoints at the same paths; mount them there, or choose others:\n  %s", strings.Join(faults, "\n  "))
}

// checkPaths puts markers in a store, which may be nil, and in folders, and has nodes look for them.
func (c *Coordinator) checkPaths(ctx context.Context, nodes []*node, request *pb.PathCheck, store checkpoint.Store, folders []string) (pathFaults, error) {
	request.Id, request.Coordinator = rand.Text(), c.Transport.Address()
	for _, folder := range nearestExisting(folders) {
		marker := filepath.Join(folder, checkpoint.MarkerPrefix+request.GetId())
		if err := os.WriteFile(marker, nil, 0o666); err != nil {
			return nil, Refusal{disk.WriteError(folder, err)}
		}
		// One that stays is empty and hidden.
		defer func() { _ = os.Remove(marker) }()
		request.Markers = append(request.Markers, []byte(marker))
	}
	if store != nil {
		request.Store = store.Location("")
		if filepath.IsAbs(request.Store) {
			if err := disk.MakePrivateFolder(request.Store); err != nil {
				return nil, Refusal{disk.WriteError(request.Store, err)}
			}
		}
		remove, err := checkpoint.PutMarker(ctx, store, request.GetId())
		if err != nil {
			return nil, err
		}
		defer remove()
	}
	return ask(ctx, c, func(reply func(pathFaults, error)) { c.beginCheck(request, nodes, reply) })
}

// checkRoom refuses a job whose output folders are taken, or whose operators no worker has.
func (j *job) checkRoom() error {
	c := j.coordinator
	// An inherited job may not have its folders' locks yet.
	for _, other := range c.jobs {
		if other.state.Ended() || other.graph == nil {
			continue
		}
		for _, folder := range other.outputFolders() {
			if slices.Contains(j.outputFolders(), folder) {
				return refuse("another running job, %s, is writing to %s; stop that job, or choose another path", other.id(), folder)
			}
		}
	}
	if _, obstacle := c.able(j.graph); obstacle != "" {
		return Refusal{errors.New(obstacle)}
	}
	return nil
}

// otherHosts lists the other nodes that may run the job or take it over.
func (j *job) otherHosts() []*node {
	c := j.coordinator
	return slices.DeleteFunc(slices.Collect(maps.Values(c.nodes)), func(n *node) bool {
		return n.ID == c.ID || n.unreachable || n.pong == nil || n.Meta.GetLeaving() || len(n.lacks(j.graph)) > 0
	})
}

func (j *job) outputFolders() (folders []string) {
	for _, node := range j.graph.Nodes {
		if destination := node.Plan.Destination; destination != nil && destination.Folder != "" {
			folders = append(folders, destination.Folder)
		}
	}
	return folders
}

// inputFiles lists the partitions that are files.
func (j *job) inputFiles() (files [][]byte) {
	planner := operator.Planner{Dir: j.graph.Dir}
	for _, node := range j.graph.Nodes {
		for _, name := range j.partitions[node.ID].GetNames() {
			path := planner.Path(string(name))
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, []byte(path))
			}
		}
	}
	return files
}

func nearestExisting(folders []string) []string {
	for i := range folders {
		folders[i] = disk.NearestExisting(folders[i])
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (c *Coordinator) beginCheck(request *pb.PathCheck, nodes []*node, reply func(pathFaults, error)) {
	check := &pathCheck{request: request, faults: pathFaults{}, waiting: map[*node]bool{}, ticksLeft: transport.Ticks(c.FailureTimeout), reply: reply}
	c.checks[request.GetId()] = check
	for _, n := range nodes {
		check.waiting[n] = true
		n.worker.Send(request)
	}
}

func (c *Coordinator) handlePathReport(report *pb.PathReport) {
	check, n := c.checks[report.GetId()], c.nodes[report.GetNode()]
	if check == nil || !check.waiting[n] {
		return
	}
	delete(check.waiting, n)
	check.faults[n.ID] = nil
	for _, fault := range report.GetFaults() {
		check.faults[n.ID] = append(check.faults[n.ID], fmt.Sprintf("node %s %s", n.name(), fault))
	}
	c.concludeCheck(check)
}

// watchChecks asks again, and does without the answers of nodes that are lost.
func (c *Coordinator) watchChecks() {
	for _, check := range c.checks {
		check.ticksLeft--
		for n := range check.waiting {
			switch {
			case n.unreachable || check.ticksLeft <= 0:
				delete(check.waiting, n)
				if !n.unreachable {
					c.Log.Warn("a node has not said whether it sees a job's paths", "node", n.name(), "after", eventtime.FormatDuration(c.FailureTimeout))
					c.probe(n)
				}
			default:
				n.worker.Send(check.request)
			}
		}
		c.concludeCheck(check)
	}
}

func (c *Coordinator) concludeCheck(check *pathCheck) {
	if len(check.waiting) == 0 {
		delete(c.checks, check.request.GetId())
		check.reply(check.faults, nil)
	}
}
