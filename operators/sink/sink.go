// Package sink holds the sinks that need no server: stdout, discard and files.
package sink

import (
	"context"
	"fmt"
	"io"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
)

// Definitions returns stdout-sink, discard-sink and file-sink.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "stdout-sink",
		Summary:  "Prints rows as they arrive.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &stdoutSettings{Settings: encode.Defaults()} },
	}, {
		Type:     "discard-sink",
		Summary:  "Counts rows and drops them.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &discard{} },
	}, {
		Type:     "file-sink",
		Summary:  "Writes each row exactly once, to files in a folder or in S3.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return newFileSettings() },
	}}
}

// discard has neither settings nor state, so it serves as both.
type discard struct{}

func (d *discard) Plan(*operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{
		AcceptsRevisions: true,
		New:              func(operator.Context) (operator.Operator, error) { return d, nil },
	}, nil
}

func (*discard) Process(int, *batch.Batch) error { return nil }

type stdoutSettings struct {
	encode.Settings
	StandardError bool `setting:"standard_error" doc:"Whether to print to standard error instead."`
}

func (s *stdoutSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	format, err := s.Encoder(p.Inputs[0].Schema)
	if err != nil {
		return nil, err
	}
	return &operator.Plan{
		Console:          true,
		AcceptsRevisions: true,
		New: func(ctx operator.Context) (operator.Operator, error) {
			sink := &stdoutSink{ctx: ctx, out: ctx.Instance().Console.Out, format: format.For(ctx)}
			if s.StandardError {
				sink.out = ctx.Instance().Console.Err
			}
			return sink, sink.write(format.Header)
		},
	}, nil
}

type stdoutSink struct {
	ctx    operator.Context
	out    io.Writer
	format encode.Encoder
	lines  []byte
}

func (s *stdoutSink) Process(_ int, rows *batch.Batch) error {
	if err := s.format.CheckLines(rows); err != nil {
		return err
	}
	s.lines = s.format.AppendLines(s.lines[:0], rows)
	return s.write(s.lines)
}

// write makes one call, so that sinks that share the console never split each other's lines.
func (s *stdoutSink) write(lines []byte) error {
	if len(lines) == 0 {
		return nil
	}
	return s.ctx.Await(func(context.Context) error {
		if _, err := s.out.Write(lines); err != nil {
			return fmt.Errorf("cannot print results: %w; check whatever reads or stores standard output", err)
		}
		return nil
	})
}
