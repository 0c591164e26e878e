package sink

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/runtime/objects"
)

type fileSettings struct {
	Path           string             `setting:"path,required" doc:"The folder or s3://bucket/prefix to write to; a file in it whose name starts with a dot is unfinished."`
	Format         string             `setting:"format" oneof:"json csv parquet raw" doc:"Whether to write JSON lines (the default), CSV with a header, Parquet, or a line for each value of a lone column."`
	Compression    string             `setting:"compression" oneof:"none gzip zstd snappy" doc:"How files are compressed; by default none, or snappy for Parquet."`
	EscapeFormulas bool               `setting:"escape_formulas" doc:"Whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it; true by default."`
	Flink          *encode.Flink      `setting:"flink" doc:"Spells values as Flink's formats do, and leaves out CSV's header."`
	Folders        *foldersSettings   `setting:"folders" doc:"Sorts rows into subfolders by their time, with a pattern such as date=%Y-%m-%d."`
	PartitionBy    *partitionSettings `setting:"partition_by" doc:"Sorts rows into subfolders by the values of some columns, as in region=north."`
}

func newFileSettings() *fileSettings { return &fileSettings{Format: "json", EscapeFormulas: true} }

func (s *fileSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	folder, err := s.folder(p)
	if err != nil {
		return nil, operator.At("path").Wrap(err)
	}
	layout, err := s.layout(p.Inputs[0])
	if err != nil {
		return nil, err
	}
	if s.marks() && s.PartitionBy.SuccessAtEnd && !p.Inputs[0].Bounded {
		return nil, operator.At("partition_by", "success_at_end").Wrap(advice.SuccessAtEnd)
	}
	open := func(folder string) (store, error) {
		return openStore(folder, s.Folders != nil || s.PartitionBy != nil, p.Allowed)
	}
	plan := &operator.Plan{
		AcceptsRevisions: true,
		Destination: &operator.Destination{
			Folder: folder,
			Claim: func(ctx context.Context, request operator.ClaimRequest) (release func(), _ error) {
				files, err := open(folder)
				if err == nil {
					release, err = s.claim(ctx, files, request)
				}
				return release, operator.At("path").Wrap(err)
			},
		},
		New: func(ctx operator.Context) (operator.Operator, error) {
			files, err := open(folder)
			if err != nil {
				return nil, err
			}
			sink := &fileSink{ctx: ctx, instance: ctx.Instance(), files: files, format: layout.format, sorter: layout.newSorter(), kept: layout.partitioner.kept, drafts: map[string]*draft{}}
			if sink.format.text = sink.format.text.For(ctx); s.marks() {
				return newMarkingSink(sink, s.PartitionBy, layout.partitioner), sink.restore(open)
			}
			return sink, sink.restore(open)
		},
	}
	if s.marks() {
		// Only a subfolder's one writer knows when all of it is published.
		plan.Routes = []operator.Route{{Key: layout.partitioner.columns}}
	}
	return plan, nil
}

func (s *fileSettings) marks() bool { return s.PartitionBy != nil && s.PartitionBy.SuccessFile != "" }

func (s *fileSettings) claim(ctx context.Context, files store, request operator.ClaimRequest) (release func(), err error) {
	release, err = claim(ctx, files, request)
	if err == nil && s.marks() && request.Overwrite && !request.DryRun && len(request.History) == 0 {
		if err = removeMarks(ctx, files, s.PartitionBy.SuccessFile); err != nil {
			release()
		}
	}
	return release, err
}

// fileLayout says which subfolder each row goes to, and how it is written there.
type fileLayout struct {
	format      fileFormat
	byTime      timeSorter
	partitioner partitioner
}

func (s *fileSettings) layout(input operator.Stream) (l fileLayout, _ error) {
	fields, err := s.Flink.Fields(input.Schema)
	switch {
	case err != nil:
	case s.PartitionBy == nil:
		l.byTime, err = s.Folders.compile(input)
	case s.Folders != nil:
		err = operator.At("partition_by").Errorf("folders and partition_by both name subfolders; keep one")
	default:
		l.partitioner, err = s.PartitionBy.compile(input, fields)
		fields = slices.DeleteFunc(fields, func(f sqltype.Field) bool { return slices.Contains(s.PartitionBy.Columns, f.Name) })
	}
	if err == nil {
		l.format, err = s.fileFormat(fields)
	}
	return l, err
}

// newSorter gives an instance a copy of its own.
func (l fileLayout) newSorter() sorter {
	if l.partitioner.columns != nil {
		return &l.partitioner
	}
	return &l.byTime
}

func (s *fileSettings) folder(p *operator.Planner) (string, error) {
	switch {
	case strings.TrimSpace(s.Path) == "":
		return "", errors.New("the path is empty; name a folder, such as out")
	case objects.IsURL(s.Path):
		_, _, err := objects.Split(s.Path)
		return strings.TrimRight(s.Path, "/"), err
	case strings.Contains(s.Path, "://"):
		return "", errors.New("a file sink cannot write to this kind of URL; name a folder, or s3://bucket/prefix")
	}
	return p.Path(s.Path), nil
}
