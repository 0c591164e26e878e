package jobs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/joined"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
)

// locator returns a graph.Node's Locate.
func locator(file *document.Document, id string, node *document.Node) func(error) error {
	return func(err error) error {
		return file.Report(withOperator(id, place(node, err))...)
	}
}

// place finds where in an operator's mapping err belongs, or each of the errors that it joins.
func place(node *document.Node, err error) []document.Problem {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[settings.Problems](err); ok {
		return slices.Clone(located)
	}
	if parts := joined.Parts(err); parts != nil {
		var problems []document.Problem
		for _, part := range parts {
			problems = append(problems, place(node, part)...)
		}
		return problems
	}
	if setting, ok := errors.AsType[*operator.SettingError](err); ok {
		node = node.Nearest(setting.Path...)
	}
	return []document.Problem{{Offset: node.Offset, Err: err}}
}

func withOperator(id string, problems []document.Problem) []document.Problem {
	if id != "" {
		for i := range problems {
			problems[i].Err = fmt.Errorf("operator %q: %w", id, problems[i].Err)
		}
	}
	return problems
}
