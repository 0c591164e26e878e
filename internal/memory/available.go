package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

// available returns the least of the machine's memory, its cgroups' limits and GOMEMLIMIT, or 0 if none is known.
func available() int64 {
	if least := slices.Min(append(limitsIn(os.DirFS("/")), installed(), debug.SetMemoryLimit(-1))); least < math.MaxInt64 {
		return least
	}
	return 0
}

// limitsIn reads Linux's own files. Other systems have none of them.
func limitsIn(root fs.FS) (limits []int64) {
	lines := func(name string) []string {
		// A file that is absent sets no limit.
		text, _ := fs.ReadFile(root, name)
		return strings.Split(string(text), "\n")
	}
	note := func(text string, unit int64) {
		if number, err := strconv.ParseInt(text, 10, 64); err == nil && number > 0 {
			limits = append(limits, number*unit)
		}
	}
	for _, line := range lines("proc/meminfo") {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "MemTotal:" {
			note(fields[1], 1024)
		}
	}
	for _, line := range lines("proc/self/cgroup") {
		fields := strings.SplitN(line, ":", 3)
		mount, file := "sys/fs/cgroup", "memory.max"
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), "memory") {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if len(fields) < 3 || fields[1] != "" {
			continue
		}
		// Any group above may set the limit, and a container sees its own as the top.
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			if note(lines(path.Join(mount, group, file))[0], 1); group == "/" {
				break
			}
		}
	}
	return limits
}
