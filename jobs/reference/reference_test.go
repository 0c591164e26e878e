package reference_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tidemark/tidemark/jobs/reference"
	"github.com/tidemark/tidemark/operators/builtin"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheSchemaTakesTheExamplesAndCatchesMistakes(t *testing.T) {
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("job.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(reference.JSONSchema(builtin.Registry())))))); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("job.json")
	validate := func(text []byte) error {
		return schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(must(yaml.YAMLToJSON(text))))))
	}
	examples := must(filepath.Glob("../../examples/*/*.yaml"))
	for _, path := range examples {
		// To an editor's YAML parser, a variable's braces are structure.
		text := regexp.MustCompile(`\$\{\w+:-([^}]*)\}`).ReplaceAll(must(os.ReadFile(path)), []byte("$1"))
		if err := validate(text); (err != nil) != strings.Contains(path, "custom-operator") {
			t.Errorf("%s: %v", path, err)
		}
	}
	if len(examples) == 0 {
		t.Error("found no examples")
	}
	for _, wrong := range []string{
		"{id: a, type: filtre}", "{id: a, type: filter, input: b}", "{id: a, type: filter, input: b, where: x, were: y}",
		"{id: a, type: window, input: b, session: soon}", "{id: a, type: window, input: b, late_rule: never}",
	} {
		if validate([]byte("operators: ["+wrong+"]")) == nil {
			t.Errorf("%s passed", wrong)
		}
	}
}

func TestEverySettingIsExplained(t *testing.T) {
	registry := builtin.Registry()
	for _, name := range reference.Names(registry) {
		var shown strings.Builder
		if err := reference.Show(&shown, registry, name); err != nil || strings.Contains(shown.String(), "\t\n") {
			t.Errorf("%v\n%s", err, &shown)
		}
	}
	if err := reference.Show(&bytes.Buffer{}, registry, "windoe"); err == nil || !strings.Contains(err.Error(), `did you mean "window"`) {
		t.Error(err)
	}
}
