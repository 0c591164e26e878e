package jobs

import (
	"context"
	"errors"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

type sourceSettings struct {
	Paths   []string `setting:"paths"`
	Columns []string `setting:"columns"`
	Follow  bool     `setting:"follow"`
	Console bool     `setting:"console"`
}

func (s *sourceSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	stream := operator.Stream{Partitioned: true, Bounded: !s.Follow}
	for _, column := range s.Columns {
		field := batch.Field{Name: strings.TrimSuffix(column, "$"), Type: batch.Timestamp}
		if field.Name != column {
			field.Type = batch.String
		}
		stream.Schema = append(stream.Schema, field)
	}
	return &operator.Plan{Outputs: []operator.Output{{Stream: stream}, operator.ErrorsOutput}, Source: &operator.SourcePlan{Source: s}, Console: s.Console}, nil
}

func (s *sourceSettings) Partitions(context.Context) ([]string, error) {
	if len(s.Paths) == 0 {
		return nil, operator.At("paths", "0").Errorf("nothing matches")
	}
	return s.Paths, nil
}

func (s *sourceSettings) Open(context.Context, operator.OpenRequest) (operator.Reader, error) {
	return nil, errors.New("compiling must not open a partition")
}

// stepSettings serves every type that has inputs.
type stepSettings struct {
	Key   []string `setting:"key"`
	Early bool     `setting:"early"`
	Path  string   `setting:"path"`

	plan func(*stepSettings, *operator.Planner) *operator.Plan
}

func (s *stepSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	var faults []error
	for i, name := range s.Key {
		_, err := p.Inputs[0].Column(name, "key", string(rune('0'+i)))
		faults = append(faults, err)
	}
	return s.plan(s, p), errors.Join(faults...)
}

func define(name, inputs string, plan func(*stepSettings, *operator.Planner) *operator.Plan) operator.Definition {
	return operator.Definition{Type: name, Inputs: strings.Fields(inputs), Settings: func() operator.Settings { return &stepSettings{plan: plan} }}
}

var testRegistry = catalog.New(
	operator.Definition{Type: "source", Settings: func() operator.Settings { return &sourceSettings{Columns: []string{"ts"}} }},
	define("map", "input", func(_ *stepSettings, p *operator.Planner) *operator.Plan {
		return &operator.Plan{Outputs: []operator.Output{{Stream: p.Inputs[0]}}, AcceptsRevisions: true}
	}),
	define("watermark", "input", func(_ *stepSettings, p *operator.Planner) *operator.Plan {
		stream := p.Inputs[0]
		stream.Timed = true
		plan := &operator.Plan{Outputs: []operator.Output{{Stream: stream}}, Assigner: &operator.AssignerPlan{}}
		if p.Trace {
			plan.Outputs = append(plan.Outputs, operator.TraceOutput)
		}
		return plan
	}),
	define("window", "input", func(s *stepSettings, p *operator.Planner) *operator.Plan {
		results := operator.Stream{Schema: p.Inputs[0].Schema, Timed: true, Windowed: true, Revised: s.Early}
		return &operator.Plan{Outputs: []operator.Output{{Stream: results}, {Name: "late", Stream: p.Inputs[0]}}, NeedsTime: true, Single: len(s.Key) == 0}
	}),
	define("lookup", "input table", func(_ *stepSettings, p *operator.Planner) *operator.Plan {
		return &operator.Plan{Outputs: []operator.Output{{Stream: p.Inputs[0]}}, Routes: []operator.Route{{}, {Table: true}}}
	}),
	define("sink", "input", func(s *stepSettings, p *operator.Planner) *operator.Plan {
		if s.Path == "" {
			return &operator.Plan{AcceptsRevisions: true}
		}
		return &operator.Plan{AcceptsRevisions: true, Destination: &operator.Destination{Folder: p.Path(s.Path)}}
	}),
	define("faulty", "input", func(*stepSettings, *operator.Planner) *operator.Plan { panic("oops") }),
)

// job writes a file with one operator on each line from the second. Each is
// given as "ID TYPE" and then any other settings.
func job(operators ...string) string {
	text := "operators:\n"
	for _, line := range operators {
		parts := strings.SplitN(line, " ", 3)
		text += "- {id: " + parts[0] + ", type: " + strings.Join(parts[1:], ", ") + "}\n"
	}
	return text
}

func definition(text string) Definition {
	return Definition{Text: []byte(text), File: "job.yaml", Dir: "/jobs", Env: map[string]string{"SECRET": "hunter2"}}
}

// headlines drops the file's name and the excerpts.
func headlines(err error) string {
	if err == nil {
		return ""
	}
	var lines []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if rest, ok := strings.CutPrefix(line, "job.yaml:"); ok {
			lines = append(lines, rest)
		}
	}
	return strings.Join(lines, "\n")
}
