package checkpoint

import (
	"context"
	"strings"
)

// A marker is a file that one node writes, so that others can show that they share its store.

const markerName = "marker"

// MarkerPrefix starts the names of markers, which are hidden.
const MarkerPrefix = ".tidemark-check-"

// PutMarker returns what removes it again.
func PutMarker(ctx context.Context, store Store, id string) (remove func(), err error) {
	// One that stays is empty and hidden.
	remove = func() { _ = store.Remove(ctx, MarkerPrefix+id) }
	return remove, store.Sub(MarkerPrefix+id).Put(ctx, markerName, strings.NewReader(""))
}

// FindMarker's error wraps fs.ErrNotExist if the store is not the one that has it.
func FindMarker(ctx context.Context, store Store, id string) error {
	_, err := store.Sub(MarkerPrefix+id).Get(ctx, markerName)
	return err
}
