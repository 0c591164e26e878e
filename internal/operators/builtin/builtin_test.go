package builtin

import (
	"testing"

	"github.com/tidemark/tidemark/internal/runtime/operator"
)

func TestEveryFamilyIsRegistered(t *testing.T) {
	registry := operator.NewRegistry(Definitions()...)
	for _, name := range []string{"file-source", "map", "watermark", "window", "window-join", "interval-join", "lookup", "top-n", "dedupe", "file-sink"} {
		if definition, ok := registry.Lookup(name); !ok || definition.Summary == "" || definition.Settings() == nil {
			t.Errorf("%s is missing, or has no summary or settings", name)
		}
	}
}
