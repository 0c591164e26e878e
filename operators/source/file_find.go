package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects"
)

type foundFile struct {
	path string
	fs.FileInfo
}

// fileKey is the same for all the names of a file.
type fileKey struct {
	resolved string
	linked   fileID
}

// keyOfFile trusts an inode only of a file with hard links, since some mounts give all files the same.
func keyOfFile(resolved string, info fs.FileInfo) fileKey {
	if info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return fileKey{linked: idOf(info)}
	}
	return fileKey{resolved: resolved}
}

// finder gathers the local files that paths stands for.
type finder struct {
	*fileSource
	ctx   context.Context
	files map[fileKey]foundFile
	// visited holds folders, with their links resolved.
	visited map[string]bool
	// matches counts the files of the current entry.
	matches int
	// awaited holds the paths that are named in full and are not there, under follow.
	awaited []string
}

func (s *fileSource) findFiles(ctx context.Context) (*finder, error) {
	f := &finder{fileSource: s, ctx: ctx, files: map[fileKey]foundFile{}}
	for i, path := range s.Paths {
		if objects.IsURL(path) {
			continue
		}
		f.visited, f.matches = map[string]bool{}, 0
		if err := f.expand(path); err != nil {
			return nil, operator.At("paths", strconv.Itoa(i)).Wrap(err)
		}
	}
	return f, nil
}

func (f *finder) expand(path string) error {
	literal := f.absolute(path)
	_, err := os.Stat(literal)
	if err != nil && strings.ContainsAny(path, globCharacters) {
		if err = f.glob(path); err == nil && f.matches == 0 && !f.isEndless() {
			err = fmt.Errorf("no file matches %s; check the pattern (relative paths start at %s)", path, f.planner.Dir)
		}
		return err
	}
	if err := f.planner.Allowed(literal); err != nil {
		return err
	}
	switch {
	case err == nil:
		if err = f.add(literal); err == nil && f.matches == 0 && !f.isEndless() && !f.AsFlink() {
			err = fmt.Errorf("the folder %s holds no files; put the input there, under names that do not start with a dot", literal)
		}
	case errors.Is(err, fs.ErrNotExist) && f.Follow:
		f.awaited, err = append(f.awaited, literal), nil
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s does not exist; %s", literal, f.missingRemedy(literal))
	}
	return err
}

func (s *fileSource) missingRemedy(path string) string {
	var names []string
	for _, entry := range s.entriesOf(filepath.Dir(path)) {
		names = append(names, entry.Name())
	}
	if closest, ok := suggest.Closest(filepath.Base(path), names); ok && closest != filepath.Base(path) {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "check the path (a relative one starts at the folder of the job file or script)"
}

// entriesOf lists a folder that the job did not ask for, if it can and may.
func (s *fileSource) entriesOf(folder string) []fs.DirEntry {
	if s.planner.Allowed(folder) != nil {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	return entries
}

func errBadGlob(path string) error {
	return fmt.Errorf("%s is not a valid glob; close each [ and {, or put a backslash before it", path)
}

func (f *finder) glob(path string) error {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(path)))
	root, pattern := f.absolute(base), repeatedDoubleStar.ReplaceAllString(pattern, "$1**/")
	// A folder's own name may hold glob characters, when a variable supplies it.
	for {
		folder, rest, nested := strings.Cut(pattern, "/")
		if info, err := os.Stat(filepath.Join(root, folder)); !nested || err != nil || !info.IsDir() {
			break
		}
		root, pattern = filepath.Join(root, folder), rest
	}
	if err := f.planner.Allowed(root); err != nil {
		return err
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithNoFollow())
	}
	matches, err := doublestar.Glob(os.DirFS(root), pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return errBadGlob(path)
	} else if err != nil {
		return f.unlessVanished(fmt.Errorf("looking in %s: %w", root, err))
	}
	for _, match := range matches {
		if !f.hasUnwanted(match, pattern) {
			if err := f.add(filepath.Join(root, match)); err != nil {
				return err
			}
		}
	}
	return nil
}

// unlessVanished lets files come and go under follow.
func (f *finder) unlessVanished(err error) error {
	if f.isEndless() && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// add takes a file, or all the files under a folder.
func (f *finder) add(path string) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	if err := f.planner.Allowed(path); err != nil {
		return f.unlessVanished(err)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return f.unlessVanished(fmt.Errorf("%w; mend or remove it", err))
	case !info.IsDir() && f.match != nil && !f.match.MatchString(filepath.ToSlash(path)):
		return nil
	case !info.IsDir() && !info.Mode().IsRegular():
		return errNotRegular(f.partitionName(path))
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || f.visited[resolved] {
		return f.unlessVanished(err)
	}
	if !info.IsDir() {
		// A file that links reach by several names is read once, by the first in order.
		key := keyOfFile(resolved, info)
		if earlier, known := f.files[key]; !known || f.partitionName(path) < f.partitionName(earlier.path) {
			f.files[key] = foundFile{path, info}
		}
		f.matches++
		return nil
	}
	f.visited[resolved] = true
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !f.isHidden(entry.Name()) {
			err = f.add(filepath.Join(path, entry.Name()))
		}
	}
	return f.unlessVanished(err)
}
