//go:build unix

package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// execute returns a command's standard output, its wall time, and the peak memory of its largest process.
func execute(ctx context.Context, program string, args ...string) (string, cost, error) {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	began := time.Now()
	if err := command.Run(); err != nil {
		return "", cost{}, fmt.Errorf("%s: %w\n%s%s", filepath.Base(program), err, &stdout, &stderr)
	}
	spent := cost{seconds: time.Since(began).Seconds(), megabytes: float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
	// macOS counts in bytes, and the others in kilobytes.
	if runtime.GOOS == "darwin" {
		spent.megabytes /= 1024
	}
	return stdout.String(), spent, nil
}
