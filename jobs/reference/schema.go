package reference

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// schema is the part of JSON Schema, draft 7, that job files need.
type schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        any                `json:"type,omitempty"` // A name or a list of them.
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Patterned   map[string]*schema `json:"patternProperties,omitempty"`
	Additional  any                `json:"additionalProperties,omitempty"` // A schema or false.
	Required    []string           `json:"required,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	If          *schema            `json:"if,omitempty"`
	Then        *schema            `json:"then,omitempty"`
}

// JSONSchema describes the job files that a registry can run.
func JSONSchema(registry *catalog.Registry) ([]byte, error) {
	b := &schemaBuilder{registry: registry}
	each := &schema{Type: "object", Required: []string{"id", "type"}, Properties: map[string]*schema{
		"type": {Description: "The type of operator.", Enum: registry.Names(operator.OperatorKind)},
	}}
	for _, name := range registry.Names(operator.OperatorKind) {
		definition, _ := catalog.Operator(registry, name)
		own := b.mapping(definition.Settings())
		own.Description = definition.Summary
		own.Properties["id"] = &schema{Description: "The name by which others read it, and under which its state is saved.", Type: textTypes}
		own.Properties["type"] = &schema{Description: definition.Summary}
		own.Properties["parallelism"] = orVariable(&schema{Type: "integer"})
		own.Properties["parallelism"].Description = "How many instances it has."
		for _, input := range definition.Inputs {
			own.Properties[input] = b.of(&settings.Shape{Kind: settings.List, Item: &settings.Shape{Kind: settings.String}}, nil)
			own.Properties[input].Description = inputDoc
			own.Required = append(own.Required, input)
		}
		each.AllOf = append(each.AllOf, when("type", name, own))
	}
	job := b.mapping(jobs.TopLevel())
	job.Draft, job.Title, job.Required = "http://json-schema.org/draft-07/schema#", "A tidemark job", []string{"operators"}
	job.Patterned = map[string]*schema{"^x-": {Description: "A home for anchors."}}
	job.Properties["operators"] = &schema{Description: "The job's sources, operators and sinks.", Type: "array", Items: each}
	if b.err != nil {
		return nil, b.err
	}
	return json.MarshalIndent(job, "", "  ")
}

// YAML takes some text for a number or a bool, which a job file does not mind.
var textTypes = []string{"string", "number", "boolean"}

func when(property, value string, then *schema) *schema {
	return &schema{If: &schema{Properties: map[string]*schema{property: {Enum: []string{value}}}, Required: []string{property}}, Then: then}
}

func orVariable(choices ...*schema) *schema {
	return &schema{AnyOf: append(choices, &schema{Type: "string", Pattern: `\$\{`})}
}

type schemaBuilder struct {
	registry *catalog.Registry
	// within holds the structs under way, since one may contain itself.
	within []*settings.Shape
	err    error
}

func (b *schemaBuilder) mapping(defaults any) *schema {
	shape, err := settings.Describe(reflect.TypeOf(defaults))
	if err != nil {
		b.err, shape = err, &settings.Shape{}
	}
	return b.fields(shape)
}

func (b *schemaBuilder) fields(shape *settings.Shape) *schema {
	b.within = append(b.within, shape)
	defer func() { b.within = b.within[:len(b.within)-1] }()
	s := &schema{Type: "object", Properties: map[string]*schema{}, Additional: false}
	for _, field := range shape.Fields {
		s.Properties[field.Name] = b.of(field.Shape, field.OneOf)
		s.Properties[field.Name].Description = field.Doc
		if field.Required {
			s.Required = append(s.Required, field.Name)
		}
	}
	return s
}

func (b *schemaBuilder) of(shape *settings.Shape, oneOf []string) *schema {
	switch shape.Kind {
	case settings.Bool:
		return orVariable(&schema{Type: "boolean"}, &schema{Enum: []string{"yes", "no", "on", "off"}})
	case settings.Int:
		return orVariable(&schema{Type: "integer"}, &schema{Type: "string", Pattern: `^[-+]?\d[\d_.eE]*$`})
	case settings.Float:
		return orVariable(&schema{Type: "number"}, &schema{Type: "string", Pattern: `^[-+]?[\d.][-+\d_.eE]*$`})
	case settings.Duration:
		return orVariable(&schema{Type: "string", Pattern: `^[-+]?([\d.]+ ?[a-zµ]+ ?)+$`}, &schema{Type: "integer"})
	case settings.List:
		item := b.of(shape.Item, oneOf)
		return &schema{AnyOf: []*schema{item, {Type: "array", Items: &schema{AnyOf: []*schema{item, {Type: "null"}}}}}}
	case settings.Named:
		return &schema{Type: "object", Additional: b.of(shape.Item, oneOf)}
	case settings.Struct:
		return b.structure(shape)
	case settings.Choice:
		return b.choice()
	default:
		if len(oneOf) > 0 {
			return orVariable(&schema{Enum: oneOf})
		}
		return &schema{Type: textTypes}
	}
}

func (b *schemaBuilder) structure(shape *settings.Shape) *schema {
	if slices.Contains(b.within, shape) {
		return &schema{}
	}
	mapping := b.fields(shape)
	for _, field := range shape.Fields {
		if field.Shorthand {
			return &schema{AnyOf: []*schema{mapping.Properties[field.Name], mapping}}
		}
	}
	return mapping
}

// choice knows the settings of strategies, and lets any other name pass.
func (b *schemaBuilder) choice() *schema {
	mapping := &schema{Type: "object", Required: []string{"name"}}
	for _, name := range b.registry.Names(operator.StrategyKind) {
		d := b.registry.Find(operator.StrategyKind, name).Describe()
		own := b.mapping(d.Defaults)
		own.Properties["name"] = &schema{Description: d.Summary}
		mapping.AllOf = append(mapping.AllOf, when("name", name, own))
	}
	return &schema{AnyOf: []*schema{{Type: "string"}, mapping}}
}
