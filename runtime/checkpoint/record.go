package checkpoint

import (
	"context"
	"errors"
	"io/fs"

	"github.com/tidemark/tidemark/proto/pb"
)

const recordName = "job"

// WriteRecord replaces the record in a job's folder.
func WriteRecord(ctx context.Context, store Store, record *pb.JobRecord) error {
	return putMessage(ctx, store, recordName, recordKind, record)
}

// ReadRecord returns the record in a job's folder, or nil if no job has used it.
func ReadRecord(ctx context.Context, store Store) (*pb.JobRecord, error) {
	record := &pb.JobRecord{}
	err := getMessage(ctx, store, recordName, recordKind, record)
	if !errors.Is(err, fs.ErrNotExist) {
		return record, err
	}
	// Only the record knows which checkpoint's output was published, so never guess.
	numbers, listErr := Numbers(ctx, store)
	if len(numbers) > 0 {
		return nil, mustExist(store, recordName, err)
	}
	return nil, listErr
}
