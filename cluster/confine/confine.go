// Package confine decides which files and S3 objects the jobs on a node may use.
package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/runtime/objects"
)

// Rules hold absolute paths and s3:// prefixes. Where two hold a path, the deeper one decides.
type Rules struct {
	// Allowed is empty to allow whatever is not Private.
	Allowed []string
	// Private places are the node's own.
	Private []string
	// SecretFile is refused under any name.
	SecretFile string
}

// Check refuses what jobs may not use. It follows symbolic links, even to what does not exist yet.
func (r Rules) Check(path string) error {
	target, err := resolve(path)
	if err != nil {
		return err
	}
	shown := path
	if target != strings.TrimRight(path, "/") && target != path {
		shown = fmt.Sprintf("%s, which leads to %s,", path, target)
	}
	allowed, private := deepest(r.Allowed, target), deepest(r.Private, target)
	switch {
	case sameFile(r.SecretFile, target):
		return fmt.Errorf("%s is the cluster's secret, which no job may use; keep it outside the folders that jobs read", shown)
	case !objects.IsURL(target) && slices.ContainsFunc(strings.Split(target, "/"), spill.IsFolder):
		return fmt.Errorf("%s is among a node's spilled state, which no job may use; use a path outside that folder", shown)
	case len(r.Allowed) > 0 && allowed == "":
		return fmt.Errorf("%s is outside the paths that this node allows, %s; use one of those, or add another to every node with --allow-path", shown, strings.Join(r.Allowed, ", "))
	case len(private) > len(allowed):
		return fmt.Errorf("%s is in %s, which the node keeps to itself; use a path outside it", shown, private)
	}
	return nil
}

// Holds reports whether a path leads into one of these places.
func Holds(places []string, path string) bool {
	target, err := resolve(path)
	return err == nil && deepest(places, target) != ""
}

// deepest returns the longest of the places that holds a resolved path, or nothing.
func deepest(places []string, target string) (found string) {
	for _, place := range places {
		place, err := resolve(place)
		if err == nil && len(place) > len(found) && strings.HasPrefix(target+"/", strings.TrimSuffix(place, "/")+"/") {
			found = place
		}
	}
	return found
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// mostLinks is where the kernel gives up too.
const mostLinks = 40

func resolve(path string) (string, error) {
	if objects.IsURL(path) {
		if _, _, err := objects.Split(path); err != nil {
			return "", err
		}
		// Some servers take these as folders do.
		if slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return name == "." || name == ".." }) {
			return "", fmt.Errorf("%s has . or .. in it; write the key in full", path)
		}
		return strings.TrimRight(path, "/"), nil
	}
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%q is neither an absolute path nor an s3:// URL; give one of those", path)
	}
	// Unlike filepath.EvalSymlinks, this goes on past what is missing, where a write would make it.
	resolved, links := "/", 0
	for rest := path; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > mostLinks {
			return "", fmt.Errorf("the symbolic links in %s go round in a loop; mend or remove them", path)
		}
		if rest = target + "/" + rest; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, nil
}
