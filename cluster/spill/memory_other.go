//go:build !linux

package spill

// inMemory is false, since only Linux keeps temporary files in memory by default.
func inMemory(string) bool { return false }
