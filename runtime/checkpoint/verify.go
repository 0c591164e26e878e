package checkpoint

import (
	"cmp"
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tidemark/tidemark/proto/pb"
)

// checksAtOnce hides the delay of each request to S3.
const checksAtOnce = 8

// Verify checks that every state file is there and has its size. It also checks the contents of as many
// as fit in a number of bytes. Instances check the others as they fetch them.
func (s Snapshot) Verify(ctx context.Context, mostRead uint64) error {
	files := s.distinctFiles()
	slices.SortStableFunc(files, func(a, b *pb.StateFile) int { return cmp.Compare(a.GetSize(), b.GetSize()) })
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(checksAtOnce)
	for _, file := range files {
		whole := file.GetSize() <= mostRead
		if whole {
			mostRead -= file.GetSize()
		}
		checks.Go(func() error {
			if whole {
				return Copy(ctx, io.Discard, s.FolderOf(file), file)
			}
			opened, err := OpenListed(ctx, s.FolderOf(file), file)
			if err != nil {
				return err
			}
			return opened.Close()
		})
	}
	return checks.Wait()
}
