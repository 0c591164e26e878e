package sink

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// unmarkedTable lists the subfolders that are owed a success file.
const unmarkedTable = "unmarked"

var unmarkedSchema = batch.Schema{{Name: "subfolder", Type: batch.String}, {Name: "due", Type: batch.Timestamp}}

func (s *partitionSettings) checkSuccessFile() error {
	_, isPart := parseLabel(s.SuccessFile)
	switch name := s.SuccessFile; {
	case strings.ContainsAny(name, "/\x00") || name == "." || name == ".." || isPart:
		return operator.At("partition_by", "success_file").Errorf("%q cannot be the file's name; use a plain one, such as _SUCCESS", name)
	case s.SuccessDelay < 0 || s.SuccessDelay > 0 && name == "":
		return operator.At("partition_by", "success_delay").Errorf("a delay needs a success_file, and cannot be negative; correct or remove it")
	}
	return nil
}

// markingSink puts a success file in each subfolder, after the rows that it has published there.
type markingSink struct {
	*fileSink
	settings *partitionSettings
	unmarked map[string]owedMark
	ended    bool
	// last is the first checkpoint that covers all of the input, or 0.
	last uint64
}

// owedMark waits for both a checkpoint and the clock.
type owedMark struct {
	checkpoint uint64
	due        time.Time
}

func newMarkingSink(files *fileSink, settings *partitionSettings) *markingSink {
	s := &markingSink{fileSink: files, settings: settings, unmarked: map[string]owedMark{}}
	for _, rows := range s.ctx.Restored(unmarkedTable) {
		for row := 0; s.instance.Index == 0 && row < rows.Len; row++ {
			s.unmarked[string(rows.Columns[0].Text(row))] = owedMark{due: time.UnixMicro(rows.Columns[1].Ints[row])}
		}
	}
	return s
}

func (s *markingSink) Advance(watermark int64) (int64, error) {
	s.ended = watermark == eventtime.End
	return watermark, nil
}

func (s *markingSink) Prepare(checkpoint uint64) error {
	for _, d := range s.begun {
		if _, owed := s.unmarked[d.subfolder]; !owed {
			s.unmarked[d.subfolder] = owedMark{checkpoint, s.ctx.Now().Add(s.settings.SuccessDelay)}
		}
	}
	if s.ended && s.last == 0 {
		s.last = checkpoint
	}
	return s.fileSink.Prepare(checkpoint)
}

func (s *markingSink) Snapshot() ([]operator.Table, error) {
	rows := batch.New(unmarkedSchema)
	for _, subfolder := range slices.Sorted(maps.Keys(s.unmarked)) {
		rows.Columns[0].AppendString(subfolder)
		rows.Columns[1].AppendInt(s.unmarked[subfolder].due.UnixMicro())
		rows.Len++
	}
	tables, err := s.fileSink.Snapshot()
	return append(tables, operator.Table{Name: unmarkedTable, Rows: rows}), err
}

func (s *markingSink) Commit(checkpoint uint64) error {
	if err := s.fileSink.Commit(checkpoint); err != nil {
		return err
	}
	now, isLast := s.ctx.Now(), s.last != 0 && checkpoint >= s.last
	for subfolder, owed := range s.unmarked {
		if !isLast && (owed.checkpoint > checkpoint || owed.due.After(now)) {
			continue
		}
		err := s.await(func(ctx context.Context) error {
			return s.files.write(ctx, path.Join(subfolder, s.settings.SuccessFile), nil, true)
		})
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		delete(s.unmarked, subfolder)
	}
	return nil
}

// removeMarks keeps the success files of results that are being replaced from vouching for the new ones.
func removeMarks(ctx context.Context, files store, successFile string) error {
	names, err := files.list(ctx)
	if err != nil {
		return err
	}
	return files.remove(ctx, slices.DeleteFunc(names, func(name string) bool { return path.Base(name) != successFile }))
}
