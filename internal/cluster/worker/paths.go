package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/cluster/transport"
	"github.com/tidemark/tidemark/internal/proto/pb"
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
	if request.GetStore() == "" {
		return faults
	}
	ctx, cancel := context.WithTimeout(context.Background(), w.FailureTimeout/2)
	defer cancel()
	store, err := w.OpenStore(request.GetStore())
	if err == nil {
		_, err = store.List(ctx)
	}
	if err != nil && ctx.Err() == nil {
		faults = append(faults, err.Error())
	}
	return faults
}
