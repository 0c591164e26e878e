package settings

import (
	"errors"
	"reflect"
	"strings"

	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/operator"
)

// Problems is an error whose parts know their places.
type Problems []document.Problem

func (p Problems) Error() string {
	causes := make([]error, len(p))
	for i, problem := range p {
		causes[i] = problem.Err
	}
	return errors.Join(causes...).Error()
}

const choiceName = "name"

func (d *decoder) choice(node *document.Node, into slot) {
	name, rest := node, &document.Node{Kind: document.Mapping, Offset: node.Offset}
	if node.Kind == document.Mapping {
		name, rest = node.Get(choiceName), node
	}
	if name == nil {
		d.fail(node, "the setting %q is missing; add it, to say which one is meant", into.child(choiceName))
		return
	}
	var chosen operator.Choice
	problems := Decode(name, into.name, &chosen.Name)
	if d.problems = append(d.problems, problems...); len(problems) == 0 && strings.TrimSpace(chosen.Name) == "" {
		d.fail(name, "%s is empty; give it a name, or remove it", into.name)
	}
	chosen.Decode = func(target any) error {
		if problems := run(rest, into.name, reflect.ValueOf(target), []string{choiceName}); len(problems) > 0 {
			return Problems(problems)
		}
		return nil
	}
	into.value.Set(reflect.ValueOf(chosen))
}
