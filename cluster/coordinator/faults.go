package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/joined"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// Refusal is an error that the request or its job file is to blame for.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// LocatedFaults lists an error's parts, or returns nil if none of them has a place in the job file.
func LocatedFaults(err error) *pb.FaultList {
	faults := faultsOf(err)
	if !slices.ContainsFunc(faults, func(f *pb.Fault) bool { return f.GetLine() > 0 }) {
		return nil
	}
	return &pb.FaultList{Faults: faults}
}

func faultsOf(err error) (faults []*pb.Fault) {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	switch err := err.(type) { //nolint:errorlint // Any other wrapper has words of its own, which must be kept.
	case Refusal:
		return faultsOf(err.error)
	case *document.LocatedError:
		return []*pb.Fault{{Line: uint32(err.Line), Column: uint32(err.Column), Text: valid(err.Err.Error()), Excerpt: valid(strings.TrimLeft(err.Excerpt, "\n"))}}
	}
	for _, part := range joined.Parts(err) {
		faults = append(faults, faultsOf(part)...)
	}
	if faults == nil {
		return []*pb.Fault{{Text: valid(err.Error())}}
	}
	return faults
}

// explainUnknown adds to a job's faults if it needs something that other nodes have and this one has not.
func (c *Coordinator) explainUnknown(ctx context.Context, definition *pb.JobDefinition, faults error) error {
	nodes, _ := c.Nodes(ctx) // Without them there is just no hint.
	nodes = slices.DeleteFunc(nodes, func(n *pb.Node) bool { return len(n.GetExtensions()) == 0 })
	if len(nodes) == 0 {
		return faults
	}
	missing := c.Registry.Missing(func(registry *catalog.Registry) { _, _ = jobs.Compile(jobs.Decode(definition), registry) })
	for _, n := range nodes {
		for _, extension := range n.GetExtensions() {
			if slices.Contains(missing, extension) {
				return Refusal{errors.Join(faults, fmt.Errorf(
					"node %s has the %s, but the coordinator, which checks every job, has not; run the coordinators from that node's binary too", n.GetName(), extension))}
			}
		}
	}
	return faults
}
