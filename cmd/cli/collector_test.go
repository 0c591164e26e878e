package cli

import (
	"testing"

	"github.com/tidemark/tidemark/internal/memory"
)

func TestTheSoftLimitHoldsTheBudgetButLeavesTheCollectorRoom(t *testing.T) {
	const budget = 512e6
	if limit := (heap{live: budget, scannable: budget / 2, beside: 20e6}).softLimit(budget); limit >= budget+memory.Overhead {
		t.Errorf("within the budget, the limit is %d", limit)
	}
	for _, live := range []int64{budget + memory.Overhead, 10 * budget} {
		if limit := (heap{live: live}).softLimit(budget); limit < live+live/10 {
			t.Errorf("with %d bytes live, the limit is %d", live, limit)
		}
	}
}
