package sink

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

// preparedTable is the saved state. It has no key, so every instance gets all of it.
const preparedTable = "prepared"

var preparedSchema = batch.Schema{{Name: "folder", Type: batch.String}, {Name: "name", Type: batch.String}}

// fileSink writes the rows between two checkpoints to hidden files, and
// publishes them once a completed checkpoint covers them.
type fileSink struct {
	ctx      operator.Context
	instance operator.Instance
	files    store
	format   fileFormat
	sorter   sorter
	// kept, unless nil, lists the columns that go in the files.
	kept []int

	// begun lists the drafts since the last checkpoint, and drafts gives, by
	// subfolder, those that still take rows.
	begun  []*draft
	drafts map[string]*draft
	// buffered is the size of all their buffers.
	buffered int
	prepared []preparedPart
}

type preparedPart struct {
	name       string
	checkpoint uint64
}

// await runs work on the store beside the actor, for as long as an outage lasts.
func (s *fileSink) await(work func(context.Context) error) error {
	return outage.Await(s.ctx, "waiting for S3: ", work)
}

func (s *fileSink) rename(files store, from, to string) (found bool, _ error) {
	err := s.await(func(ctx context.Context) (err error) {
		found, err = files.rename(ctx, from, to)
		return err
	})
	return found, err
}

// confirm comes before files are published.
func (s *fileSink) confirm() error {
	return s.await(func(ctx context.Context) error { return s.files.confirm(ctx, s.instance.Job) })
}

func (s *fileSink) restore(open func(folder string) (store, error)) error {
	if s.instance.Index != 0 {
		return nil
	}
	if err := s.confirm(); err != nil {
		return err
	}
	// All of this ends before the instance passes a barrier, so no later
	// checkpoint has to remember these files.
	for _, rows := range s.ctx.Restored(preparedTable) {
		for row := range rows.Len {
			saved, err := open(string(rows.Columns[0].Text(row)))
			if err == nil {
				err = s.publishRestored(saved, string(rows.Columns[1].Text(row)))
			}
			if err != nil {
				return err
			}
		}
	}
	return s.await(func(ctx context.Context) error {
		names, err := s.files.list(ctx)
		if err != nil {
			return err
		}
		return s.files.remove(ctx, slices.DeleteFunc(names, func(name string) bool { return !isAbandoned(name, s.instance) }))
	})
}

// publishRestored also looks in today's folder, to which the old one may have been moved.
func (s *fileSink) publishRestored(saved store, name string) error {
	inPlace, err := s.rename(saved, hiddenName(name), name)
	moved := false
	if err == nil && saved.location("") != s.files.location("") {
		moved, err = s.rename(s.files, hiddenName(name), name)
	}
	if err == nil && !inPlace && !moved {
		s.ctx.Warn("missing "+name, fmt.Sprintf(
			"%s was written before the restart and is no longer there; unless it was moved away after it was published, its rows are lost", saved.location(name)))
	}
	return err
}

func (s *fileSink) Prepare(checkpoint uint64) error {
	var moves []move
	for _, d := range s.begun {
		name := s.nameOf(d, checkpoint)
		if err := s.finish(d, hiddenName(name)); err != nil {
			return err
		}
		if d.stored != hiddenName(name) {
			moves = append(moves, move{d.stored, hiddenName(name)})
		}
		s.prepared = append(s.prepared, preparedPart{name, checkpoint})
	}
	if missing, err := s.renameAll(moves); err != nil {
		return err
	} else if missing != "" {
		return disk.WriteError(s.files.location(missing), fs.ErrNotExist)
	}
	s.begun = nil
	clear(s.drafts)
	return nil
}

func (s *fileSink) Snapshot() ([]operator.Table, error) {
	prepared := batch.New(preparedSchema)
	for _, p := range s.prepared {
		prepared.Columns[0].AppendString(s.files.location(""))
		prepared.Columns[1].AppendString(p.name)
	}
	prepared.Len = len(s.prepared)
	return []operator.Table{{Name: preparedTable, Rows: prepared}}, nil
}

func (s *fileSink) Commit(checkpoint uint64) error {
	for len(s.prepared) > 0 && s.prepared[0].checkpoint <= checkpoint {
		if err := s.confirm(); err != nil {
			return err
		}
		moves := s.nextToPublish()
		if missing, err := s.renameAll(moves); err != nil {
			return err
		} else if missing != "" {
			return fmt.Errorf("%s was removed before it could be published, so its rows are lost; leave files that start with a dot alone, and run the job again from the start", s.files.location(missing))
		}
		s.prepared = s.prepared[len(moves):]
	}
	return nil
}

// Close leaves prepared files be: a checkpoint may cover them without this instance
// knowing. It leaves drafts in S3 to the next attempt, since S3 may be why it stops.
func (s *fileSink) Close() error {
	var names []string
	for _, d := range s.begun {
		if d.stored != "" && s.files.appends() {
			names = append(names, d.stored)
		}
	}
	s.begun = nil
	return s.files.remove(context.Background(), names)
}
