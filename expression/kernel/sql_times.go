package kernel

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlTimeFunctions() []*Entry {
	instant3 := sqltype.Sized(sqltype.TimestampLTZ, 3)
	now := func(name string) *Entry {
		return sqlFunction(name, name+"()", "The present instant.", sqlTakes(instant3, 0), takes().gives(batch.Timestamp, func(c *call) {
			out, now := c.makeInts(), time.Now().UnixMilli()*1000
			for row := range out {
				out[row] = now
			}
		})).volatile()
	}
	return []*Entry{
		now("PROCTIME"), now("NOW"), now("CURRENT_TIMESTAMP"), now("CURRENT_ROW_TIMESTAMP"),
		sqlFunction("TO_TIMESTAMP_LTZ", "TO_TIMESTAMP_LTZ(n, precision)", "The instant `n` seconds or milliseconds after 1970, for a precision of 0 or 3.",
			func(call SQLCall) (Typing, error) {
				typing, err := sqlTakes(instant3, 2, sqltype.Of(sqltype.BigInt), sqltype.Of(sqltype.Int))(call)
				typing.Result = instant3
				return typing, err
			},
			twoInts.gives(batch.Timestamp, checked(withinYears(func(n, precision int64) (int64, bool) {
				if precision == 0 {
					return multiply(n, 1e6)
				}
				t, fits := multiply(n, 1e3)
				return t, fits && precision == 3
			}), errTimeRange))),
	}
}
