package source

import (
	"errors"
	"hash/crc64"
	"io"
	"slices"
)

// isCopy reports whether a file is, or may turn out to be, a copy of one that is still there.
func (p *placement) isCopy(file *sighting, found *sample, original member) bool {
	if original.file == nil || file.path == original.log.path {
		return false
	}
	hasSameHead := crc64.Checksum(found.head, sumTable) == original.mark.head
	isRotated := file.home == original.log.path || isRotatedFrom(file.path, original.log.path) || isRotatedFrom(file.path, original.file.path)
	isBackup := isBackupOf(file.path, original.log.path)
	switch born := file.born(); {
	case !hasSameHead && (!isRotated && !isBackup || !original.lines.startsWith(found.lines.first)):
		// It goes on from there, as files with one header do.
		return false
	case found.packed && withoutCompression(file.path) == withoutCompression(original.file.path):
		return true
	case born != 0 && born < original.born:
		return false
	case isBackup && !slices.Contains(p.added[original.log], original.cursor):
		return true
	case isRotated && !p.isPartOf(file, found, original.cursor):
		return false
	case isRotated && (original.file.path == original.log.path || found.packed != original.packed || isRotatedFrom(file.path, original.file.path)):
		return true
	case !isRotated && slices.Contains(p.added[original.log], original.cursor):
		// Files that arrive together are files of their own.
		return false
	}
	return p.mayBeUnderWay(file)
}

// mayBeUnderWay reports whether a file is too young to tell that it is here to stay.
func (p *placement) mayBeUnderWay(file *sighting) bool {
	age := p.now.Sub(file.firstSeen)
	return age < copyPatience || age < writingPatience && p.now.Sub(file.modified).Abs() < copyPatience
}

// isPartOf reports whether a cursor's file starts with all of another's text, or that cannot be told yet.
// Any failure comes up again when the files are read.
func (p *placement) isPartOf(file *sighting, found *sample, original *cursor) bool {
	if file.copyOf == original {
		return true
	}
	whole := found.mark
	if found.packed {
		var err error
		if whole, err = p.markOfArchive(file); err != nil {
			return p.now.Sub(file.modified) < writingPatience
		}
	}
	compared, _ := p.sample(original.file, whole)
	if compared == nil || compared.mark.head != original.mark.head {
		// It has just been truncated.
		return true
	}
	if compared.likeness == continues {
		file.copyOf = original
	}
	return file.copyOf == original
}

// markOfArchive marks all of an archive's text, where a sample marks only the head.
func (p *placement) markOfArchive(file *sighting) (_ mark, err error) {
	opened, err := p.source.openSighting(file)
	if err != nil {
		return mark{}, err
	}
	defer func() { err = errors.Join(err, opened.Close()) }()
	length, err := io.Copy(io.Discard, io.NewSectionReader(opened.text, 0, mostBytes))
	if err != nil {
		return mark{}, err
	}
	return markOf(opened.text, length)
}
