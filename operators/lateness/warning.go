package lateness

import (
	"math"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// warning is for the rows that went to an operator's side output, the worst of
// which needed a watermark lower by shortfall microseconds.
func warning(subject advice.Subject, output string, shortfall int64) operator.Warning {
	remedy := "some are centuries behind, which no delay covers, so check the input's times"
	if millis := (shortfall-1)/1000 + 1; millis <= math.MaxInt64/int64(time.Millisecond) {
		remedy = subject.Say(advice.MoreDelay, eventtime.FormatDuration(time.Duration(millis)*time.Millisecond))
	}
	return operator.Warning{Message: subject.Say(advice.LateRows, output, remedy), Shortfall: shortfall}
}
