package kafka

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
)

// sweepPeriod is how often to look for transactions that a node began after it was given up on.
const sweepPeriod = 5 * time.Second

// idPrefix starts each transactional id. The attempt follows it, so that a node
// which was cut off can never touch a later attempt's transactions.
func (s *sink) idPrefix() string {
	return s.settings.TransactionPrefix + "." + s.instance.Job + "." + s.instance.Operator + "."
}

func (s *sink) ownID(name string) string {
	return fmt.Sprintf("%s%d.%d.%s", s.idPrefix(), s.instance.Attempt, s.instance.Index, name)
}

// ownerOf drops an id's last part. That leaves what names its instance, and done again its attempt.
func ownerOf(id string) string { return id[:max(strings.LastIndexByte(id, '.'), 0)] }

// sweep aborts what earlier attempts have left open, and fences its producers.
func (s *sink) sweep() error {
	if s.swept = time.Now(); s.instance.Index != 0 || s.instance.Attempt <= 1 {
		return nil
	}
	return s.await(func(ctx context.Context) error {
		open, err := kadm.NewClient(s.control).ListTransactions(ctx, nil, []string{ongoing})
		for id := range open {
			if err == nil && s.isOfEarlierAttempt(id) {
				err = fence(ctx, s.control, id)
			}
		}
		return err
	})
}

func (s *sink) isOfEarlierAttempt(id string) bool {
	rest, ours := strings.CutPrefix(id, s.idPrefix())
	parts := strings.Split(rest, ".")
	attempt, err := strconv.ParseUint(parts[0], 10, 64)
	return ours && len(parts) == 3 && err == nil && attempt < s.instance.Attempt
}
