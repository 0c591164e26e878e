package connector

import (
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var fileMetadata = map[string]attribute{
	"file.path": {"$full_path", "STRING NOT NULL"}, "file.name": {"$file", "STRING NOT NULL"},
	"file.size": {"$file_size", "BIGINT NOT NULL"}, "file.modification-time": {"$file_modified", "TIMESTAMP_LTZ(3) NOT NULL"},
}

func readFiles(s *scalar.Session, o *options, wanted []int) Reading {
	d, path := newDecoding(s, o, "file-source"), filePath(o)
	d.Operator.Add("paths", document.NewList(path.At, path.Text))
	if key := "source.monitor-interval"; o.has(key) {
		d.Operator.Add("monitor", o.setting(key, eventtime.FormatDuration(o.duration(key))))
	}
	if key := "source.path.regex-pattern"; o.has(key) {
		d.Operator.Add("match", o.setting(key, o.text(key)))
	}
	inFolders := map[string]string{}
	for _, key := range o.table.PartitionKeys {
		inFolders[key] = ""
	}
	if len(inFolders) > 0 {
		d.Operator.Add("partitioned_by", document.NewList(o.table.At, o.table.PartitionKeys...))
	}
	if key := "partition.default-name"; o.has(key) {
		d.Operator.Add("default_partition", o.setting(key, o.text(key)))
	}
	if !slices.ContainsFunc(o.table.Columns, func(c Column) bool { return c.Metadata == "" && !slices.Contains(o.table.PartitionKeys, c.Name) }) {
		syntax.Fail(o.table.At, "%s has no column that is in its files, so their rows cannot be told; add one", o.table.Name)
	}
	d.addFormat(o.format("format"))
	d.addColumns(wanted, fileMetadata, inFolders)
	return d.Reading
}
