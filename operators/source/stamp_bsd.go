//go:build darwin || freebsd || netbsd

package source

import (
	"io/fs"
	"syscall"
)

func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }

// birthTime tells apart the files that have had one inode. It is 0 where the file system does not keep it.
func birthTime(_ string, info fs.FileInfo) int64 {
	return max(0, info.Sys().(*syscall.Stat_t).Birthtimespec.Nano())
}
