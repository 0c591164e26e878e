package sink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/operators/encode"
	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/operator"
)

// bufferSize is how many bytes gather before they are written.
const bufferSize = 256 << 10

// preparedTable is the saved state. It has no key, so every instance gets all of it.
const preparedTable = "prepared"

var preparedSchema = batch.Schema{{Name: "folder", Type: batch.String}, {Name: "name", Type: batch.String}}

type fileSettings struct {
	Path string `setting:"path,required" doc:"The folder to write to; a file in it whose name starts with a dot is unfinished."`
	encode.Settings
}

func (s *fileSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if strings.TrimSpace(s.Path) == "" {
		return nil, operator.At("path").Errorf("the path is empty; name a folder, such as out")
	}
	if strings.Contains(s.Path, "://") {
		return nil, operator.At("path").Errorf("%s is a URL, and a file sink writes to a folder; name a local or mounted one", s.Path)
	}
	folder, format := p.Path(s.Path), s.Encoder(p.Inputs[0].Schema)
	return &operator.Plan{
		AcceptsRevisions: true,
		Destination: &operator.Destination{
			Folder: folder,
			Claim: func(_ context.Context, request operator.ClaimRequest) (func(), error) {
				release, err := claim(folder, request)
				return release, operator.At("path").Wrap(err)
			},
		},
		New: func(ctx operator.Context) (operator.Operator, error) {
			sink := &fileSink{ctx: ctx, instance: ctx.Instance(), folder: folder, format: format}
			return sink, sink.restore()
		},
	}, nil
}

// fileSink writes the rows between two checkpoints to one hidden file, and
// publishes it once a completed checkpoint covers it.
type fileSink struct {
	ctx      operator.Context
	instance operator.Instance
	folder   string
	format   encode.Encoder

	buffer []byte
	// file is nil until the current part's first write.
	file     *os.File
	prepared []preparedPart
}

type preparedPart struct {
	part
	checkpoint uint64
}

func (s *fileSink) restore() error {
	if s.instance.Index != 0 {
		return nil
	}
	// All of this ends before the instance passes a barrier, so no later
	// checkpoint has to remember these files.
	for _, rows := range s.ctx.Restored(preparedTable) {
		for row := range rows.Len {
			if err := s.publishRestored(part{string(rows.Columns[0].Text(row)), string(rows.Columns[1].Text(row))}); err != nil {
				return err
			}
		}
	}
	return s.ctx.Await(func(context.Context) error {
		return removeFiles(s.folder, func(name string) bool { return isAbandoned(name, s.instance) })
	})
}

// publishRestored also looks in today's folder, to which the old one may have been moved.
func (s *fileSink) publishRestored(saved part) error {
	var inPlace, moved bool
	err := s.ctx.Await(func(context.Context) (err error) {
		if inPlace, err = saved.publish(); err == nil && saved.folder != s.folder {
			moved, err = part{s.folder, saved.name}.publish()
		}
		return err
	})
	if err == nil && !inPlace && !moved {
		s.ctx.Warn("missing "+saved.name, fmt.Sprintf(
			"%s was written before the restart and is no longer there; unless it was moved away after it was published, its rows are lost", saved.finalPath()))
	}
	return err
}

func (s *fileSink) partFor(checkpoint uint64) part {
	return part{s.folder, partName(s.instance, checkpoint, s.format.Extension)}
}

// draftPath is where rows go until their checkpoint is known.
func (s *fileSink) draftPath() string { return s.partFor(0).hiddenPath() }

func (s *fileSink) isEmpty() bool { return s.file == nil && len(s.buffer) == 0 }

func (s *fileSink) Process(_ int, rows *batch.Batch) error {
	if s.isEmpty() && rows.Len > 0 {
		s.buffer = append(s.buffer, s.format.Header...)
	}
	if s.buffer = s.format.AppendLines(s.buffer, rows); len(s.buffer) < bufferSize {
		return nil
	}
	return s.ctx.Await(func(context.Context) error { return disk.WriteError(s.draftPath(), s.flush()) })
}

func (s *fileSink) flush() (err error) {
	if s.file == nil {
		// The folder was claimed on the coordinator, which may be another machine.
		if err := disk.MakeFolder(s.folder); err != nil {
			return err
		}
		if s.file, err = os.OpenFile(s.draftPath(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

func (s *fileSink) Prepare(checkpoint uint64) error {
	if s.isEmpty() {
		return nil
	}
	finished := s.partFor(checkpoint)
	if err := s.ctx.Await(func(context.Context) error { return disk.WriteError(s.draftPath(), s.finish(finished)) }); err != nil {
		return err
	}
	s.prepared = append(s.prepared, preparedPart{finished, checkpoint})
	s.file = nil
	return nil
}

func (s *fileSink) finish(as part) error {
	if err := s.flush(); err != nil {
		return err
	}
	if err := s.file.Sync(); err != nil {
		return err
	}
	if err := s.file.Close(); err != nil {
		return err
	}
	// This fails if the draft was deleted, which writes to it do not.
	if err := os.Rename(s.draftPath(), as.hiddenPath()); err != nil {
		return err
	}
	return disk.SyncFolder(s.folder)
}

func (s *fileSink) Snapshot() ([]operator.Table, error) {
	prepared := batch.New(preparedSchema)
	for _, p := range s.prepared {
		prepared.Columns[0].AppendString(p.folder)
		prepared.Columns[1].AppendString(p.name)
	}
	prepared.Len = len(s.prepared)
	return []operator.Table{{Name: preparedTable, Rows: prepared}}, nil
}

func (s *fileSink) Commit(checkpoint uint64) error {
	for len(s.prepared) > 0 && s.prepared[0].checkpoint <= checkpoint {
		due := s.prepared[0]
		err := s.ctx.Await(func(context.Context) error {
			found, err := due.publish()
			if err == nil && !found {
				return fmt.Errorf("%s was removed before it could be published, so its rows are lost; leave files that start with a dot alone, and run the job again from the start", due.hiddenPath())
			}
			return err
		})
		if err != nil {
			return err
		}
		s.prepared = s.prepared[1:]
	}
	return nil
}

// Close leaves prepared files be: a checkpoint may cover them without this instance knowing.
func (s *fileSink) Close() error {
	if s.file == nil {
		return nil
	}
	file := s.file
	s.file = nil
	closeErr := file.Close()
	if errors.Is(closeErr, os.ErrClosed) {
		closeErr = nil
	}
	return errors.Join(closeErr, removeFile(file.Name()))
}
