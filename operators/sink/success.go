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
	"github.com/tidemark/tidemark/runtime/keys"
)

// unmarkedTable lists the subfolders that are owed a success file.
const unmarkedTable = "unmarked"

var unmarkedSchema = batch.Schema{{Name: "subfolder", Type: batch.String}, {Name: "due", Type: batch.Timestamp}, {Name: "key_group", Type: batch.Int}}

func (s *partitionSettings) checkSuccessFile() error {
	_, isPart := parseLabel(s.SuccessFile)
	switch name := s.SuccessFile; {
	case strings.ContainsAny(name, "/\x00") || name == "." || name == ".." || isPart:
		return operator.At("partition_by", "success_file").Errorf("%q cannot be the file's name; use a plain one, such as _SUCCESS", name)
	case s.SuccessDelay < 0 || s.SuccessDelay > 0 && name == "":
		return operator.At("partition_by", "success_delay").Errorf("a delay needs a success_file, and cannot be negative; correct or remove it")
	case s.SuccessAtEnd && (name == "" || s.SuccessDelay > 0):
		return operator.At("partition_by", "success_at_end").Errorf("it needs a success_file, and no success_delay; correct those, or remove it")
	}
	return nil
}

// markingSink puts a success file in each subfolder, after the rows that it has published there.
type markingSink struct {
	*fileSink
	settings *partitionSettings
	unmarked map[string]owedMark
	// groups has the key group of each subfolder that has had rows since the last checkpoint.
	groups map[string]int
	ended  bool
	// last is the first checkpoint that covers all of the input, or 0.
	last uint64
}

// owedMark waits for both a checkpoint and the clock.
type owedMark struct {
	checkpoint uint64
	due        time.Time
	// group says who writes the subfolder after a restore. Another instance could mark it before its rows are published.
	group int
}

// groupNoter is a partitioner that notes each subfolder's key group.
type groupNoter struct {
	partitioner
	groups map[string]int
}

func (n *groupNoter) run(rows *batch.Batch, from int) (subfolder []byte, to int) {
	subfolder, to = n.partitioner.run(rows, from)
	if _, noted := n.groups[string(subfolder)]; !noted {
		var key []batch.Column
		for _, position := range n.columns {
			value := batch.New(batch.Schema{{Type: rows.Columns[position].Type}}).Columns[0]
			value.AppendFrom(&rows.Columns[position], from)
			key = append(key, value)
		}
		n.groups[string(subfolder)] = keys.Group(keys.Hash(nil, key, 1)[0])
	}
	return subfolder, to
}

func newMarkingSink(files *fileSink, settings *partitionSettings, by partitioner) *markingSink {
	s := &markingSink{fileSink: files, settings: settings, unmarked: map[string]owedMark{}, groups: map[string]int{}}
	s.sorter = &groupNoter{by, s.groups}
	for _, rows := range s.ctx.Restored(unmarkedTable) {
		for row := range rows.Len {
			owed := owedMark{due: time.UnixMicro(rows.Columns[1].Ints[row]), group: int(rows.Columns[2].Ints[row])}
			if keys.Owner(owed.group, s.instance.Parallelism) == s.instance.Index {
				s.unmarked[string(rows.Columns[0].Text(row))] = owed
			}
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
			s.unmarked[d.subfolder] = owedMark{checkpoint, s.ctx.Now().Add(s.settings.SuccessDelay), s.groups[d.subfolder]}
		}
	}
	clear(s.groups)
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
		rows.Columns[2].AppendInt(int64(s.unmarked[subfolder].group))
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
		if !isLast && (s.settings.SuccessAtEnd || owed.checkpoint > checkpoint || owed.due.After(now)) {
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
