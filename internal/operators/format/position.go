package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Position is a point between two rows, with all that was learned on the way to it.
type Position struct {
	// Offset counts the stream's bytes before the point.
	Offset   int64
	line     int64
	encoding encoding
	dialect
	marksSeen
	afterCR bool
}

// Position returns the point after the rows read so far.
func (d *Decoder) Position() Position {
	if d.large != nil {
		at := d.large.start
		at.dialect, at.marksSeen = d.dialect, d.marksSeen
		return at
	}
	return Position{d.in.offset(), d.in.line, d.in.encoding, d.dialect, d.marksSeen, d.in.afterCR}
}

func (p *Position) flags() []*bool {
	return []*bool{&p.afterCR, &p.inArray, &p.sawDecimalComma, &p.sawDecimalPoint, &p.guessedPoint}
}

// Append writes the stored form: varints of the offset, line, encoding, delimiter,
// width and flags, then of the elements read if there are any. Whoever stores it
// gives it a version.
func (p Position) Append(stored []byte) []byte {
	var flags int64
	for bit, flag := range p.flags() {
		if *flag {
			flags |= 1 << bit
		}
	}
	for _, number := range []int64{p.Offset, p.line, int64(p.encoding), int64(p.delimiter), int64(p.width), flags} {
		stored = binary.AppendUvarint(stored, uint64(number))
	}
	if p.elementsRead > 0 {
		stored = binary.AppendUvarint(stored, uint64(p.elementsRead))
	}
	return stored
}

// ParsePosition reads what Position.Append wrote.
func ParsePosition(stored []byte) (Position, error) {
	damaged := errors.New("the saved position is damaged")
	var numbers [6]int64
	for i, most := range [...]uint64{1 << 62, 1 << 62, uint64(utf16BigEndian), 0x7f, 2 * maxRowBytes, 0b11111} {
		number, size := binary.Uvarint(stored)
		if size <= 0 || number > most {
			return Position{}, damaged
		}
		numbers[i], stored = int64(number), stored[size:]
	}
	elements, size := binary.Uvarint(stored)
	if size != len(stored) || size > 0 && (elements == 0 || elements > 1<<62) {
		return Position{}, damaged
	}
	p := Position{Offset: numbers[0], line: numbers[1], encoding: encoding(numbers[2])}
	p.delimiter, p.width, p.elementsRead = byte(numbers[3]), int(numbers[4]), int(elements)
	for bit, flag := range p.flags() {
		*flag = numbers[5]>>bit&1 == 1
	}
	return p, nil
}

// OpenDecoder decodes a file from a position, or from its start if that is zero.
func (f *Format) OpenDecoder(name string, file io.ReadSeeker, at Position) (*Decoder, error) {
	d := f.NewDecoder(name, file)
	d.stored, d.elementsRead = true, at.elementsRead
	if at.Offset == 0 {
		return d, nil
	}
	if csv, ok := d.parser.(*csvParser); ok {
		d.delimiter = at.delimiter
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

// moveTo carries on with a stream that starts at a position. The decoder must know its delimiter and width.
func (d *Decoder) moveTo(rest io.Reader, at Position) {
	d.in = input{source: rest, buf: d.in.buf, encoding: at.encoding, line: at.line, afterCR: at.afterCR, counted: at.Offset}
	d.inArray, d.marksSeen, d.warnings, d.failure = at.inArray, at.marksSeen, nil, nil
}
