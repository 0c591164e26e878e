package connector

import (
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

const commitPrefix = "sink.partition-commit."

func (w *Writing) toFiles(o *options) {
	path := filePath(o)
	w.Operator.AddText("type", "file-sink").Add("path", document.NewScalar(path.At, path.Text))
	format, own := o.format("format")
	w.addFormat(w.Operator, format, own)
	nullName := o.text("partition.default-name")
	if keys := o.table.PartitionKeys; len(keys) > 0 {
		partitions := document.NewMapping(o.table.At).Add("columns", document.NewList(o.table.At, keys...)).AddText("null_name", nullName)
		w.Operator.Add("partition_by", partitions)
		addCommitPolicy(o, partitions)
	}
	// The rest of these matter only to a policy that is not in use, or could only bring a success file sooner.
	o.passOver(commitPrefix)
	o.passOver("partition.time-extractor.")
}

func addCommitPolicy(o *options, partitions *document.Node) {
	kind := o.value(commitPrefix + "policy.kind")
	policies := split(strings.ToLower(kind.Text), ",")
	for _, policy := range policies {
		if policy != "success-file" {
			syntax.Unsupported(kind.At, "the partition commit policy '"+policy+"'", "use 'success-file', or remove the option")
		}
	}
	if policies == nil {
		return
	}
	partitions.Add("success_file", o.setting(commitPrefix+"success-file.name", o.text(commitPrefix+"success-file.name")))
	if o.choice(commitPrefix+"trigger") == "partition-time" {
		partitions.Add("success_at_end", o.setting(commitPrefix+"trigger", "true"))
	} else if delay := o.duration(commitPrefix + "delay"); delay > 0 {
		partitions.AddText("success_delay", eventtime.FormatDuration(delay))
	}
}
