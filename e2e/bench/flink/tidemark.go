//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

type tidemark struct {
	binary, job string
	nodes       int
}

func newTidemark(ctx context.Context, scratch, binary string, nodes int) (*tidemark, error) {
	if binary == "" {
		binary = filepath.Join(scratch, "tidemark")
		if _, _, err := execute(ctx, "go", "build", "-o", binary, "github.com/tidemark/tidemark/cmd/tidemark"); err != nil {
			return nil, fmt.Errorf("cannot build tidemark; run this inside its repository, or pass --tidemark: %w", err)
		}
	}
	return &tidemark{binary: binary, job: filepath.Join(scratch, "job.yaml"), nodes: nodes}, nil
}

func (*tidemark) String() string { return "tidemark" }

// run counts the whole process, start-up included.
func (e *tidemark) run(ctx context.Context, t trial) (cost, error) {
	if err := os.WriteFile(e.job, []byte(t.Job(t.input, t.output)), 0o666); err != nil {
		return cost{}, err
	}
	_, spent, err := execute(ctx, e.binary, "run", e.job, "--nodes", strconv.Itoa(e.nodes))
	return spent, err
}
