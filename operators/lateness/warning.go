package lateness

import (
	"fmt"
	"math"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// warning is for the rows that went to an operator's side output, the worst of
// which needed a watermark lower by shortfall microseconds.
func warning(id, output string, shortfall int64) operator.Warning {
	remedy := "some are centuries behind, which no delay covers, so check the input's times"
	if millis := (shortfall-1)/1000 + 1; millis <= math.MaxInt64/int64(time.Millisecond) {
		remedy = eventtime.FormatDuration(time.Duration(millis)*time.Millisecond) + " more delay on their watermark would have kept them all"
	}
	return operator.Warning{Message: fmt.Sprintf("late rows went to %s.%s and are not in the results; %s", id, output, remedy), Shortfall: shortfall}
}
