package starter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

const (
	// keyRows is how many rows are searched for keys.
	keyRows = 50_000
	// mostJSONFields keeps objects whose keys are data from giving endless columns.
	mostJSONFields = 200
)

// Python writes these words, which JSON lacks.
var (
	bareWords = []string{"NaN", "Infinity", "-Infinity"}
	bareWord  = regexp.MustCompile(`([:,\[]\s*)(NaN|-?Infinity)\b`)
)

// keyFinder gathers the paths of values, in the order in which they first appear.
type keyFinder struct {
	explode string
	paths   []string
	known   map[string]bool
	// parents holds the paths of objects, and arrays those of arrays of objects.
	parents   map[string]bool
	arrays    []string
	bareWords []string
	overflow  bool
	// whole holds the paths whose values are not flattened: arrays, and the objects in maps.
	whole, maps map[string]bool
}

func newKeyFinder(explode string, maps map[string]bool) keyFinder {
	return keyFinder{explode: explode, known: map[string]bool{}, parents: map[string]bool{}, whole: map[string]bool{}, maps: maps}
}

func (in *input) sniffJSON(explode string) (*draft, error) {
	finder, rows := newKeyFinder(explode, nil), 0
	var shapes shapeFinder
	var searched string
	search := func(array string) (skipped, error) {
		searched, shapes = array, shapeFinder{}
		objects := in.source("json")
		objects.nulls, objects.explode = bareWords, array
		return in.scan(objects, []column{{name: "object", from: cmp.Or(array, "$"), typeName: "string"}}, func(b *batch.Batch) bool {
			for row := range b.Len {
				finder.add(b.Columns[0].Text(row), array)
				shapes.add(b.Columns[0].Text(row))
			}
			rows += b.Len
			return rows < keyRows
		})
	}
	bad, err := search("")
	refusal := err
	if err == nil && bad.count > 0 {
		// Rows that are set aside keep only the text of their cause.
		strict := in.source("json")
		strict.nulls, strict.strict = bareWords, true
		_, refusal = in.scan(strict, []column{{name: "object", from: "$", typeName: "string"}}, func(*batch.Batch) bool { return true })
	}
	// An object that is too long for a row can be read only through its array.
	if array, tooLong := errors.AsType[format.LargeArrayError](refusal); tooLong {
		explode, finder.explode = array.Path, array.Path
		bad, err = search(array.Path)
		finder.arrays = nil
	}
	switch {
	case err != nil:
		return nil, err
	case len(finder.paths) == 0:
		return nil, in.errNoRows(bad)
	case rows == 1 && strings.HasSuffix(finder.paths[0], ".0"):
		return nil, fmt.Errorf(`%s holds an object for each column, not for each row; in pandas, write it with to_json(orient="records")`, in.Path)
	}
	if maps := shapes.mapsAround(searched, explode); len(maps) > 0 {
		finder, rows = newKeyFinder(explode, maps), 0
		if _, err := search(searched); err != nil {
			return nil, err
		}
	}
	d := &draft{source: in.source("json"), arrays: finder.arrays}
	d.explode, d.nulls = explode, finder.bareWords
	for _, path := range finder.paths {
		isArray := slices.Contains(finder.arrays, path)
		if finder.parents[path] || isArray && explode != "" && !strings.HasPrefix(path, explode+".") {
			continue
		}
		f := &field{column: column{from: path}, label: path}
		if inner, within := strings.CutPrefix(path, explode+"."); explode != "" && within && !finder.known[inner] {
			f.label = inner
		}
		if finder.whole[path] {
			f.nested = &shapeFinder{}
		}
		if isArray && d.inSQL {
			f.comment = "for a row from each element, use CROSS JOIN UNNEST"
		} else if isArray {
			f.comment = "an array; for a row from each element, add explode: " + scalar(path)
		}
		d.fields = append(d.fields, f)
	}
	if finder.overflow {
		d.note("The objects have more than %d different keys, or keys of over %d bytes, and the rest are left out.", mostJSONFields, longestName)
	}
	return d, nil
}

func (k *keyFinder) add(object []byte, path string) {
	if !json.Valid(object) {
		for _, match := range bareWord.FindAllSubmatch(object, -1) {
			k.bareWords = appendNew(k.bareWords, string(match[2]))
		}
		object = bareWord.ReplaceAll(object, []byte("${1}null"))
	}
	tokens := json.NewDecoder(bytes.NewReader(object))
	tokens.UseNumber()
	k.walk(tokens, path, true)
}

// walk reads one value, and notes the paths in it if it is wanted. It reports whether it was an object.
func (k *keyFinder) walk(tokens *json.Decoder, path string, wanted bool) bool {
	// The source has checked the syntax.
	token, _ := tokens.Token()
	switch token {
	case json.Delim('{'):
		if k.maps[path] && wanted {
			k.foundWhole(path)
			wanted = false
		}
		for tokens.More() {
			key, _ := tokens.Token()
			inner := fmt.Sprint(key)
			short := len(path)+len(inner) < longestName
			if path != "" && short {
				inner = path + "." + inner
			}
			k.overflow = k.overflow || wanted && !short
			k.walk(tokens, inner, wanted && short && inner != "" && inner != "$")
		}
		if k.known[path] && wanted {
			k.parents[path] = true
		}
	case json.Delim('['):
		exploded := wanted && (path == k.explode || strings.HasPrefix(k.explode, path+"."))
		if !exploded && wanted {
			k.foundWhole(path)
		}
		for tokens.More() {
			if k.walk(tokens, path, exploded) && wanted && k.known[path] {
				k.arrays = appendNew(k.arrays, path)
			}
		}
	default:
		k.found(path, wanted && (token != nil || !k.hasChildren(path)))
		return false
	}
	_, _ = tokens.Token()
	return token == json.Delim('{')
}

func (k *keyFinder) hasChildren(path string) bool {
	return !k.known[path] && slices.ContainsFunc(k.paths, func(other string) bool { return strings.HasPrefix(other, path+".") })
}

func (k *keyFinder) found(path string, wanted bool) {
	switch {
	case !wanted || k.known[path]:
	case !hasRoom(len(k.paths), mostJSONFields, path):
		k.overflow = true
	default:
		k.paths, k.known[path] = append(k.paths, path), true
	}
}

func (k *keyFinder) foundWhole(path string) {
	if k.found(path, true); k.known[path] {
		k.whole[path] = true
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
