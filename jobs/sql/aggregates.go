package sql

import (
	"errors"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// aggregates asks the window operator, since this package cannot import it.
type aggregates struct{ planner *operator.Planner }

// aggregator is what that operator's settings are, unless a program has replaced it.
type aggregator interface {
	AggregateNames(p *operator.Planner) []string
	AggregateType(p *operator.Planner, call operator.Expression, input batch.Schema) (batch.Type, error)
}

func (a aggregates) window() aggregator {
	definition, found := catalog.Operator(a.planner.Extensions, "window")
	if !found {
		return nil
	}
	settings, _ := definition.Settings().(aggregator)
	return settings
}

func (a aggregates) Names() []string {
	if window := a.window(); window != nil {
		return window.AggregateNames(a.planner)
	}
	return nil
}

func (a aggregates) Result(call string, input batch.Schema) (batch.Type, error) {
	if window := a.window(); window != nil {
		return window.AggregateType(a.planner, operator.Expression(call), input)
	}
	return 0, errors.New("this program has replaced the operator called window, which SQL's aggregates need; give that one another name")
}
