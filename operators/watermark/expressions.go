package watermark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

// compileTime returns nil for ingestion time.
func compileTime(p *operator.Planner, written operator.Expression) (*expression.Program, error) {
	schema := p.Inputs[0].Schema
	if strings.TrimSpace(string(written)) == ingestion {
		if schema.Index(ingestion) >= 0 {
			return nil, fmt.Errorf(`ingestion means the wall clock, but the input has a column of that name too; write $env["ingestion"] for the column, or rename it`)
		}
		return nil, nil
	}
	return compileTimestamp(p, "time", written)
}

func compileTimestamp(p *operator.Planner, setting string, written operator.Expression) (*expression.Program, error) {
	schema, text := p.Inputs[0].Schema, written
	if schema.Index(string(text)) >= 0 {
		// A column's name need not be an identifier.
		text = operator.Expression(fmt.Sprintf("$env[%q]", string(text)))
	}
	program, err := expression.Compile(p, text, schema)
	switch {
	case err != nil:
	case program.Type() == batch.Date:
		err = fmt.Errorf(`%s must be a timestamp, but %s is a date; write timestamp(%s, "UTC"), with the zone in which its day starts`, setting, written, program)
	case program.Type() != batch.Timestamp:
		err = fmt.Errorf("%s must be a timestamp, but %s is of type %s; give the column a type such as timestamp or timestamp(unix_ms) in the source's schema", setting, written, program.Type())
	}
	return program, err
}

// shown writes a time for a message. One that is just a column is its name.
func shown(time *expression.Program) string {
	if name, err := strconv.Unquote(strings.TrimSuffix(strings.TrimPrefix(time.String(), "$env["), "]")); err == nil {
		return name
	}
	return time.String()
}

func (s *settings) compileFollows(p *operator.Planner, r *rules) (*expression.Program, error) {
	switch {
	case s.Follows == "":
		return nil, nil
	case r.time == nil:
		return nil, errors.New("with time: ingestion, the watermark follows the wall clock; remove follows")
	case r.generators != nil:
		return nil, fmt.Errorf("the strategy %s decides what the watermark follows; remove one of the two settings", s.Strategy.Name)
	case r.maxJump > 0:
		return nil, errors.New("max_jump guards only a watermark that follows time; remove one of the two settings")
	}
	return compileTimestamp(p, "follows", s.Follows)
}

func (s *settings) compileWhen(p *operator.Planner, punctuated bool) (*expression.Program, error) {
	switch {
	case punctuated && s.When == "":
		return nil, operator.At("strategy").Errorf("a punctuated watermark needs to know which rows move it; add when: EXPRESSION")
	case !punctuated && s.When != "":
		return nil, operator.At("when").Errorf("when has no effect on a %s watermark; add strategy: punctuated, or remove it", cmp.Or(s.Strategy.Name, bounded))
	case !punctuated:
		return nil, nil
	}
	program, err := expression.CompileCondition(p, s.When, p.Inputs[0].Schema)
	return program, operator.At("when").Wrap(err)
}

// withTimeColumn adds the column that the setting as names, if it names one.
func withTimeColumn(schema batch.Schema, name string) (batch.Schema, error) {
	switch {
	case name == "":
		return schema, nil
	case schema.Index(name) >= 0:
		return nil, operator.At("as").Errorf("the input already has a column %q; give another name", name)
	}
	return append(slices.Clip(schema), batch.Field{Name: name, Type: batch.Timestamp}), nil
}
