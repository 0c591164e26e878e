package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheEightClosesTheFirstWindowAndTheLastFourIsLate(t *testing.T) {
	forSeeds(t, func(count maker) {
		rows := at(1, 4, 5, 2, 3, 6, 4, 7, 8, 4)
		w := count(live(endless(trickle(time.Second, rows))), byTS+", delay: 3s", "tumbling: 5s")
		w.start()
		w.publishAt(7900 * time.Millisecond)
		w.expectWindows()
		w.publishAt(8300 * time.Millisecond)
		w.expectWindows("[0, 5) 5")
		w.publishAt(9300 * time.Millisecond)
		w.expectLate(4)
		w.cancel()

		w = count(files(ending(later(0, rows))), byTS+", delay: 4s", "tumbling: 5s").run()
		w.expectWindows("[0, 5) 6", "[5, 10) 4")
	})
}

func TestTheArrivalRuleKeepsARowThatBeatsTheWatermark(t *testing.T) {
	forSeeds(t, func(count maker) {
		rows := ending(later(time.Second, at(1, 12, 2)), later(2*time.Second, at(3)))
		count(live(rows), byTS, tenSeconds).run().expectLate(2, 3)
		count(live(rows), byTS, tenSeconds+", late_rule: arrival").run().expectLate(3)
		count(live(rows), perRecord, tenSeconds+", late_rule: arrival").run().expectLate(2, 3)
	})
}

func TestFilesReadInAnyOrderHaveNoLateRows(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(every(1, 1, 100)), ending(every(1, 1, 100)), ending(every(1, 1, 100))), perRecord, "tumbling: 50s")
		w.setParallelism(1)
		w.run().expectWindows("[0, 50) 147", "[50, 100) 150", "[100, 150) 3")
		w.expectLate()
	})
}

func TestARestoreReopensNoWindow(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(ending(at(1, 7, 10), later(time.Second, at(3, 20)))), byTS, "sliding: {size: 10s, slide: 5s}")
		w.start()
		w.publishAt(500 * time.Millisecond)
		w.expectWindows("[-5, 5) 1", "[0, 10) 2")
		w.crash()
		w.finish()
		w.expectWindows("[-5, 5) 1", "[0, 10) 2", "[5, 15) 2", "[10, 20) 1", "[15, 25) 1", "[20, 30) 1")
		w.expectLate(3)
	})
}

func TestPartitionsKeepTheirOwnWatermarksThroughARescale(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(100)), endless(at(10), later(time.Second, at(11, 20)))), byTS, tenSeconds)
		w.setParallelism(2)
		w.start()
		w.runTo(500 * time.Millisecond)
		w.suspend()
		w.setParallelism(1)
		w.start()
		w.publishAt(1500 * time.Millisecond)
		w.expectWindows("[10, 20) 2")
		w.expectLate()
		w.cancel()
	})
}

func TestSuspendKeepsWindowsOpenForResume(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1), later(time.Second, at(2, 15)))), byTS, tenSeconds)
		w.start()
		w.runTo(500 * time.Millisecond)
		w.suspend()
		w.expectWindows()
		w.start()
		w.publishAt(1500 * time.Millisecond)
		w.expectWindows("[0, 10) 2")
		w.cancel()
	})
}

func TestDrainFiresTheWindowsOfAnIdleJob(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 2))), idling, tenSeconds)
		w.start()
		w.runTo(2 * time.Second)
		w.drain()
		w.finish()
		w.expectWindows("[0, 10) 2")
	})
}

func TestCalendarDaysFollowTheTimeZone(t *testing.T) {
	utc := func(day, hour, minute int) int64 {
		return time.Date(2026, time.March, day, hour, minute, 0, 0, time.UTC).Unix()
	}
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(utc(28, 22, 30), utc(28, 23, 30), utc(29, 21, 59)))), byTS, "tumbling: {size: 1d, timezone: Europe/Berlin}")
		w.run().expectWindows(
			fmt.Sprintf("[%d, %d) 1", utc(27, 23, 0), utc(28, 23, 0)),
			fmt.Sprintf("[%d, %d) 2", utc(28, 23, 0), utc(28, 23, 0)+23*3600))
	})
}

