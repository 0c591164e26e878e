package memory

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// ParseSize reads a size such as 512MB or 2GiB. One below the least most likely lacks its unit.
func ParseSize(text string, least int64) (int64, error) {
	bytes, err := humanize.ParseBytes(text)
	switch {
	// The parser would read 1,5GB as 15GB.
	case err != nil || bytes > math.MaxInt64/4 || strings.Contains(text, ","):
		return 0, fmt.Errorf("%q is not a size; write a number and a unit, such as 500MB or 1.5GiB", text)
	case int64(bytes) < least:
		number, unit := humanize.ComputeSI(float64(least))
		return 0, fmt.Errorf("%s is less than %g%sB; write a larger size with its unit, such as 500MB or 2GB", text, number, strings.ToUpper(unit))
	}
	return int64(bytes), nil
}

// Format writes a size for people.
func Format(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }
