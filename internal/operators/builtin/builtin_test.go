package builtin

import (
	"testing"

	"github.com/tidemark/tidemark/internal/runtime/catalog"
)

func TestEveryFamilyIsRegistered(t *testing.T) {
	registry := Registry()
	for _, name := range []string{"file-source", "map", "watermark", "window", "window-join", "interval-join", "lookup", "top-n", "dedupe", "file-sink"} {
		if definition, ok := catalog.Operator(registry, name); !ok || definition.Summary == "" || definition.Settings() == nil {
			t.Errorf("%s is missing, or has no summary or settings", name)
		}
	}
}
