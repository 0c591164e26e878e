package sink

import (
	"context"
	"errors"
	"strings"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/runtime/objects"
)

type fileSettings struct {
	Path           string           `setting:"path,required" doc:"The folder or s3://bucket/prefix to write to; a file in it whose name starts with a dot is unfinished."`
	Format         string           `setting:"format" oneof:"json csv parquet" doc:"Whether to write JSON lines (the default), CSV with a header, or Parquet."`
	Compression    string           `setting:"compression" oneof:"none gzip zstd snappy" doc:"How files are compressed; by default none, or snappy for Parquet."`
	EscapeFormulas bool             `setting:"escape_formulas" doc:"Whether CSV text that a spreadsheet would run as a formula gets an apostrophe before it; true by default."`
	Flink          *encode.Flink    `setting:"flink" doc:"Spells values as Flink's formats do, and leaves out CSV's header."`
	Folders        *foldersSettings `setting:"folders" doc:"Sorts rows into subfolders by their time, with a pattern such as date=%Y-%m-%d."`
}

func newFileSettings() *fileSettings { return &fileSettings{Format: "json", EscapeFormulas: true} }

func (s *fileSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	folder, err := s.folder(p)
	if err != nil {
		return nil, operator.At("path").Wrap(err)
	}
	input := p.Inputs[0]
	format, err := s.fileFormat(input.Schema)
	if err != nil {
		return nil, err
	}
	sorter, err := s.Folders.compile(input)
	if err != nil {
		return nil, err
	}
	open := func(folder string) (store, error) { return openStore(folder, s.Folders != nil, p.Allowed) }
	return &operator.Plan{
		AcceptsRevisions: true,
		Destination: &operator.Destination{
			Folder: folder,
			Claim: func(ctx context.Context, request operator.ClaimRequest) (release func(), _ error) {
				files, err := open(folder)
				if err == nil {
					release, err = claim(ctx, files, request)
				}
				return release, operator.At("path").Wrap(err)
			},
		},
		New: func(ctx operator.Context) (operator.Operator, error) {
			files, err := open(folder)
			if err != nil {
				return nil, err
			}
			sink := &fileSink{ctx: ctx, instance: ctx.Instance(), files: files, format: format, sorter: sorter, drafts: map[string]*draft{}}
			return sink, sink.restore(open)
		},
	}, nil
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
