package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// inputsNamed bounds a report on a glob that matches thousands of files.
const inputsNamed = 3

// check looks beside the actor, since a network file system may hang.
func (w *Worker) check(request *pb.PathCheck) {
	if w.checking[request.GetId()] {
		return
	}
	w.checking[request.GetId()] = true
	go func() {
		report := &pb.PathReport{Id: request.GetId(), Node: w.ID}
		for _, fault := range append(w.unreadable(request.GetInputs()), w.unwritable(request)...) {
			report.Faults = append(report.Faults, marshallable(fault))
		}
		w.Transport.Ref(request.GetCoordinator(), transport.CoordinatorName).Send(report)
		w.service.Post(func() { delete(w.checking, request.GetId()) })
	}()
}

func (w *Worker) unreadable(inputs [][]byte) (faults []string) {
	for _, input := range inputs {
		if err := w.Registry.Allowed(string(input)); err != nil {
			faults = append(faults, "refuses a file: "+err.Error())
		} else if err := unix.Access(string(input), unix.R_OK); err != nil {
			faults = append(faults, fmt.Sprintf("cannot read %s (%v)", input, err))
		}
	}
	if len(faults) > inputsNamed+1 {
		faults = append(faults[:inputsNamed], fmt.Sprintf("cannot read %d more of the job's files", len(faults)-inputsNamed))
	}
	return faults
}

func (w *Worker) unwritable(request *pb.PathCheck) (faults []string) {
	for _, marker := range request.GetMarkers() {
		folder := filepath.Dir(string(marker))
		if err := unix.Access(folder, unix.W_OK|unix.X_OK); err != nil {
			faults = append(faults, fmt.Sprintf("cannot write in %s (%v)", folder, err))
		} else if _, err := os.Stat(string(marker)); errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, fmt.Sprintf("has a folder %s, but not the same one as the coordinator", folder))
		}
	}
	if location := request.GetStore(); location != "" {
		if fault := w.unshared(location, request.GetId()); fault != "" {
			faults = append(faults, fault)
		}
	}
	return faults
}

// unshared says why the node cannot use a job's checkpoints, if it cannot.
func (w *Worker) unshared(location, marker string) string {
	ctx, cancel := context.WithTimeout(context.Background(), w.FailureTimeout/2)
	defer cancel()
	store, err := w.OpenStore(location)
	if err == nil {
		err = checkpoint.FindMarker(ctx, store, marker)
	}
	switch isFolder := filepath.IsAbs(location); {
	case errors.Is(err, fs.ErrNotExist) && isFolder:
		return fmt.Sprintf("has a folder %s, but not the same one as the coordinator, so it does not see the checkpoints in %s", disk.NearestExisting(location), location)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Sprintf("does not see the coordinator's checkpoints in %s, as if it used another S3 server", location)
	case errors.Is(err, fs.ErrPermission) && isFolder:
		return fmt.Sprintf("may not read the checkpoints in %s, which takes the same user id as the coordinator's", location)
	case err != nil && ctx.Err() == nil:
		return fmt.Sprintf("cannot use the checkpoints in %s (%v)", location, err)
	case isFolder:
		if err := unix.Access(location, unix.W_OK|unix.X_OK); err != nil {
			return fmt.Sprintf("cannot write in %s (%v)", location, err)
		}
	}
	return ""
}
