package kernel

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// sqlLayoutFunctions are not Flink's. They give scripts the times that only tidemark's sources read, as init --sql needs.
func sqlLayoutFunctions() []*Entry {
	text := sqltype.String
	return []*Entry{
		sqlFunction("READ_TIMESTAMP", "READ_TIMESTAMP(s); READ_TIMESTAMP(s, layout); READ_TIMESTAMP(s, layout, zone)",
			"Not in Flink. The `TIMESTAMP(3)`, in UTC, in any text that a source's `timestamp` column reads, or in text of a job file's layout such as `%d/%m/%Y`. Null if the text does not fit.",
			func(call SQLCall) (Typing, error) {
				typing, err := orNull(wallMillis, 1, text, text, text)(call)
				typing.Computed = new(sqltype.Sized(sqltype.Timestamp, 6))
				return typing, err
			}, nullOnFailure(timeReadings())...),
		sqlFunction("WRITE_TIMESTAMP", "WRITE_TIMESTAMP(timestamp, layout); WRITE_TIMESTAMP(timestamp, layout, zone)",
			"Not in Flink. A `TIMESTAMP` in UTC as text of a job file's layout, as the clocks of a zone show it.",
			sqlTakes(text, 2, sqltype.Sized(sqltype.Timestamp, 6), text, text), zoned(takes(batch.Timestamp, batch.String), batch.String, formatTime)...),
	}
}

// nullOnFailure leaves null the rows that a call itself fails on.
func nullOnFailure(all signatures) signatures {
	for i, s := range all {
		all[i].bind = func(args []Argument) (kernel, error) {
			run, err := s.bind(args)
			return func(c *call) {
				run(c)
				c.failures = slices.DeleteFunc(c.failures, func(f failure) bool { return f.call == c && !errors.Is(f.reason, errOverBudget) })
			}, err
		}
	}
	return all
}
