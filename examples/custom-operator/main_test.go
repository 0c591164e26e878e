package main

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	kit "github.com/tidemark/tidemark/operatortest"
)

func TestARiseAlertsAndADipDoesNot(t *testing.T) {
	kit.Run(t, kit.Case{Operator: risingOperator, Steps: []kit.Step{
		kit.Row(Reading{"boiler", 60}).At(kit.At(0)),
		kit.Row(Reading{"boiler", 62}).At(kit.At(8)),
		kit.Row(Reading{"boiler", 61}).At(kit.At(2)),
		kit.Row(Reading{"fridge", 4}).At(kit.At(0)),
		kit.Row(Reading{"fridge", 5}).At(kit.At(1)),
		kit.Row(Reading{"fridge", 4}).At(kit.At(9)),
		kit.Watermark(kit.At(11)),
		kit.WantNothing(),
		kit.Watermark(kit.At(12)),
		kit.Want(Alert{Sensor: "boiler", Since: kit.At(2), From: 60, To: 62}),
	}})
}

func TestARiseThatTheEndCutsShortDoesNotAlert(t *testing.T) {
	kit.Run(t, kit.Case{Operator: risingOperator, Settings: "for: 5s", Steps: []kit.Step{
		kit.Row(Reading{"boiler", 60}).At(kit.At(0)),
		kit.Row(Reading{"boiler", 61}).At(kit.At(1)),
		kit.End(),
		kit.WantNothing(),
	}})
}

func TestLearningWaitsForTheWorstStraggler(t *testing.T) {
	type event struct{ Time time.Time }
	rows := []event{{kit.At(10)}, {kit.At(7)}, {kit.At(20)}}
	kit.Run(t, kit.Case{
		Operator: tidemark.Builtin("watermark"), Settings: "{time: time, strategy: learning}",
		Extensions: []operator.Extension{learningStrategy},
		Steps: []kit.Step{
			kit.Row(rows[0]), kit.WantWatermark(kit.At(10)),
			kit.Row(rows[1]), kit.WantWatermark(kit.At(10)),
			kit.Row(rows[2]), kit.WantWatermark(kit.At(17)),
			kit.Want(rows...),
		},
	})
}

func TestSpreadOverSlidingWindows(t *testing.T) {
	type result struct{ Swing float64 }
	kit.Run(t, kit.Case{
		Operator: tidemark.Builtin("window"), Settings: "{sliding: {size: 10s, slide: 5s}, aggregate: {swing: spread(celsius)}}",
		Extensions: []operator.Extension{spreadAggregate},
		Steps: []kit.Step{
			kit.Row(Reading{"boiler", 60}).At(kit.At(1)),
			kit.Row(Reading{"boiler", 61}).At(kit.At(2)),
			kit.Row(Reading{"boiler", 67}).At(kit.At(6)),
			kit.End(),
			kit.Want(result{1}, result{7}, result{0}),
		},
	})
}
