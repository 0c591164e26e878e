package source

import (
	"fmt"
	"path/filepath"
	"slices"
)

// findWholeCopies comes first, so that no cursor settles for a file that only starts as its text does.
func (p *placement) findWholeCopies(files []*sighting) error {
	for _, file := range files {
		if file.size == 0 || !p.mayBeLost(file) {
			continue
		}
		found, err := p.sample(file, mark{})
		if found != nil && found.isWhole {
			_, err = p.giveToLost(file, p.heads.matching(found.head), continues)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lostIfShort returns the cursors whose heads a text may be only the start of.
func (p *placement) lostIfShort(found *sample) []member {
	if found.mark.length < headBytes {
		return p.lost
	}
	return nil
}

// giveToLost looks for a cursor that lacks a file, and whose text this one has under a related name.
func (p *placement) giveToLost(file *sighting, alike []member, leastOfCopy likeness) (given bool, _ error) {
	for _, m := range alike {
		if m.file != nil || !m.isRelated(file) || !m.mayHaveBecome(file) {
			continue
		}
		// A copy lacks what was written between the copying and the truncation.
		least := continues
		if file.path != m.log.path && (!file.listed || hasRotatedName(file.path, m.log.path)) {
			least = leastOfCopy
		}
		if found, err := p.ifAlike(m.cursor, file, least); err != nil {
			return false, err
		} else if found != nil {
			p.move(m, file, found)
			p.heads.add(m)
			return true, nil
		}
	}
	return false, nil
}

func (m member) isRelated(file *sighting) bool {
	return sharesStem(file.path, m.log.path) || m.lastPath != "" && sharesStem(file.path, m.lastPath)
}

// mayHaveBecome keeps the cursor of an archive, whose mark is only its head, from a new archive that starts alike.
func (m member) mayHaveBecome(file *sighting) bool {
	return !m.sumsArchive || m.size == file.size || m.isFile(file) || m.log.path == file.path || withoutCompression(m.log.path) == withoutCompression(file.path) ||
		withoutCompression(filepath.Base(m.lastPath)) == withoutCompression(filepath.Base(file.path)) || withoutCompression(file.path) == file.path
}

// checkNotMoved refuses to guess whether a file is new, or one that has gone from under an unrelated name.
func (p *placement) checkNotMoved(file *sighting, alike []member) error {
	for _, m := range alike {
		if m.file != nil || m.at.Offset == 0 || m.lines.isEmpty() || !m.mayHaveBecome(file) {
			continue
		}
		if found, err := p.ifAlike(m.cursor, file, continues); err != nil {
			return err
		} else if found != nil {
			return fmt.Errorf("%s starts with all the text of %s, which was read and has gone; if it is the same file, give it that name back, and if its rows are new, put %[2]s back too",
				p.source.partitionName(file.path), p.source.partitionName(m.log.path))
		}
	}
	return nil
}

// mayBeLost spares the reading of files that have nothing to do with the job.
func (p *placement) mayBeLost(file *sighting) bool {
	return slices.ContainsFunc(p.lost, func(m member) bool { return m.isRelated(file) })
}
