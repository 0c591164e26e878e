package source

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
)

// This file reads the columns of partitioned_by from the names of folders.

// folderText finds the innermost folder of a file that is named key=value.
func (s *fileSource) folderText(name, key string) (value string, found bool) {
	for _, folder := range slices.Backward(strings.Split(path.Dir(s.fullPath(name)), "/")) {
		if before, after, isPair := strings.Cut(folder, "="); isPair && unescapeFolder(before) == key {
			return unescapeFolder(after), true
		}
	}
	return "", false
}

// unescapeFolder undoes escapes such as %3A, and leaves any other percent sign.
func unescapeFolder(text string) string {
	before, rest, found := strings.Cut(text, "%")
	if !found {
		return text
	}
	if code, err := url.PathUnescape("%" + rest[:min(2, len(rest))]); err == nil {
		return before + code + unescapeFolder(rest[2:])
	}
	return before + "%" + unescapeFolder(rest)
}

// folderValues has the value that a file's path gives each column of partitioned_by.
type folderValues map[string]*batch.Column

func (s *fileSource) folderValuesOf(name string) (folderValues, error) {
	if s.folders == nil {
		return nil, nil
	}
	values, cells := folderValues{}, s.folders.NewCells()
	for i, field := range s.folders.Fields() {
		value := &batch.Column{Type: field.Type}
		switch text, found := s.folderText(name, field.Name); {
		case !found:
			return nil, fmt.Errorf("%s is in no folder named %s=VALUE, and the rows are partitioned by %[2]s; move it into one, or start its name with a dot", name, field.Name)
		case text != s.DefaultPartition:
			parsed, err := cells.Parse(i, []byte(text))
			if err != nil {
				return nil, fmt.Errorf("%s: its folder does not fit %w", name, err)
			}
			value.AppendFrom(parsed, 0)
		case field.SQL != nil && field.SQL.NotNull:
			return nil, fmt.Errorf("%s: its folder does not fit column %q: %w", name, field.Name, format.ErrNull)
		default:
			value.AppendNull()
		}
		values[field.Name] = value
	}
	return values, nil
}

// leftOut returns a reader of no rows if a file's folders show that it is no part of the table, or cannot meet the condition.
func (s *fileSource) leftOut(name string) (operator.Reader, error) {
	lacking := slices.DeleteFunc(slices.Clone(s.PartitionedBy), func(key string) bool { _, found := s.folderText(name, key); return found })
	if len(lacking) > 1 {
		return emptyReader{map[string]string{"outside": fmt.Sprintf("left out files that are in no folder named %s=VALUE, such as %s", lacking[0], name)}}, nil
	}
	folders, err := s.folderValuesOf(name)
	if folders == nil || !s.where.RulesOut(func(column string) *batch.Column { return folders[column] }) {
		return nil, err
	}
	return emptyReader{}, nil
}

type emptyReader struct{ warnings map[string]string }

func (r emptyReader) Read(context.Context) (operator.Chunk, error) {
	return operator.Chunk{Ended: true, Warnings: r.warnings}, nil
}

func (emptyReader) Close() error { return nil }
