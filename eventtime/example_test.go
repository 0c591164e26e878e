package eventtime_test

import (
	"fmt"

	"github.com/tidemark/tidemark/eventtime"
)

func ExampleCombine() {
	combined := eventtime.Combine([]eventtime.Progress{
		{Watermark: 9_000_000}, {Watermark: 5_000_000}, {Watermark: 1_000_000, State: eventtime.Idle},
	})
	fmt.Println(eventtime.Format(combined.Watermark), combined.State)
	// Output: 1970-01-01T00:00:05Z active
}
