package source

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/parquet"
	"github.com/tidemark/tidemark/runtime/objects"
)

const globCharacters = "*?[{"

func checkPaths(paths []string) error {
	if len(paths) == 0 {
		return operator.At("paths").Errorf("there are no paths; list the files, folders or globs to read")
	}
	for i, path := range paths {
		at := operator.At("paths", strconv.Itoa(i))
		if err := checkAlternatives(path); err != nil {
			return at.Wrap(err)
		}
		switch {
		case strings.TrimSpace(path) == "":
			return at.Errorf("the path is empty; name a file, a folder or a glob")
		case objects.IsURL(path):
			if _, _, err := objects.Split(path); err != nil {
				return at.Wrap(err)
			}
		case strings.Contains(path, "://"):
			return at.Errorf("a file-source reads only local files and s3:// URLs; copy this to a folder, or pipe it to a stdin-source")
		case path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/"):
			return at.Wrap(errNotRegular(path))
		}
	}
	return nil
}

func compileMatch(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, operator.At("match").Errorf("%w; write it in RE2's syntax, which has no lookaround and no backreferences", err)
	}
	whole, err := regexp.Compile(`^(?:` + pattern + `)$`)
	return whole, operator.At("match").Wrap(err)
}

func (s *fileSource) absolute(path string) string { return s.planner.Path(filepath.FromSlash(path)) }

func (s *fileSource) partitionName(path string) string {
	if relative, err := filepath.Rel(s.planner.Dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// isHidden also covers what Spark and its kin leave beside Parquet files, and Flink beside any, such as _SUCCESS.
func (s *fileSource) isHidden(name string) bool {
	isPartition := s.AsFlink() && strings.Contains(name, "=")
	return strings.HasPrefix(name, ".") || (s.isParquet() || s.AsFlink()) && strings.HasPrefix(name, "_") && !isPartition
}

// hasUnwanted reports whether a match has a hidden part that the pattern does not spell with its first character.
func (s *fileSource) hasUnwanted(match, pattern string) bool {
	for part := range strings.SplitSeq(match, "/") {
		asked := func(wanted string) bool {
			return strings.HasPrefix(wanted, part[:1]) && doublestar.MatchUnvalidated(wanted, part)
		}
		if part != "." && s.isHidden(part) && !slices.ContainsFunc(strings.Split(pattern, "/"), asked) {
			return true
		}
	}
	return false
}

// wholeFiles names the local files. Under follow they are Parquet, and it leaves out those still being written.
func (s *fileSource) wholeFiles(ctx context.Context) (names []string, _ error) {
	found, err := s.findFiles(ctx)
	if err != nil {
		return nil, err
	}
	files := slices.Collect(maps.Values(found.files))
	if s.Monitor != nil {
		if files, err = settled(ctx, files); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		name := s.partitionName(file.path)
		switch {
		case !s.isEndless():
		case s.isParquet() && time.Since(file.ModTime()) <= writingPatience && !s.hasFooter(file.path):
			continue
		case s.Monitor != nil:
			s.noteChange(ctx, name, file)
		default:
			if err := s.ledger.checkFinished(ctx, name, file); err != nil {
				return nil, err
			}
		}
		names = append(names, name)
	}
	return names, nil
}

// hasFooter leaves a file that cannot be opened for a later look.
func (s *fileSource) hasFooter(path string) bool {
	file, err := s.openLocal(path, path)
	if err != nil {
		return false
	}
	whole := parquet.IsWhole(file.raw, file.size)
	return file.Close() == nil && whole
}
