package bind

import (
	"path"
	"strings"

	"github.com/tidemark/tidemark/jobs/sql/connector"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// checkNotOwnOutput refuses a job that reads files which it writes. Flink can run its statements one after another.
func checkNotOwnOutput(sinks []*logical.Node) {
	written := map[string]*connector.Table{}
	for _, n := range sinks {
		if table := n.Op.(logical.Sink).Table; folderOf(table) != "" {
			written[folderOf(table)] = table
		}
	}
	for _, n := range logical.Sorted(sinks...) {
		scan, isScan := n.Op.(logical.Scan)
		if !isScan {
			continue
		}
		for folder := folderOf(scan.Table); folder != ""; folder = folder[:max(strings.LastIndexByte(folder, '/'), 0)] {
			if table := written[folder]; table != nil {
				syntax.Fail(n.At, "the script reads %s from files that it writes to %s, but all its statements run at once, as one job; "+
					"define those rows with CREATE VIEW and select from that in both places, or run two scripts one after the other", scan.Table.Name, table.Name)
			}
		}
	}
}

// folderOf is empty for a table that is not in files.
func folderOf(t *connector.Table) string {
	var isFiles bool
	var location syntax.Name
	for _, option := range t.Options {
		switch option.Key.Text {
		case "connector":
			isFiles = strings.EqualFold(option.Value.Text, "filesystem") || option.Value.Text == "file-source" || option.Value.Text == "file-sink"
		case "path", "paths":
			location = option.Value
		}
	}
	if !isFiles || location.Text == "" {
		return ""
	}
	return path.Clean(connector.Location(location).Text)
}
