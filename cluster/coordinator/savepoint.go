package coordinator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
)

// openSavepoint takes a savepoint, a checkpoint, or the folder of a job that has one.
func openSavepoint(ctx context.Context, open storage.Opener, location string) (checkpoint.Snapshot, error) {
	store, err := open(location)
	if err != nil {
		return checkpoint.Snapshot{}, Refusal{err}
	}
	snapshot, err := checkpoint.OpenManifest(ctx, store)
	if err == nil {
		return withPool(ctx, open, snapshot)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return snapshot, err
	}
	record, err := checkpoint.ReadRecord(ctx, store)
	if err != nil {
		return snapshot, err
	}
	if record.GetCheckpoint() == 0 {
		return snapshot, refuse("%s is not a savepoint, since there is no %s; give the folder that tidemark savepoint or suspend printed", location, store.Location("manifest"))
	}
	if store, err = open(cmp.Or(record.GetLocation(), location)); err != nil {
		return snapshot, Refusal{err}
	}
	return checkpoint.OpenNumber(ctx, store, record.GetCheckpoint())
}

// Preview tells what a job would make of a savepoint, and checks the files that it would keep. It takes
// no lock and writes nothing. If it refuses the job, it may still give each operator's fate.
func Preview(ctx context.Context, open storage.Opener, g *graph.Graph, from string, discard []string) (fates []*pb.OperatorFate, err error) {
	// A running job may prune the checkpoint meanwhile. Its next one has mostly the same files.
	const tries = 10
	sound := map[string]bool{}
	for range tries {
		fates, err = preview(ctx, open, g, from, discard, sound)
		if _, damaged := errors.AsType[*checkpoint.DamageError](err); !damaged {
			break
		}
	}
	return fates, err
}

func preview(ctx context.Context, open storage.Opener, g *graph.Graph, from string, discard []string, sound map[string]bool) ([]*pb.OperatorFate, error) {
	snapshot, err := openSavepoint(ctx, open, from)
	if err != nil {
		return nil, err
	}
	carried, err := carry(ctx, snapshot, g, discard)
	if err != nil {
		return encodeFates(carried.Verdicts), err
	}
	for _, file := range carried.Snapshot.Files() {
		folder := snapshot.FolderOf(file)
		if location := folder.Location(file.GetName()); !sound[location] {
			if err := checkpoint.Copy(ctx, io.Discard, folder, file); err != nil && !outdated(ctx, open, from, file) {
				return nil, err
			}
			sound[location] = true
		}
	}
	err = rehearse(ctx, g, carried, func(string) bool { return true })
	return encodeFates(carried.Verdicts), err
}

// outdated reports whether a job has gone on to a checkpoint that does not need a file.
func outdated(ctx context.Context, open storage.Opener, from string, file *pb.StateFile) bool {
	latest, err := openSavepoint(ctx, open, from)
	return err == nil && !slices.ContainsFunc(latest.Files(), func(needed *pb.StateFile) bool { return needed.GetName() == file.GetName() })
}

func encodeFates(verdicts []checkpoint.Verdict) (fates []*pb.OperatorFate) {
	for _, verdict := range verdicts {
		fates = append(fates, &pb.OperatorFate{Operator: verdict.Operator, Fate: string(verdict.Fate), Outcome: strings.ToValidUTF8(verdict.Outcome, "\uFFFD")})
	}
	return fates
}
