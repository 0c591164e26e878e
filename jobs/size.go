package jobs

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// byteSize is a setting such as 512MB or 2GiB.
type byteSize struct{ bytes int64 }

func (s *byteSize) UnmarshalText(text []byte) error {
	// Anything smaller is a number whose unit was forgotten.
	const least = 1e6
	bytes, err := humanize.ParseBytes(string(text))
	switch {
	// The parser would read 1,5GB as 15GB.
	case err != nil || bytes > math.MaxInt64 || strings.Contains(string(text), ","):
		return fmt.Errorf("%q is not a size; write a number and a unit, such as 500MB or 1.5GiB", text)
	case bytes < least:
		return fmt.Errorf("%s is less than 1MB; write a larger size with its unit, such as 500MB or 2GB", text)
	}
	s.bytes = int64(bytes)
	return nil
}
