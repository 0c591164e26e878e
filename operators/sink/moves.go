package sink

import (
	"context"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
)

// movesAtOnce lets the files of many subfolders share their waits for the disk or for S3.
const movesAtOnce = 16

type move struct{ from, to string }

// renameAll returns the old name of a file that was not found, if there is one.
func (s *fileSink) renameAll(moves []move) (string, error) {
	for group := range slices.Chunk(moves, movesAtOnce) {
		found := make([]bool, len(group))
		err := s.await(func(ctx context.Context) error {
			var renames errgroup.Group
			for i, m := range group {
				renames.Go(func() (err error) {
					found[i], err = s.files.rename(ctx, m.from, m.to)
					return err
				})
			}
			return renames.Wait()
		})
		if err != nil {
			return "", err
		}
		if i := slices.Index(found, false); i >= 0 {
			return group[i].from, nil
		}
	}
	return "", nil
}

// nextToPublish takes prepared parts from the start. They share a checkpoint and no subfolder, so each subfolder's appear in order.
func (s *fileSink) nextToPublish() (moves []move) {
	for _, part := range s.prepared[:min(len(s.prepared), movesAtOnce)] {
		if part.checkpoint != s.prepared[0].checkpoint || slices.ContainsFunc(moves, func(m move) bool { return path.Dir(m.to) == path.Dir(part.name) }) {
			break
		}
		moves = append(moves, move{hiddenName(part.name), part.name})
	}
	return moves
}
