package operatortest

import "github.com/tidemark/tidemark/internal/runtime/harness"

type Harness = harness.Harness

var (
	Start   = harness.Start
	Seconds = harness.Seconds
	Rows    = harness.Rows
	Lines   = harness.Lines
)
