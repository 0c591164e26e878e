package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects"
)

// blockBytes is how much of an object one request fetches.
const blockBytes = 2 << 20

// listObjects returns the URLs that the s3:// entries of paths stand for.
func (s *fileSource) listObjects(ctx context.Context) (urls []string, _ error) {
	for i, path := range s.Paths {
		if !objects.IsURL(path) {
			continue
		}
		found, err := s.expandURL(ctx, path)
		if err == nil && len(found) == 0 && !s.isEndless() && !s.AsFlink() {
			err = fmt.Errorf("no object matches %s; name an object, a prefix up to a slash, or a glob", path)
		}
		if err != nil {
			return nil, operator.At("paths", strconv.Itoa(i)).Wrap(err)
		}
		urls = append(urls, found...)
	}
	return urls, nil
}

func (s *fileSource) expandURL(ctx context.Context, url string) (urls []string, _ error) {
	bucket, pattern, err := objects.Open(url)
	if err != nil {
		return nil, err
	}
	prefix, base := pattern, pattern
	glob := strings.IndexAny(pattern, globCharacters+`\`)
	if glob >= 0 {
		prefix = pattern[:glob]
		base = prefix[:strings.LastIndexByte(prefix, '/')+1]
	}
	if err := s.planner.Allowed(bucket.URL(base)); err != nil {
		return nil, err
	}
	var found []objects.Object
	if glob >= 0 || prefix == "" || strings.HasSuffix(prefix, "/") {
		found, err = bucket.List(ctx, prefix, true)
	} else {
		found, err = listObjectOrFolder(ctx, bucket, prefix)
	}
	if err != nil {
		return nil, err
	}
	if glob >= 0 && !slices.ContainsFunc(found, func(object objects.Object) bool { return object.Key == pattern }) && !doublestar.ValidatePattern(pattern) {
		return nil, errBadGlob(url)
	}
	for _, object := range found {
		key := object.Key
		if !s.selects(strings.TrimSuffix(pattern[len(base):], "/"), base, key) && (key != pattern || strings.HasSuffix(key, "/")) {
			continue
		}
		if s.match != nil && !s.match.MatchString("/"+key) {
			continue
		}
		if err := s.planner.Allowed(bucket.URL(key)); err != nil {
			return nil, err
		}
		if err := s.versions.check(ctx, bucket, object); err != nil {
			return nil, err
		}
		urls = append(urls, bucket.URL(key))
	}
	return urls, nil
}

// listObjectOrFolder asks apart for the two things that a name may be, since a policy may allow just one.
func listObjectOrFolder(ctx context.Context, bucket objects.Bucket, name string) ([]objects.Object, error) {
	below, folderErr := bucket.List(ctx, name+"/", true)
	if folderErr != nil && !errors.Is(folderErr, fs.ErrPermission) {
		return nil, folderErr
	}
	named, err := bucket.Find(ctx, name)
	switch denied := errors.Is(err, fs.ErrPermission); {
	case err != nil && !denied:
		return nil, err
	case len(named) > 0 || folderErr == nil:
		return append(named, below...), nil
	}
	return nil, folderErr
}

// selects treats keys as paths: it takes those below a base that a pattern matches,
// or that lie in a folder that it matches. An empty pattern matches the base.
func (s *fileSource) selects(pattern, base, key string) bool {
	if base != "" && !strings.HasSuffix(base, "/") {
		base += "/"
	}
	below, isBelow := strings.CutPrefix(key, base)
	if !isBelow || strings.HasSuffix(key, "/") {
		return false
	}
	names := strings.Split(below, "/")
	for depth := range len(names) + 1 {
		match := strings.Join(names[:depth], "/")
		matches := pattern == "" && depth == 0 || depth > 0 && doublestar.MatchUnvalidated(pattern, match)
		if matches && !s.hasUnwanted(match, pattern) && !slices.ContainsFunc(names[depth:], s.isHidden) {
			return true
		}
	}
	return false
}

func (s *fileSource) openObject(ctx context.Context, url string) (*openFile, error) {
	if err := s.planner.Allowed(url); err != nil {
		return nil, err
	}
	bucket, key, err := objects.Open(url)
	if err != nil {
		return nil, err
	}
	object, err := bucket.Stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; put it back, or start the job afresh", err)
	} else if err != nil {
		return nil, err
	}
	s.versions.note(url, etagFingerprint(object))
	// Parquet's reads jump between columns, so reading ahead would only fetch what is not wanted.
	reader := &objectReader{Object: object, ctx: ctx, readsAhead: !s.isParquet() || object.Size <= blockBytes}
	file := &openFile{raw: reader, size: object.Size, modified: object.Modified, object: reader}
	return file, file.findText(s.packingByName(url))
}

// objectReader fetches ranges, so that no connection stays open while its partition is paused.
type objectReader struct {
	objects.Object
	// ctx is that of the call in progress.
	ctx        context.Context
	readsAhead bool
	// block holds the bytes from blockStart.
	block      []byte
	blockStart int64
}

func (o *objectReader) ReadAt(into []byte, offset int64) (n int, _ error) {
	for n < len(into) {
		at := offset + int64(n)
		if at < 0 || at >= o.Size {
			return n, io.EOF
		}
		if at < o.blockStart || at >= o.blockStart+int64(len(o.block)) {
			size := len(into) - n
			if o.readsAhead {
				size = blockBytes
			}
			size = int(min(int64(size), o.Size-at))
			o.block, o.blockStart = slices.Grow(o.block[:0], size), at
			if err := o.Read(o.ctx, o.block[:size], at); err != nil {
				return n, err
			}
			o.block = o.block[:size]
		}
		n += copy(into[n:], o.block[at-o.blockStart:])
	}
	return n, nil
}
