// Package reference describes what a registry holds, for people and for editors.
package reference

import (
	"encoding"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

var kinds = []operator.Kind{operator.OperatorKind, operator.StrategyKind, operator.AggregateKind, operator.FunctionKind}

func describeAll(registry *catalog.Registry) []operator.Description {
	var all []operator.Description
	for _, kind := range kinds {
		for _, name := range registry.Names(kind) {
			all = append(all, registry.Find(kind, name).Describe())
		}
	}
	return all
}

// Names lists what Show knows.
func Names(registry *catalog.Registry) []string {
	var names []string
	for _, kind := range kinds {
		names = append(names, registry.Names(kind)...)
	}
	return names
}

// List writes a line of tab-separated cells for each extension.
func List(w io.Writer, registry *catalog.Registry) {
	fmt.Fprintln(w, "NAME\tKIND\tSUMMARY")
	for _, d := range describeAll(registry) {
		fmt.Fprintf(w, "%s\t%s\t%s\n", d.Name, d.Kind, d.Summary)
	}
}

// Show writes the settings of whatever has a name, as lines of tab-separated cells.
func Show(w io.Writer, registry *catalog.Registry, name string) error {
	if known := Names(registry); !slices.Contains(known, name) {
		return fmt.Errorf("there is no operator %q; %s", name, suggest.Remedy(name, known))
	}
	for _, d := range describeAll(registry) {
		if d.Name != name {
			continue
		}
		fmt.Fprintf(w, "%s (%s): %s\n", d.Name, d.Kind, d.Summary)
		if d.Defaults == nil {
			continue
		}
		shape, err := settings.Describe(reflect.TypeOf(d.Defaults))
		if err != nil {
			return err
		}
		fmt.Fprintln(w, "\nSETTING\tTAKES\tDEFAULT\tMEANING")
		if definition, ok := catalog.Operator(registry, name); ok && d.Kind == operator.OperatorKind {
			for _, input := range definition.Inputs {
				fmt.Fprintf(w, "%s\tlist of text\trequired\t%s\n", input, inputDoc)
			}
		}
		showFields(w, "", []*settings.Shape{shape}, reflect.ValueOf(d.Defaults))
	}
	return nil
}

const inputDoc = "What it reads: an operator's id, a side output as ID.NAME, or a list of them."

// showFields shows the last of shapes, which the others contain. Defaults may be the zero Value.
func showFields(w io.Writer, prefix string, shapes []*settings.Shape, defaults reflect.Value) {
	for _, field := range shapes[len(shapes)-1].Fields {
		value := defaultOf(field, defaults)
		usual := showValue(value)
		if field.Required {
			usual = "required"
		}
		fmt.Fprintf(w, "%s%s\t%s\t%s\t%s\n", prefix, field.Name, takes(field.Shape, field.OneOf), usual, field.Doc)
		inner, path := field.Shape, prefix+field.Name+"."
		if inner.Kind == settings.Named {
			path += "NAME."
		}
		if inner.Item != nil {
			inner, value = inner.Item, reflect.Value{}
		}
		if inner.Kind == settings.Struct && !slices.Contains(shapes, inner) {
			showFields(w, path, append(shapes, inner), value)
		}
	}
}

// defaultOf returns the zero Value for a default that is zero.
func defaultOf(field settings.Field, defaults reflect.Value) reflect.Value {
	if !defaults.IsValid() {
		return reflect.Value{}
	}
	value, ok := field.In(defaults)
	if !ok || value.IsZero() {
		return reflect.Value{}
	}
	return reflect.Indirect(value)
}

func showValue(value reflect.Value) string {
	switch {
	case !value.IsValid() || value.Kind() == reflect.Struct && !value.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return ""
	case value.Type() == reflect.TypeFor[time.Duration]():
		return eventtime.FormatDuration(time.Duration(value.Int()))
	}
	return fmt.Sprint(value)
}

func takes(shape *settings.Shape, oneOf []string) string {
	switch {
	case shape.Kind == settings.List:
		return "list of " + takes(shape.Item, oneOf)
	case shape.Kind == settings.Named:
		return "{NAME: " + takes(shape.Item, oneOf) + "}"
	case len(oneOf) > 0:
		return strings.Join(oneOf, "|")
	}
	if i := slices.IndexFunc(shape.Fields, func(f settings.Field) bool { return f.Shorthand }); i >= 0 {
		return takes(shape.Fields[i].Shape, shape.Fields[i].OneOf) + " or mapping"
	}
	return [...]string{
		settings.String: "text", settings.Text: "text", settings.Bool: "true|false", settings.Int: "integer", settings.Float: "number",
		settings.Duration: "duration", settings.Expression: "expression", settings.Struct: "mapping", settings.Choice: "name or mapping",
	}[shape.Kind]
}
