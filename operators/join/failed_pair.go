package join

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
)

// failedPair starts the error of a pair. A script has neither a job file's settings nor its names for the sides.
type failedPair struct{ jobFile, sql string }

func (f failedPair) Error() string               { return f.jobFile }
func (f failedPair) InSQL(advice.Subject) string { return f.sql }

// failedPair shows one of the gathered pairs, on which a setting failed.
func (s *scope) failedPair(setting string, reads []int, pairs *batch.Batch, pair int) advice.Worded {
	show := func(names batch.Schema, reads []int) string {
		return fmt.Sprintf("%.200s", batch.NewJSONWriter(names).AppendRow(nil, &batch.Batch{Columns: pairs.Pick(reads)}, pair))
	}
	var rows []string
	for side, in := range s.inputs {
		var names batch.Schema
		var own []int
		for _, read := range reads {
			if from := s.sources[read]; from.part == side {
				names, own = append(names, in.schema[from.column]), append(own, read)
			}
		}
		if own != nil {
			rows = append(rows, "a row with "+show(names, own))
		}
	}
	return failedPair{
		jobFile: "in the pair " + show(s.names.Pick(reads), reads) + ": " + setting,
		sql:     "in joining " + cmp.Or(strings.Join(rows, " to "), "two rows"),
	}
}
