// Package lateness words the warning that late rows draw, and chooses between
// those of an operator's instances and attempts.
package lateness

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

const beyondDelay = "some are centuries behind, which no delay covers, so check the input's times"

// Warning is for the rows that went to an operator's side output, the worst of
// which needed a watermark lower by shortfall microseconds.
func Warning(operator, output string, shortfall int64) string {
	remedy := beyondDelay
	if millis := (shortfall-1)/1000 + 1; millis <= math.MaxInt64/int64(time.Millisecond) {
		remedy = eventtime.FormatDuration(time.Duration(millis)*time.Millisecond) + " more delay on their watermark would have kept them all"
	}
	return fmt.Sprintf("late rows went to %s.%s and are not in the results; %s", operator, output, remedy)
}

// Graver chooses between two warnings on one topic. Each instance sees only its
// own late rows, so the one that asks for the most delay is true of them all.
// Of other warnings it returns the newer.
func Graver(older, newer string) string {
	if asked := delayAsked(newer); asked > 0 && delayAsked(older) > asked {
		return older
	}
	return newer
}

// Checkpoints store warnings as text, so this also fits earlier releases' wording.
var moreDelay = regexp.MustCompile(`^late rows [^;]*; (\S+) more delay `)

func delayAsked(warning string) time.Duration {
	if strings.HasSuffix(warning, beyondDelay) {
		return math.MaxInt64
	}
	if match := moreDelay.FindStringSubmatch(warning); match != nil {
		if delay, err := eventtime.ParseDuration(match[1]); err == nil {
			return delay
		}
	}
	return 0
}
