package format

import (
	"cmp"
	"fmt"
	"io"
)

// OpenDecoder decodes a file from a position, or from its start if that is zero.
func (f *Format) OpenDecoder(name string, file io.ReadSeeker, at Position) (*Decoder, error) {
	d := f.NewDecoder(name, file)
	d.stored, d.endless, d.elementsRead = true, false, at.elementsRead
	if at.mark.isUTF16() {
		d.in.follow(at.mark)
	}
	if at.Offset == 0 {
		d.recall(at)
		return d, nil
	}
	// A position of storage format 1 does not tell of UTF-8's mark, which outranks the encoding.
	for at.mark == noMark && f.charset != nil && d.in.mark == unknownMark {
		if err := d.in.fill(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	at.mark = cmp.Or(d.in.mark, at.mark)
	if csv, ok := d.parser.(interface{ resume(width int) error }); ok {
		d.delimiter = cmp.Or(f.delimiter, at.delimiter)
		if err := csv.resume(at.width); err != nil {
			return nil, err
		}
	}
	if _, err := file.Seek(at.Offset, io.SeekStart); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d.moveTo(file, at)
	return d, nil
}

// NewSequel is NewDecoder for a stream that starts at a Sequel.
func (f *Format) NewSequel(name string, stream io.Reader, start Position) *Decoder {
	d := f.NewDecoder(name, stream)
	d.recall(start)
	return d
}

// OpenFollower is OpenDecoder for a file that may never end, so that nothing can be left to its end to decide.
func (f *Format) OpenFollower(name string, file io.ReadSeeker, at Position) (*Decoder, error) {
	d, err := f.OpenDecoder(name, file, at)
	if err == nil {
		d.endless = true
	}
	return d, err
}

// moveTo carries on with a stream that starts at a position. The decoder must know its delimiter and width.
func (d *Decoder) moveTo(rest io.Reader, at Position) {
	d.in = input{source: rest, charset: d.in.charset, buf: d.in.buf, line: at.line, afterCR: at.afterCR, counted: at.Offset}
	d.in.follow(at.mark)
	d.inArray, d.elementsRead, d.passedOver, d.warnings, d.failure = at.inArray, at.elementsRead, 0, nil, nil
	d.carryOn(at)
}

// carryOn takes up what was learned from the rows before a position.
func (d *Decoder) carryOn(at Position) {
	d.marksSeen, d.underHeader = at.marksSeen, at.underHeader
	d.recall(at)
	switch p := d.parser.(type) {
	case *csvParser:
		if at.rowNames && !d.rowNames && d.format.header {
			p.skipRowNames()
		}
	case *jsonParser:
		if at.keys == "" {
			p.assumePresent()
		}
	}
}

func (d *Decoder) recall(at Position) {
	d.recallTrails(at.trails)
	memory := recall[keyMemory](at.keys)
	d.recallSpellings(memory.Spellings)
	if json, ok := d.parser.(*jsonParser); ok {
		json.recallPresence(memory)
	}
}
