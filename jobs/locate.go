package jobs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/joined"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// locator returns a graph.Node's Locate.
func locator(file *document.Document, located *graph.Node, node *document.Node) func(error) error {
	return func(err error) error {
		return file.Report(about(located.Subject(), place(node, err))...)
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
	if failed, ok := errors.AsType[*advice.FailedCall](err); ok {
		if offset, found := node.FindCall(document.CallDigest(failed.Call)); found {
			return []document.Problem{{Offset: offset, Err: err}}
		}
	}
	return []document.Problem{{Offset: node.Offset, Err: err}}
}

// about names the operator in its problems, unless it is a script's, whose user knows it by its place.
func about(subject advice.Subject, problems []document.Problem) []document.Problem {
	for i, problem := range problems {
		if subject.InScript {
			problems[i].Err = subject.Reword(problem.Err)
		} else if subject.ID != "" {
			problems[i].Err = fmt.Errorf("operator %q: %w", subject.ID, problem.Err)
		}
	}
	return problems
}
