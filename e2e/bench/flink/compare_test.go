//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// scripted gives the next of its costs and totals in each run.
type scripted struct {
	costs  []cost
	totals []int
}

func (*scripted) String() string { return "scripted" }

func (s *scripted) run(_ context.Context, t trial) (cost, error) {
	spent, total := s.costs[0], s.totals[0]
	s.costs, s.totals = s.costs[1:], s.totals[1:]
	if err := os.Mkdir(t.output, 0o777); err != nil {
		return spent, err
	}
	return spent, os.WriteFile(filepath.Join(t.output, "part"), fmt.Appendf(nil, `{"total":%d}`, total), 0o666)
}

func TestComparisonTakesMediansOfRunsThatAgree(t *testing.T) {
	compare := func(totals ...int) (outcome, error) {
		return trial{output: filepath.Join(t.TempDir(), "out")}.compare(t.Context(), [2]engine{
			&scripted{[]cost{{30, 5}, {10, 7}, {11, 6}}, []int{1, 1, 1}},
			&scripted{[]cost{{2, 3}, {9, 1}, {1, 1}}, totals},
		}, 3)
	}
	if got, err := compare(1, 1, 1); err != nil || got.costs != [2]cost{{11, 7}, {2, 3}} || got.results != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := compare(1, 1, 2); !strings.Contains(fmt.Sprint(err), "results differ") {
		t.Errorf("a wrong last run gave the error %v", err)
	}
}
