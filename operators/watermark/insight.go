package watermark

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func (a *assigner) Clocks() inspect.Clocks {
	clocks := inspect.Clocks{Delay: a.delay, Custom: a.generators != nil || a.follows != nil}
	if a.when != nil {
		clocks.When = a.when.String()
	}
	now := a.ctx.Now()
	for _, c := range a.clocks {
		// progressOf would move a wall clock, and its rows may be on their way.
		progress, moving := eventtime.Progress{Watermark: c.watermark}, true
		if !a.followsWallClock() {
			progress, moving = a.progressOf(c, now)
		}
		clocks.Partitions = append(clocks.Partitions, inspect.Clock{
			Partition: c.partition, Watermark: progress.Watermark, Highest: c.highest, LastRow: c.lastRow,
			Idle: !c.quietSince.IsZero(), Moving: moving, Doubting: c.held != nil || c.doubt != nil,
		})
	}
	return clocks
}
