// Package sql plans a script in Flink's SQL as the operators of a job file. It is not part of the stable API.
//
// A script passes through its packages in turn: syntax reads it, bind makes a logical plan with the help of
// scalar, rewrite improves that, and physical chooses the operators with the help of connector.
package sql

import (
	"strings"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/bind"
	"github.com/tidemark/tidemark/jobs/sql/physical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// Plan is what a script comes to.
type Plan struct {
	// Job is the tree of a job file, with the places in the script. It is nil if the script runs nothing.
	Job       *document.Node
	Operators []*physical.Operator
	// Printed has the answers to its EXPLAIN, SHOW and DESCRIBE statements.
	Printed string
}

// Compile plans a script, or reports the first fault of each statement. It touches nothing outside the process.
func Compile(script *document.Document, env map[string]string, planner *operator.Planner) (plan Plan, err error) {
	script.Conceal(document.NewMapping(0), env)
	statements, problems := syntax.Parse(script.Characters(), env)
	script.Conceal(optionsOf(statements), nil)
	if problems != nil {
		return plan, script.Report(problems...)
	}
	bound, problems := bind.Bind(statements, script.Characters(), scalar.Session{Planner: planner, Aggregates: aggregates{planner}})
	if problems != nil {
		return plan, script.Report(problems...)
	}
	if problem := syntax.Catch(func() { plan = planOf(bound) }); problem != nil {
		return plan, script.Report(*problem)
	}
	plan.Printed = script.Concealer().Replace(plan.Printed)
	return plan, nil
}

func planOf(bound bind.Script) (plan Plan) {
	plan.Printed = strings.Join(scalar.Each(bound.Reports, func(r bind.Report) string {
		return r.Text + physical.Explain(operatorsOf(r.Sinks))
	}), "\n")
	if len(bound.Sinks) == 0 {
		return plan
	}
	plan.Operators = operatorsOf(bound.Sinks)
	list := &document.Node{Kind: document.List, Items: scalar.Each(plan.Operators, func(o *physical.Operator) *document.Node { return o.Settings })}
	plan.Job = bound.Settings.Add("operators", list)
	return plan
}

// optionsOf gathers the options and settings, in which there may be passwords.
func optionsOf(statements []syntax.Statement) *document.Node {
	all := document.NewMapping(0)
	for _, statement := range statements {
		var options []syntax.Option
		switch s := statement.(type) {
		case *syntax.CreateTable:
			options = s.Options
		case *syntax.CreateSpace:
			options = s.Options
		case *syntax.Alter:
			options = s.Set
		case *syntax.Set:
			options = []syntax.Option{s.Option}
		}
		for _, option := range options {
			all.AddText(option.Key.Text, option.Value.Text)
		}
	}
	return all
}
