package operatortest_test

import (
	"fmt"
	"testing"

	"github.com/tidemark/tidemark"
	kit "github.com/tidemark/tidemark/operatortest"
)

type (
	click struct{ Page string }
	hits  struct {
		Page string
		N    int
	}
)

var countsClicks = kit.Case{
	Operator: tidemark.Builtin("window"),
	Settings: "{key: page, tumbling: 5s, aggregate: {n: count()}}",
	Steps: []kit.Step{
		kit.Row(click{"/"}).At(kit.At(1)),
		kit.Row(click{"/"}).At(kit.At(4)),
		kit.Watermark(kit.At(5)),
		kit.Want(hits{"/", 2}),
		kit.Row(click{"/"}).At(kit.At(4)),
		kit.Want(click{"/"}).On("late"),
	},
}

func TestCountsClicks(t *testing.T) { kit.Run(t, countsClicks) }

func Example() {
	// TestCountsClicks hands the case to Run. At makes its times.
	fmt.Println(kit.At(1.5))
	// Output: 1970-01-01 00:00:01.5 +0000 UTC
}
