package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/runtime/suggest"
	"github.com/tidemark/tidemark/operator"
)

func checkPaths(paths []string) error {
	if len(paths) == 0 {
		return operator.At("paths").Errorf("there are no paths; list the files, folders or globs to read")
	}
	for i, path := range paths {
		at := operator.At("paths", strconv.Itoa(i))
		switch {
		case strings.TrimSpace(path) == "":
			return at.Errorf("the path is empty; name a file, a folder or a glob")
		case strings.Contains(path, "://"):
			return at.Errorf("%s is a URL, and a file-source reads only local files; copy it to a folder, or pipe it to a stdin-source", path)
		case path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/"):
			return at.Wrap(errNotRegular(path))
		}
	}
	return nil
}

func (s *fileSource) Partitions(ctx context.Context) ([]string, error) {
	// A file that links reach by several names is read once, by the first in order.
	nameOf := map[string]string{}
	for i, path := range s.paths {
		found := finder{ctx: ctx, source: s, nameOf: nameOf, visited: map[string]bool{}}
		if err := found.expand(path); err != nil {
			return nil, operator.At("paths", strconv.Itoa(i)).Wrap(err)
		}
	}
	names := make([]string, 0, len(nameOf))
	for _, name := range nameOf {
		names = append(names, name)
	}
	slices.Sort(names)
	return names, nil
}

func (s *fileSource) partitionName(path string) string {
	if relative, err := filepath.Rel(s.dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// finder gathers the files of one entry of paths.
type finder struct {
	ctx    context.Context
	source *fileSource
	// nameOf and visited go by paths with their links resolved.
	nameOf  map[string]string
	visited map[string]bool
	files   int
}

func (f *finder) absolute(path string) string {
	return (&operator.Planner{Dir: f.source.dir}).Path(filepath.FromSlash(path))
}

func (f *finder) expand(path string) error {
	literal := f.absolute(path)
	_, err := os.Stat(literal)
	switch {
	case err == nil:
		if err = f.add(literal); err == nil && f.files == 0 {
			err = fmt.Errorf("the folder %s holds no files; put the input there, under names that do not start with a dot", literal)
		}
	case strings.ContainsAny(path, "*?[{"):
		if err = f.glob(path); err == nil && f.files == 0 {
			err = fmt.Errorf("no file matches %s; check the pattern (relative paths start at %s)", path, f.source.dir)
		}
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s does not exist; %s", literal, missingRemedy(literal))
	}
	return err
}

func missingRemedy(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // Without them there is just no suggestion.
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if closest, ok := suggest.Closest(filepath.Base(path), names); ok && closest != filepath.Base(path) {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "check the path (a relative one starts at the job file's folder)"
}

func (f *finder) glob(path string) error {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(path)))
	root := f.absolute(base)
	// A folder's own name may hold glob characters, when a variable supplies it.
	for {
		folder, rest, nested := strings.Cut(pattern, "/")
		if info, err := os.Stat(filepath.Join(root, folder)); !nested || err != nil || !info.IsDir() {
			break
		}
		root, pattern = filepath.Join(root, folder), rest
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow())
	}
	matches, err := doublestar.Glob(os.DirFS(root), pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return fmt.Errorf("%s is not a valid glob; close each [ and {, or put a backslash before it", path)
	} else if err != nil {
		return fmt.Errorf("looking in %s: %w", root, err)
	}
	for _, match := range matches {
		if !hasUnwantedDot(match, pattern) {
			if err := f.add(filepath.Join(root, match)); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasUnwantedDot reports whether a match has a hidden part that the pattern does not spell with its dot.
func hasUnwantedDot(match, pattern string) bool {
	for part := range strings.SplitSeq(match, "/") {
		asked := func(wanted string) bool {
			return strings.HasPrefix(wanted, ".") && doublestar.MatchUnvalidated(wanted, part)
		}
		if part != "." && strings.HasPrefix(part, ".") && !slices.ContainsFunc(strings.Split(pattern, "/"), asked) {
			return true
		}
	}
	return false
}

// add takes a file, or all the files under a folder.
func (f *finder) add(path string) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	name := f.source.partitionName(path)
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("%w; mend or remove it", err)
	case !info.IsDir() && !info.Mode().IsRegular():
		return errNotRegular(name)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || f.visited[resolved] {
		return err
	}
	if !info.IsDir() {
		if earlier, known := f.nameOf[resolved]; !known || name < earlier {
			f.nameOf[resolved] = name
		}
		f.files++
		return nil
	}
	f.visited[resolved] = true
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			err = f.add(filepath.Join(path, entry.Name()))
		}
	}
	return err
}
