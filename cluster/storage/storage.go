// Package storage keeps checkpoints in a folder or in S3.
package storage

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/objects"
)

// Opener returns the store at a location without touching it.
type Opener func(location string) (checkpoint.Store, error)

// Open is the Opener for absolute paths and s3:// URLs.
func Open(location string) (checkpoint.Store, error) {
	switch {
	case objects.IsURL(location):
		return openS3(location)
	case filepath.IsAbs(location):
		return folder(filepath.Clean(location)), nil
	}
	return nil, fmt.Errorf("%q is not a place for checkpoints; give an absolute path or an s3://bucket/prefix URL", location)
}

// Absolute resolves a location that a user typed against the working folder.
func Absolute(location string) (string, error) {
	if location == "" || strings.Contains(location, "://") {
		return location, nil
	}
	return filepath.Abs(location)
}
