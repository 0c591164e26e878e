package connector

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// This file makes any of tidemark's sources and sinks a connector, with its settings as the options.

func (u use) suffix() string { return map[use]string{reading: "-source", writing: "-sink"}[u] }

// findOwn takes an operator's type, with or without its suffix.
func findOwn(s *scalar.Session, name string, u use) *operator.Definition {
	if s.Planner == nil || s.Planner.Extensions == nil {
		return nil
	}
	for _, candidate := range []string{name + u.suffix(), name} {
		if found, exists := catalog.Operator(s.Planner.Extensions, candidate); exists && len(found.Inputs) == map[use]int{reading: 0, writing: 1}[u] {
			return &found
		}
	}
	return nil
}

func ownNames(s *scalar.Session, u use) []string {
	return slices.DeleteFunc(s.Planner.ExtensionNames(operator.OperatorKind), func(name string) bool { return !strings.HasSuffix(name, u.suffix()) })
}

// ownShape describes the settings of the operator that the table names.
func (o *options) ownShape() *settings.Shape {
	shape, err := settings.Describe(reflect.TypeOf(o.own.Settings()))
	syntax.Check(o.value("connector").At, err)
	return shape
}

// ownOperator gives its type and settings. A dot in a key leads into a nested setting, and a list has ; or , between its items.
func (o *options) ownOperator() *document.Node {
	node, shape := document.NewMapping(o.table.At).Add("type", o.setting("connector", o.own.Type)), o.ownShape()
	for _, option := range o.table.Options {
		if common, isCommon := o.known[option.Key.Text]; isCommon {
			common.check(option.Value)
		} else if option.Key.Text == "parallelism" {
			node.Add("parallelism", o.setting("parallelism", option.Value.Text))
		} else {
			o.place(node, shape, option.Key.Text, option)
		}
	}
	return node
}

// place puts an option's value into a mapping of some shape, at what is left of its key.
func (o *options) place(mapping *document.Node, shape *settings.Shape, path string, option syntax.Option) {
	name, rest, _ := strings.Cut(path, ".")
	inner := shape.Item
	switch {
	case shape.Kind == settings.Struct:
		inner = o.settingNamed(shape, name, option).Shape
	case shape.Kind == settings.Choice:
		inner = &settings.Shape{Kind: settings.Choice}
	case inner.Kind != settings.Struct && inner.Kind != settings.Named:
		name, rest = path, ""
	}
	given := mapping.Get(name)
	if rest != "" && given == nil {
		given = document.NewMapping(option.Key.At)
		mapping.Entries = append(mapping.Entries, document.Entry{Key: document.NewScalar(option.Key.At, name), Value: given})
	}
	value := document.NewScalar(option.Value.At, option.Value.Text)
	if inner.Kind == settings.List {
		value = document.NewList(option.Value.At, splitList(option.Value.Text)...)
	}
	switch {
	case given == nil:
		mapping.Entries = append(mapping.Entries, document.Entry{Key: document.NewScalar(option.Key.At, name), Value: value})
	case rest == "":
		given.Add(shorthandOf(inner, option), value)
	case inner.Kind != settings.Struct && inner.Kind != settings.Named && inner.Kind != settings.Choice:
		syntax.Fail(option.Key.At, "the setting %s has no parts; remove '.%s' from the key", name, rest)
	default:
		if given.Kind != document.Mapping {
			lone := *given
			*given = *document.NewMapping(lone.Offset).Add(shorthandOf(inner, option), &lone)
		}
		o.place(given, inner, rest, option)
	}
}

// splitList leaves a comma within braces or brackets, as a glob or a call has them.
func splitList(text string) []string {
	if strings.ContainsAny(text, ";{(") {
		return split(text, ";")
	}
	return split(text, ",")
}

func (o *options) settingNamed(shape *settings.Shape, name string, option syntax.Option) settings.Field {
	names := scalar.Each(shape.Fields, func(f settings.Field) string { return f.Name })
	i := slices.Index(names, name)
	if i < 0 {
		syntax.Fail(option.Key.At, "the connector %s has no setting '%s'; %s", o.connector, name, suggest.Remedy(name, names))
	}
	return shape.Fields[i]
}

// shorthandOf names the part of a setting that a lone value stands for.
func shorthandOf(shape *settings.Shape, option syntax.Option) string {
	if shape.Kind == settings.Choice {
		return "name"
	}
	i := slices.IndexFunc(shape.Fields, func(f settings.Field) bool { return f.Shorthand })
	if i < 0 {
		syntax.Fail(option.Key.At, "this setting is given both as one value and by its parts; keep only the keys with dots")
	}
	return shape.Fields[i].Name
}
