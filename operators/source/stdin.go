package source

import (
	"context"
	"errors"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

type stdinSettings struct {
	format.Settings
}

func (s *stdinSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	compiled, err := s.Compile()
	if err != nil {
		return nil, err
	}
	return &operator.Plan{Outputs: decodedOutputs(compiled.Schema()), Console: true, Source: &operator.SourcePlan{Source: stdinSource{compiled}}}, nil
}

type stdinSource struct{ format *format.Format }

func (stdinSource) Partitions(context.Context) ([]string, error) { return []string{"stdin"}, nil }

func (s stdinSource) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	if request.Instance.Console.In == nil {
		return nil, errors.New("this job has no standard input to read; start it with `tidemark run`, or use a file-source or a socket-source")
	}
	return newStreamReader(s.format, request.Instance.Console.In, request), nil
}
