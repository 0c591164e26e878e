package spill

import "golang.org/x/sys/unix"

// inMemory reports whether a folder's files take memory.
func inMemory(folder string) bool {
	var system unix.Statfs_t
	return unix.Statfs(folder, &system) == nil && (uint32(system.Type) == unix.TMPFS_MAGIC || uint32(system.Type) == unix.RAMFS_MAGIC)
}
