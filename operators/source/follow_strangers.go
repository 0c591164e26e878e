package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// placement settles what the files without a cursor are.
type placement struct {
	*survey
	heads heads
	// lost holds the cursors that lacked a file when it began.
	lost  []member
	added map[*log][]*cursor
}

func (s *survey) placeStrangers() error {
	var waiting []*sighting
	for id, file := range s.files {
		if known := s.earlierStrangers[id]; known == nil {
			file.firstSeen = s.now
		} else if file.firstSeen = known.firstSeen; known.stamp == file.stamp {
			file.copyOf = known.copyOf
		}
		if file.cursor == nil {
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
				p.lost = append(p.lost, member{c, l})
			}
		}
	}
	// A name comes before those that rotation makes of it, so originals are placed before their copies.
	slices.SortFunc(waiting, func(a, b *sighting) int { return strings.Compare(a.path, b.path) })
	if err := p.findWholeCopies(waiting); err != nil {
		return err
	}
	for _, file := range waiting {
		if file.cursor != nil {
			continue
		}
		if err := p.place(file); err != nil {
			return err
		}
		if file.cursor == nil {
			s.strangers[file.id] = file
		}
	}
	for l, cursors := range p.added {
		for _, c := range cursors {
			c.copied = c.copied && !l.isRenamed
		}
		l.insert(cursors)
	}
	return nil
}

func (p *placement) place(file *sighting) error {
	// home is the path of the log that the file joins if it is new.
	home := cmp.Or(file.home, rotatedFrom(file.path, p.isFollowed))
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
	if given, err := p.giveToLost(file, slices.Concat(alike, p.lostIfShort(found)), cutShort); given || err != nil || home == "" {
		return err
	}
	if home == file.path && p.logs[home] == nil && !p.lastSurvey.IsZero() && temporaryName.MatchString(home) && p.mayBeUnderWay(file) {
		return nil
	}
	if home == file.path {
		if err := p.checkNotMoved(file, alike); err != nil {
			return err
		}
	}
	if l := p.logs[cmp.Or(backedUp(file.path), home)]; l != nil && l.path != file.path && found.mark.length < headBytes {
		// The original may have grown since, and so have a longer head.
		for _, c := range l.cursors {
			alike = append(alike, member{c, l})
		}
	}
	if slices.ContainsFunc(alike, func(m member) bool { return p.isCopy(file, found, m) }) {
		return nil
	}
	return p.add(file, found, home)
}

func (p *placement) add(file *sighting, found *sample, home string) error {
	hole, err := p.holeIn(file, found)
	if errors.Is(err, errMoved) || errors.Is(err, errDamagedArchive) && p.now.Sub(file.modified) < writingPatience {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", p.source.partitionName(file.path), err)
	}
	l := p.liveLog(home)
	c := &cursor{born: file.born(), mark: found.mark, lines: found.lines, hole: hole, packed: found.packed, inherited: l.isNew && !file.listed}
	// Nothing tells how a file was rotated if it was never seen under its first name.
	if c.copied = !l.isNew && file.path != home; file.path == home && l.vacantSince == 0 {
		c.arrivedWith = file.size - hole
	}
	p.give(member{c, l}, file)
	p.heads.add(member{c, l})
	p.added[l] = append(p.added[l], c)
	return nil
}
