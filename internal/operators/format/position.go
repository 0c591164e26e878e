package format

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Position is a point between two rows, with all that was learned on the way to it.
type Position struct {
	// Offset counts the stream's bytes before the point.
	Offset int64
	line   int64
	mark   mark
	dialect
	marksSeen
	afterCR bool
	// trails and keys are the stored forms of the columns' trails and of a keyMemory, or empty.
	trails, keys string
}

// Position returns the point after the rows read so far.
func (d *Decoder) Position() Position {
	at := d.learned()
	if d.large != nil {
		start := d.large.start
		at.Offset, at.line, at.mark, at.afterCR = start.Offset, start.line, start.mark, start.afterCR
	} else {
		at.Offset, at.line, at.mark, at.afterCR = d.in.offset(), d.in.line, d.in.mark, d.in.afterCR
	}
	return at
}

// learned returns the part of a position that the rows' content decides.
func (d *Decoder) learned() Position {
	at := Position{dialect: d.dialect, marksSeen: d.marksSeen, trails: d.storeTrails()}
	if json, ok := d.parser.(*jsonParser); ok {
		at.keys = json.storeKeys()
	}
	return at
}

// Sequel returns the start of a file that carries on where this position's ends,
// as the next file of a log does. Its times and keys are read in the light of those before.
func (p Position) Sequel() Position {
	trails := recall[map[string]trail](p.trails)
	for name, last := range trails {
		trails[name] = trail{Times: last.Times}
	}
	return Position{trails: storeMap(trails), keys: p.keys}
}

func (p *Position) flags(remembers *bool) []*bool {
	return []*bool{&p.afterCR, &p.inArray, &p.sawDecimalComma, &p.sawDecimalPoint, &p.guessedPoint, remembers, &p.soughtPoint, &p.underHeader, &p.rowNames}
}

// Append writes the stored form, which docs/sources.md describes. Whoever stores it gives it a version.
func (p Position) Append(stored []byte) []byte {
	var flags, delimiter int64
	remembers := p.trails != "" || p.keys != ""
	for bit, flag := range p.flags(&remembers) {
		if *flag {
			flags |= 1 << bit
		}
	}
	// A longer one can only come from the settings.
	if len(p.delimiter) == 1 {
		delimiter = int64(p.delimiter[0])
	}
	for _, number := range []int64{p.Offset, p.line, int64(p.mark), delimiter, int64(p.width), flags} {
		stored = binary.AppendUvarint(stored, uint64(number))
	}
	if remembers {
		for _, part := range []string{p.trails, p.keys} {
			stored = append(binary.AppendUvarint(stored, uint64(len(part))), part...)
		}
	}
	if p.elementsRead > 0 {
		stored = binary.AppendUvarint(stored, uint64(p.elementsRead))
	}
	return stored
}

// ParsePosition reads what Position.Append wrote.
func ParsePosition(stored []byte) (p Position, _ error) {
	sound, remembers := true, false
	next := func(most uint64) int64 {
		number, size := binary.Uvarint(stored)
		if sound = sound && size > 0 && number <= most; !sound {
			return 0
		}
		stored = stored[size:]
		return int64(number)
	}
	p.Offset, p.line, p.mark = next(1<<62), next(1<<62), mark(next(uint64(utf8Mark)))
	if delimiter := next(0x7f); delimiter != 0 {
		p.delimiter = string(rune(delimiter))
	}
	p.width = int(next(2 * maxRowBytes))
	flags := p.flags(&remembers)
	set := next(1<<len(flags) - 1)
	for bit, flag := range flags {
		*flag = set>>bit&1 == 1
	}
	if remembers {
		for _, part := range []*string{&p.trails, &p.keys} {
			size := int(next(math.MaxInt32))
			if sound = sound && size <= len(stored); sound {
				*part, stored = string(stored[:size]), stored[size:]
			}
		}
	}
	if len(stored) > 0 {
		p.elementsRead = int(next(1 << 62))
		sound = sound && p.elementsRead > 0 && len(stored) == 0
	}
	if !sound || !holds[map[string]trail](p.trails) || !holds[keyMemory](p.keys) {
		return Position{}, errors.New("the saved position is damaged")
	}
	return p, nil
}

// sorted gives equal memories equal bytes. Its options are valid.
var sorted, _ = cbor.CoreDetEncOptions().EncMode()

type memory interface{ map[string]trail | keyMemory }

func store[M memory](remembered M) string {
	stored, _ := sorted.Marshal(remembered) // Both types can always be written.
	return string(stored)
}

func holds[M memory](stored string) bool {
	return stored == "" || cbor.Unmarshal([]byte(stored), new(M)) == nil
}

// recall reads what store wrote or ParsePosition checked. Nothing gives the zero value.
func recall[M memory](stored string) (remembered M) {
	_ = cbor.Unmarshal([]byte(stored), &remembered)
	return remembered
}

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
	if csv, ok := d.parser.(*csvParser); ok {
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
	if json, ok := d.parser.(*jsonParser); ok {
		json.recallKeys(at.keys)
	}
}
