package web

import (
	"encoding/binary"
	"hash/fnv"
	"io"
)

// These are of bbolt's file format, version 2.
const (
	branchPage, leafPage, metaPage, freelistPage = 1, 2, 4, 16
	pageHeaderBytes, elementBytes                = 16, 16
	bucketElement                                = 1
	noFreelist                                   = 1<<64 - 1
)

// pages follows a bbolt file's tree with every bound checked. bbolt's own check would crash on a
// loop or a wild length, and for a damaged meta page bbolt silently goes back a transaction.
type pages struct {
	file    io.ReaderAt
	size    int64
	count   uint64
	visited map[uint64]bool
}

type page struct {
	flags, elements uint16
	body            []byte
}

func checkPages(file io.ReaderAt, pageSize int64) error {
	p, number := pages{file: file, size: pageSize, count: 2, visited: map[uint64]bool{}}, binary.NativeEndian.Uint64
	var root, freelist, count, latest uint64
	for id := range uint64(2) {
		meta, err := p.read(id)
		if err != nil {
			return err
		}
		sum := fnv.New64a()
		if sum.Write(meta.body[:56]); meta.flags != metaPage || sum.Sum64() != number(meta.body[56:]) {
			return errGarbled
		}
		if transaction := number(meta.body[48:]); transaction >= latest {
			root, freelist, count, latest = number(meta.body[16:]), number(meta.body[32:]), number(meta.body[40:]), transaction
		}
	}
	if p.count = count; freelist != noFreelist {
		if list, err := p.read(freelist); err != nil {
			return err
		} else if list.flags != freelistPage {
			return errGarbled
		}
	}
	return p.walk(root)
}

func (p *pages) read(id uint64) (page, error) {
	header := make([]byte, pageHeaderBytes)
	if id >= p.count {
		return page{}, errGarbled
	}
	if _, err := p.file.ReadAt(header, int64(id)*p.size); err != nil {
		return page{}, err
	}
	last := id + uint64(binary.NativeEndian.Uint32(header[12:]))
	if binary.NativeEndian.Uint64(header) != id || last >= p.count {
		return page{}, errGarbled
	}
	for covered := id; covered <= last; covered++ {
		if p.visited[covered] {
			return page{}, errGarbled
		}
		p.visited[covered] = true
	}
	body := make([]byte, int64(last-id+1)*p.size-pageHeaderBytes)
	_, err := p.file.ReadAt(body, int64(id)*p.size+pageHeaderBytes)
	return page{binary.NativeEndian.Uint16(header[8:]), binary.NativeEndian.Uint16(header[10:]), body}, err
}

func (p *pages) walk(id uint64) error {
	read, err := p.read(id)
	if err != nil {
		return err
	}
	return p.walkElements(read)
}

// walkElements panics, under spoolFile.guard, for an element that leaves its page.
func (p *pages) walkElements(read page) (err error) {
	if read.flags != leafPage && (read.flags != branchPage || read.elements == 0) {
		return errGarbled
	}
	for i := 0; i < int(read.elements) && err == nil; i++ {
		element := read.body[i*elementBytes:]
		field := func(n int) int { return int(binary.NativeEndian.Uint32(element[4*n:])) }
		if read.flags == branchPage {
			if field(0)+field(1) > len(element) {
				return errGarbled
			}
			err = p.walk(binary.NativeEndian.Uint64(element[8:]))
		} else if value := element[field(1)+field(2):][:field(3)]; field(0) == bucketElement {
			err = p.walkBucket(value)
		} else if field(0) != 0 {
			return errGarbled
		}
	}
	return err
}

// walkBucket takes a root page's number and a sequence, and then the page itself if that number is 0.
func (p *pages) walkBucket(value []byte) error {
	if root := binary.NativeEndian.Uint64(value); root != 0 {
		return p.walk(root)
	}
	inline := value[16:len(value):len(value)]
	if flags := binary.NativeEndian.Uint16(inline[8:]); flags == leafPage {
		return p.walkElements(page{flags, binary.NativeEndian.Uint16(inline[10:]), inline[pageHeaderBytes:]})
	}
	return errGarbled
}
