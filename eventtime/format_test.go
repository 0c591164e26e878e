package eventtime

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestAppendAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.Int64Range(Earliest-1e7, Latest+1e7).Draw(t, "time")
		for step := int64(1); step <= 1e6; step *= 10 {
			rounded := Floor(at, step)
			if got, want := Format(rounded), time.UnixMicro(rounded).UTC().Format(time.RFC3339Nano); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	})
}
