package source

import (
	"hash/crc64"
	"path/filepath"
	"slices"
	"strings"
)

// placement settles what the files without a cursor are.
type placement struct {
	*survey
	heads heads
	// lostPaths are those of the logs that lack a file.
	lostPaths []string
	added     map[*log][]*cursor
}

func (s *survey) placeStrangers() error {
	var waiting []*sighting
	for id, file := range s.files {
		if file.firstSeen = s.now; s.strangers[id] != nil {
			file.firstSeen = s.strangers[id].firstSeen
		}
		if !file.taken {
			waiting = append(waiting, file)
		}
	}
	if s.strangers = map[fileID]*sighting{}; len(waiting) == 0 {
		return nil
	}
	p := placement{survey: s, heads: heads{bySum: map[uint64][]member{}}, added: map[*log][]*cursor{}}
	for _, l := range s.logs {
		for _, c := range l.cursors {
			if p.heads.add(member{c, l}); c.file == nil {
				p.lostPaths = append(p.lostPaths, l.path)
			}
		}
	}
	// A name comes before those that rotation makes of it, so originals are placed before their copies.
	slices.SortFunc(waiting, func(a, b *sighting) int { return strings.Compare(a.path, b.path) })
	for _, file := range waiting {
		if err := p.place(file); err != nil {
			return err
		}
		if !file.taken {
			s.strangers[file.id] = file
		}
	}
	for l, cursors := range p.added {
		l.insert(cursors)
	}
	return nil
}

func (p *placement) place(file *sighting) error {
	// home is the path of the log that the file joins if it is new.
	home := rotatedFrom(file.path, p.isFollowed)
	if home == "" && file.listed {
		home = file.path
	}
	if home == "" && !p.mayBeLost(file) {
		return nil
	}
	if file.size == 0 {
		if home == file.path {
			p.liveLog(home).lastExpected = p.now
		}
		return nil
	}
	found, err := p.sample(file, mark{})
	if found == nil {
		return err
	}
	if (!found.isWhole || !found.packed && mayBecomePacked(found.head)) && p.now.Sub(file.modified) < writingPatience {
		return nil
	}
	alike := p.heads.matching(found.head)
	for _, m := range alike {
		if m.file != nil || home == "" && !sharesStem(file.path, m.log.path) {
			continue
		}
		// A copy lacks what was written between the copying and the truncation.
		least := continues
		if file.path != m.log.path && sharesStem(file.path, m.log.path) {
			least = cutShort
		}
		if given, err := p.giveIfAlike(m, file, least); given || err != nil {
			p.heads.add(m)
			return err
		}
	}
	if home == "" || slices.ContainsFunc(alike, func(m member) bool { return p.isCopy(file, found, m) }) {
		return nil
	}
	l := p.liveLog(home)
	c := &cursor{mark: found.mark, packed: found.packed, inherited: l.isNew && !file.listed}
	// Nothing tells how a file was rotated if it was never seen under its first name.
	c.copied = !l.isNew && file.path != home
	p.give(c, file)
	p.heads.add(member{c, l})
	p.added[l] = append(p.added[l], c)
	return nil
}

// mayBeLost spares the reading of files that have nothing to do with the job.
func (p *placement) mayBeLost(file *sighting) bool {
	return slices.ContainsFunc(p.lostPaths, func(path string) bool { return sharesStem(file.path, path) })
}

// sharesStem reports whether a name starts as another does before its extension, as app-old.log and app.log do.
func sharesStem(path, original string) bool {
	stem := strings.TrimSuffix(filepath.Base(original), filepath.Ext(original))
	rest, found := strings.CutPrefix(filepath.Base(path), stem)
	return found && (rest == "" || strings.IndexByte("._-", rest[0]) >= 0)
}

// isCopy reports whether a file is, or may turn out to be, a copy of one that is still there.
func (p *placement) isCopy(file *sighting, found *sample, original member) bool {
	switch {
	case original.file == nil || file.path == original.log.path:
		return false
	case crc64.Checksum(found.head, sumTable) != original.mark.head:
		// It goes on from there, as files with one header do.
		return false
	case isRotatedFrom(file.path, original.log.path) || isRotatedFrom(file.path, original.file.path):
		return found.packed || !p.partWays(found.mark, original.file)
	case slices.Contains(p.added[original.log], original.cursor):
		// Files that arrive together are files of their own.
		return false
	}
	age := p.now.Sub(file.firstSeen)
	return age < copyPatience || age < writingPatience && p.now.Sub(file.modified).Abs() < copyPatience
}