func TestOneWrongClockLosesNothingAndIsNamed(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(1, 2, 90000, 3, 4))), byTS, tenSeconds).run()
		w.expectWindows("[0, 10) 4", "[90000, 90010) 1")
		w.expectLate()
		if warning := w.latest.Operator("timed0").GetWarnings()["clock"].GetMessage(); !strings.Contains(warning, "p0:3") {
			w.fatalf("the warning is %q", warning)
		}
	})
}

func TestALeapOfHoursMakesLaterRowsLateAndIsNamed(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(1, 2, 9000, 3, 4))), byTS, tenSeconds).run()
		w.expectLate(3, 4)
		if warning := w.latest.Operator("timed0").GetWarnings()["jump"].GetMessage(); !strings.Contains(warning, "p0:3") || !strings.Contains(warning, "max_jump") {
			w.fatalf("the warning is %q", warning)
		}
	})
}

func TestMaxJumpSetsALoneJumpAside(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(1, 2, 90000, 3, 4))), byTS+", max_jump: 1h", tenSeconds).run()
		w.expectWindows("[0, 10) 4")
		w.expectErrorsAt("p0:3")
	})
}

func TestMaxJumpLosesNothingAtARealGap(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(1, 2, 90000, 90001, 90002, 200000))), byTS+", max_jump: 1h", tenSeconds).run()
		w.expectWindows("[0, 10) 2", "[90000, 90010) 3", "[200000, 200010) 1")
		w.expectErrorsAt()
	})
}

func TestAHeldRowCountsOnceItsPartitionIsIdle(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 2, 90000))), idling+", max_jump: 1h", tenSeconds)
		w.start()
		w.publishAt(900 * time.Millisecond)
		w.expectWindows()
		w.publishAt(1200 * time.Millisecond)
		w.expectWindows("[0, 10) 2")
		w.cancel()
	})
}

func TestMaxFutureSetsAsideRowsAheadOfTheWallClock(t *testing.T) {
	forSeeds(t, func(count maker) {
		now := dawn.Unix()
		w := count(files(ending(at(now, now+7200, now+7201, now+1, now+3000))), byTS+", max_future: 1h", "tumbling: 1h").run()
		w.expectWindows(fmt.Sprintf("[%d, %d) 3", now, now+3600))
		w.expectErrorsAt("p0:2", "p0:3")
	})
}

func TestSessionsThatTouchMergeWheneverTheWatermarkComes(t *testing.T) {
	forSeeds(t, func(count maker) {
		otherKey := []row{{k: "b", ts: 10 * second}}
		for _, arrives := range []time.Duration{0, time.Second} {
			w := count(live(ending(at(0), otherKey, later(arrives, at(10)))), byTS, "session: 10s").run()
			w.expectWindows("[0, 20) 2", "[10, 20) 1")
		}
	})
}

func TestALateRowBridgesNoSessions(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(at(100, 111, 105))), byTS, "session: 10s").run()
		w.expectWindows("[100, 110) 1", "[111, 121) 1")
		w.expectLate(105)
	})
}

func TestWindowsBefore1970RoundDown(t *testing.T) {
	forSeeds(t, func(count maker) {
		count(files(ending(at(-15))), byTS, tenSeconds).run().expectWindows("[-20, -10) 1")
	})
}

func TestAPunctuatedWatermarkNeverGoesBack(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(5, 3))), byTS+", strategy: punctuated, when: v == 0", tenSeconds)
		w.start()
		w.runTo(100 * time.Millisecond)
		for _, h := range w.hostsOf("counts") {
			if progress := h.task.Status().Progress; progress.Watermark != 5*second {
				w.fatalf("the window has got to %v", progress)
			}
		}
		w.cancel()
	})
}

func TestARowWithNoTimeIsABadRow(t *testing.T) {
	forSeeds(t, func(count maker) {
		rows := slices.Concat(at(11), []row{{k: "a", ts: null}}, at(12))
		w := count(files(ending(rows)), byTS+", on_error: skip", tenSeconds).run()
		w.expectWindows("[10, 20) 2")
		w.expectErrorsAt("p0:2")

		w = count(files(ending(rows)), byTS, tenSeconds)
		w.start()
		w.expectFailure(`operator "timed0"`, "p0:2", "is null", "on_error: skip")
	})
}
