//go:build !darwin

package memory

import "math"

// installed sets no limit, since limitsIn finds the machine's memory on Linux.
func installed() int64 { return math.MaxInt64 }
